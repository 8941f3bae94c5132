#include <tc/codegen/c_names.h>

#include <algorithm>
#include <set>

#include <tc/codegen/reserved_names.h>
#include <tc/ir/support/lines.h>

namespace tc {
namespace {

bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

/// Of the right characters, and outside what C leaves to the implementation.
std::string identifier(std::string_view name) {
  std::string safe(name);
  std::ranges::replace_if(safe, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
  const bool is_implementations = safe.size() > 1 && safe[0] == '_' && (safe[1] == '_' || is_upper(safe[1]));
  return safe.empty() || is_digit(safe[0]) || is_implementations ? 'v' + safe : safe;
}

/// Callers know a function by its name, so on the CPU it changes only where it is sure to clash.
std::string function_name(std::string_view name, Platform platform) {
  const std::string safe = identifier(name);
  const bool clashes = is_reserved_word(safe) || is_c_library_name(safe) ||
                       (platform == Platform::Cuda && (may_be_macro(safe) || is_cuda_name(safe)));
  if (safe == "_" && clashes) return "v_";
  return clashes ? safe + '_' : safe;
}

/// `safe` is what became of each of `names`. One that stayed as it was has the first claim, and the others get numbers.
std::vector<std::string> distinct(const std::vector<std::string_view>& names, std::vector<std::string> safe) {
  std::set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (safe[i] == names[i]) taken.insert(safe[i]);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (safe[i] == names[i]) continue;
    const std::string stem = safe[i];
    for (int number = 1; !taken.insert(safe[i]).second; ++number) safe[i] = numbered_name(stem, number);
  }
  return safe;
}

}  // namespace

std::string variable_name(std::string_view name) {
  const std::string safe = identifier(name);
  return is_reserved_word(safe) || may_be_macro(safe) ? safe + '_' : safe;
}

std::string numbered_name(const std::string& name, int number) {
  // A final `_` stays final, since `M_PI_2` is a macro as `M_PI` is.
  return name.ends_with('_') ? name + std::to_string(number) + '_' : name + '_' + std::to_string(number);
}

std::vector<std::string> function_names(const std::vector<Kernel>& kernels, Platform platform) {
  std::set<std::string_view> seen;
  std::vector<std::string_view> names;
  std::vector<std::string> safe;
  for (const Kernel& kernel : kernels) {
    if (!seen.insert(kernel.name).second) throw Error("two functions are named '" + kernel.name + "'", kernel.location);
    names.emplace_back(kernel.name);
    safe.push_back(function_name(kernel.name, platform));
  }
  return distinct(names, std::move(safe));
}

std::vector<std::string> parameter_names(const Kernel& kernel) {
  std::vector<std::string_view> names;
  std::vector<std::string> safe;
  for (const KernelParameter& parameter : kernel.parameters) {
    names.emplace_back(parameter.name);
    safe.push_back(variable_name(parameter.name));
  }
  return distinct(names, std::move(safe));
}

std::string comment_text(std::string_view text) {
  std::string safe;
  for (const char c : text) {
    const char last = safe.empty() ? ' ' : safe.back();
    // Parts the ends of a block comment, and a trigraph.
    if ((last == '*' && c == '/') || (last == '/' && c == '*') || (last == '?' && c == '?')) safe += ' ';
    safe += c < ' ' || c > '~' || c == '\\' ? '_' : c;
  }
  return safe;
}

}  // namespace tc
