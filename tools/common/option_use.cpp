#include <tc/tools/common/option_use.h>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include <tc/ir/support/suggestion.h>
#include <tc/tools/common/given_types.h>

namespace tc {

void OptionUse::add(const Program& input, const Declarations& declarations, std::span<const Expr> assumptions) {
  if (types_.texts.empty() && assumptions_.texts.empty()) return;
  InputNames names;
  names.add(input);
  SortedNames spellings = names.free;
  for (const std::string& name : names.free) {
    if (names.is_handle(name)) spellings.insert(name.substr(1));
  }
  for (const auto& [name, given] : declarations) {
    const auto local = names.local.find(name);
    // To repeat what the input says is no mistake.
    if (local != names.local.end() && local->second.contains(given.type)) applied_.insert(name);
    if (names.is_handle('_' + name)) applied_.insert('_' + name);
  }
  for (const auto& [name, types] : names.local) local_.insert(name);
  add_names(std::move(spellings), declarations, assumptions);
}

void OptionUse::add(Expr input, const Declarations& declarations, std::span<const Expr> assumptions) {
  if (!types_.texts.empty() || !assumptions_.texts.empty()) add_names(names_in(input), declarations, assumptions);
}

void OptionUse::add_names(SortedNames names, const Declarations& declarations, std::span<const Expr> assumptions) {
  free_.insert(names.begin(), names.end());
  for (const std::string& name : names) {
    if (!declarations.contains(name)) untyped_.insert(name);
  }
  for (const auto& [name, given] : declarations) {
    if (!given.shape || !names.contains(name)) continue;
    for (const Expr extent : *given.shape) names.merge(names_in(extent));
  }
  std::vector<std::pair<std::size_t, SortedNames>> unlinked;
  for (std::size_t i = 0; i < assumptions.size(); ++i) {
    const SortedNames& assumed = unlinked.emplace_back(i, names_in(assumptions[i])).second;
    applied_.insert(assumed.begin(), assumed.end());
    if (i < assumed_.size()) assumed_[i] = assumed;
  }
  // `m > 0` bears on `n` if `n > m` is assumed too.
  const auto link = [&](const std::pair<std::size_t, SortedNames>& assumption) {
    const auto& [number, assumed] = assumption;
    if (std::ranges::none_of(assumed, [&](const std::string& name) { return names.contains(name); })) return false;
    names.insert(assumed.begin(), assumed.end());
    bearing_.insert(number);
    return true;
  };
  while (std::erase_if(unlinked, link) > 0) {
  }
  applied_.merge(names);
}

OptionUse& OptionUse::operator+=(const OptionUse& more) {
  free_.insert(more.free_.begin(), more.free_.end());
  untyped_.insert(more.untyped_.begin(), more.untyped_.end());
  local_.insert(more.local_.begin(), more.local_.end());
  applied_.insert(more.applied_.begin(), more.applied_.end());
  bearing_.insert(more.bearing_.begin(), more.bearing_.end());
  for (std::size_t i = 0; i < assumed_.size(); ++i)
    assumed_[i].insert(more.assumed_[i].begin(), more.assumed_[i].end());
  return *this;
}

std::string OptionUse::suggestion_for(const std::string& name) const {
  return did_you_mean(name, std::vector<std::string_view>(free_.begin(), free_.end()));
}

void OptionUse::reject_type(const std::string& text) const {
  const std::string name = declared_name(text);
  const std::string cause =
      local_.contains(name) ? fmt::format("the input declares '{}' itself, with another type", name)
                            : fmt::format("no input has a variable or buffer named '{}'{}", name, suggestion_for(name));
  throw Error(cause, {1, 1}, types_.source_of(text));
}

void OptionUse::require_types_applied() const {
  for (const std::string& text : types_.texts) {
    if (!applied_.contains(declared_name(text))) reject_type(text);
  }
}

void OptionUse::reject_misspelled_types() const {
  if (untyped_.empty()) return;
  for (const std::string& text : types_.texts) {
    const std::string name = declared_name(text);
    const auto is_meant = [&](const std::string& other) { return are_equal_but_for_case(name, other); };
    if (!applied_.contains(name) && std::ranges::any_of(untyped_, is_meant)) reject_type(text);
  }
}

std::vector<std::string> OptionUse::idle_assumptions(std::size_t first) const {
  std::vector<std::string> warnings;
  for (std::size_t i = first; i < assumed_.size(); ++i) {
    if (bearing_.contains(i)) continue;
    std::string hint;
    for (const std::string& name : assumed_[i]) {
      if (!hint.empty()) break;
      hint = local_.contains(name) ? fmt::format("; '{}' is local, so write the assume in its scope", name)
                                   : suggestion_for(name);
    }
    warnings.push_back(fmt::format("{} '{}' bears on nothing: it names no parameter or free variable of the input{}",
                                   assumptions_.option, assumptions_.texts[i], hint));
  }
  return warnings;
}

}  // namespace tc
