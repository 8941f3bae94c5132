#pragma once

#include <string>
#include <vector>

#include <tc/ir/eval/evaluate.h>
#include <tc/rules/prover.h>

namespace tc::rules {

/// A growing set of the int32 and int64 variables of one instance, which are held to the ranges of their declared
/// types. In the rule itself they have none.
class DeclaredRanges {
 public:
  /// `instance` must outlive it.
  explicit DeclaredRanges(const RuleInstance& instance) : instance_(instance), is_held_(instance.variables.size()) {}

  // Both say whether the set grew.
  bool hold_those_outside(const Valuation& point);
  bool hold_all();

  /// The instance with the ranges in its condition. It is valid as long as this object.
  RuleInstance held_instance();

  /// Why a value outside the ranges counts, and what to do about it, given the verdict on `held_instance`.
  std::string explain(RuleVerdict verdict) const;

 private:
  Type declared_type(std::size_t place) const;
  bool hold(std::size_t place);

  const RuleInstance& instance_;
  std::vector<bool> is_held_;
  Context context_;
};

}  // namespace tc::rules
