#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <tc/rules/synthesis/judge.h>

namespace tc::synthesis {

struct ConditionQuery {
  /// Its own condition stays.
  RuleInstance rule;
  std::vector<Expr> atoms;
  std::size_t most_atoms = 0;
  /// Points at which the answer must hold.
  std::vector<Valuation> examples = {};
  /// Whether an atom may be used. It is asked only about those that are about to be.
  std::function<bool(Expr)> admits = {};
  /// If false, an answer is only tested.
  bool is_proved = true;
};

/// Atoms that make the rule true, and hold in as many cases as it can find. Empty if it finds no such.
std::optional<std::vector<Expr>> find_condition(Context& context, const ConditionQuery& query, Judge& judge);

}  // namespace tc::synthesis
