#pragma once

#include <functional>
#include <unordered_map>

#include <tc/egraph/options.h>
#include <tc/rules/synthesis/costs.h>
#include <tc/rules/synthesis/judge.h>
#include <tc/rules/synthesis/rule_terms.h>

namespace tc::synthesis {

/// What the steps of one search share.
struct SearchContext {
  Context& context;
  TermCosts& costs;
  Judge& judge;
  Work& work;
  /// The effort, the costs and `fast_math`, for runs of the optimizer.
  const Options& options;
};

/// A rule that an equation is an instance of.
struct Pattern {
  RuleInstance rule;
  /// What each variable of the rule stands for in the equation.
  std::unordered_map<Expr, Expr> meanings;
};

/// Offers patterns that Z3 has proved and that fire on `equation`, from the most general down, until one is taken.
/// Returns whether one was.
bool generalize(const SearchContext& search, const Equation& equation, const std::function<bool(const Pattern&)>& take);

}  // namespace tc::synthesis
