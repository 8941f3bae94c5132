#include <tc/rules/proof/declared_ranges.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include <tc/ir/transform/conditions.h>

namespace tc::rules {
namespace {

std::int64_t greatest(Type type) { return std::numeric_limits<std::int64_t>::max() >> (64 - bit_width(type)); }
std::int64_t least(Type type) { return -greatest(type) - 1; }

}  // namespace

Type DeclaredRanges::declared_type(std::size_t place) const {
  return place < instance_.declared_types.size() ? instance_.declared_types[place] : instance_.variables[place].type();
}

bool DeclaredRanges::hold(std::size_t place) {
  if (is_held_[place] || !is_index(declared_type(place))) return false;
  is_held_[place] = true;
  return true;
}

bool DeclaredRanges::hold_those_outside(const Valuation& point) {
  bool grew = false;
  for (std::size_t place = 0; place < is_held_.size(); ++place) {
    const Type type = declared_type(place);
    const auto found = point.find(instance_.variables[place].text());
    if (found == point.end() || !is_index(type)) continue;
    const std::int64_t value = found->second.as_int();
    if (value < least(type) || value > greatest(type)) grew |= hold(place);
  }
  return grew;
}

bool DeclaredRanges::hold_all() {
  bool grew = false;
  for (std::size_t place = 0; place < is_held_.size(); ++place) grew |= hold(place);
  return grew;
}

RuleInstance DeclaredRanges::held_instance() {
  RuleInstance held = instance_;
  for (std::size_t place = 0; place < is_held_.size(); ++place) {
    if (is_held_[place])
      held.condition =
          conjoin(context_, held.condition, within_range(context_, held.variables[place], declared_type(place)));
  }
  return held;
}

std::string DeclaredRanges::explain(RuleVerdict verdict) const {
  std::vector<std::string> outside;
  std::vector<std::string> bounds;
  for (std::size_t place = 0; place < is_held_.size(); ++place) {
    if (!is_held_[place]) continue;
    const Type type = declared_type(place);
    const std::string_view name = instance_.variables[place].text();
    outside.push_back(fmt::format("{} outside {}", name, type_name(type)));
    bounds.push_back(fmt::format("{0} >= {1} and {0} <= {2}", name, least(type), greatest(type)));
  }
  const std::string why =
      fmt::format("{} counts, because a variable matches any term, and int32 and int64 are unbounded in a rule",
                  fmt::join(outside, " or "));
  const std::string condition = fmt::format("the condition '{}'", fmt::join(bounds, " and "));
  if (verdict == RuleVerdict::Proved) return fmt::format("{}; it is proved with {}", why, condition);
  if (verdict == RuleVerdict::NeverApplies) return fmt::format("{}; with {} it never applies", why, condition);
  return fmt::format("{}; {} excludes it, and leaves the rule undecided", why, condition);
}

}  // namespace tc::rules
