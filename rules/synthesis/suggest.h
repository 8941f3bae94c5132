#pragma once

#include <string>
#include <vector>

#include <tc/egraph/options.h>
#include <tc/egraph/rule_set.h>
#include <tc/rules/synthesis/work.h>

// Writes the rules that an expression is missing. docs/suggest.md describes the search.
namespace tc::synthesis {

/// The budget of one search. At the default effort it lasts well under half a minute.
constexpr std::int64_t budget_for(Effort effort) {
  constexpr std::int64_t kUsual = 1'500'000'000;
  return effort == Effort::Default ? kUsual : (effort == Effort::Fast ? kUsual / 5 : kUsual * 10);
}

struct Suggestion {
  /// The text of each rule, with its example.
  std::vector<std::string> rules;
  /// What the expression simplifies to without those rules, and with them.
  Expr before;
  Expr after;
  /// `after` is reached only if overflow is ignored, or the facts rule it out. There may be no rule even so: those that
  /// there are may know it.
  bool may_overflow = false;
  /// The target needs no new rule.
  bool is_reached_already = false;
  /// The rules know that the target is equal, and do not choose it.
  bool is_known_but_no_cheaper = false;
  /// Why an equal form got no rule, as a sentence about `A => B`. May be empty.
  std::string obstacle;
};

/// Rules that make `expr` cheaper than `base` does.
Suggestion suggest(Context& context, const RuleSet& base, Expr expr, const Options& options, Work& work);

/// A rule that takes `expr` to `target`, which has its type. There is none if `base` gets as far.
Suggestion suggest_to(Context& context, const RuleSet& base, Expr expr, Expr target, const Options& options,
                      Work& work);

}  // namespace tc::synthesis
