#include <tc/codegen/c_names.h>

#include <algorithm>
#include <set>

namespace tc {
namespace {

// Keywords, built-in variables and lower-case macros, each between spaces.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq blockDim blockIdx gridDim threadIdx warpSize tc"
    " assert errno linux math_errhandling stderr stdin stdout unix ";

// Global functions and types; most also exist with a final f.
constexpr std::string_view kGlobal =
    " abort abs acos acosh asin asinh atan atan2 atanh cbrt ceil clock copysign cos cosh cospi dim3 div erf erfc "
    "erfcinv"
    " erfcx erfinv exit exp exp10 exp2 expm1 fabs fdim fdivide float2 float3 float4 floor fma fmax fmin fmod free frexp"
    " gamma hypot ilogb index int2 int3 int4 isfinite isinf isnan j0 j1 jn labs ldexp lgamma llabs llrint llround log"
    " log10 log1p log2 logb lrint lround main malloc max memcpy memset min modf nan nearbyint nextafter norm norm3d"
    " norm4d normcdf normcdfinv pow printf rand random rcbrt remainder remove remquo rhypot rint rnorm round rsqrt"
    " saturate scalbn select signbit sin sincos sinh sinpi sqrt std tan tanh tgamma time trunc y0 y1 yn ";

bool is_listed(std::string_view list, const std::string& name) {
  return list.find(' ' + name + ' ') != std::string_view::npos;
}

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool may_be_macro(const std::string& name) {
  const bool shouts = std::ranges::none_of(name, is_lower) && std::ranges::count_if(name, is_upper) > 1;
  return shouts || name.starts_with("M_") || name.starts_with("L_") || name.starts_with("P_") ||
         name.starts_with("cuda");
}

/// `safe` is what became of each of `names`. One that stayed as it was has the first claim, and the others get numbers.
std::vector<std::string> distinct(const std::vector<std::string_view>& names, std::vector<std::string> safe) {
  std::set<std::string> taken;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (safe[i] == names[i]) taken.insert(safe[i]);
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (safe[i] == names[i]) continue;
    const std::string stem = safe[i].ends_with('_') ? safe[i] : safe[i] + '_';
    for (int number = 1; !taken.insert(safe[i]).second; ++number) safe[i] = stem + std::to_string(number);
  }
  return safe;
}

}  // namespace

std::string variable_name(std::string_view name) {
  std::string safe(name);
  std::ranges::replace_if(safe, [](char c) { return !is_lower(c) && !is_upper(c) && !is_digit(c); }, '_');
  const bool is_implementations = safe.size() > 1 && safe[0] == '_' && (safe[1] == '_' || is_upper(safe[1]));
  if (safe.empty() || is_digit(safe[0]) || is_implementations) return 'v' + safe;
  return is_listed(kReserved, safe) || may_be_macro(safe) ? safe + '_' : safe;
}

std::vector<std::string> function_names(const std::vector<Kernel>& kernels, Platform /*platform*/) {
  std::set<std::string_view> seen;
  std::vector<std::string_view> names;
  std::vector<std::string> safe;
  for (const Kernel& kernel : kernels) {
    if (!seen.insert(kernel.name).second) throw Error("two functions are named '" + kernel.name + "'", kernel.location);
    names.emplace_back(kernel.name);
    const std::string name = variable_name(kernel.name);
    const bool clashes =
        is_listed(kGlobal, name) || (name.ends_with('f') && is_listed(kGlobal, name.substr(0, name.size() - 1)));
    safe.push_back(clashes ? name + '_' : name);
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
