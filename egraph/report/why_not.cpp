#include <algorithm>

#include <fmt/core.h>

#include <tc/egraph/report/report.h>
#include <tc/egraph/report/text.h>

namespace tc::report {
namespace {

using Outcome = Trace::Attempt::Outcome;

std::string refutation(const Trace::Attempt& attempt) {
  const std::string condition = elided(attempt.condition);
  if (attempt.counterexample.empty()) return fmt::format("the condition fails: {} is never true here", condition);
  return fmt::format("the condition fails: {}\n  counterexample: {}", condition, listed(attempt.counterexample));
}

std::string defeat(const Trace::Attempt& attempt) {
  const std::string result = fmt::format("lost on cost: {} costs {}", elided(attempt.result), attempt.result_cost);
  if (attempt.winner.empty() || attempt.result_cost < attempt.winner_cost) {
    return result + ", but the expression around it is no cheaper with it";
  }
  return fmt::format("{}, and {} costs {}{}", result, elided(attempt.winner), attempt.winner_cost,
                     attempt.result_cost == attempt.winner_cost ? " too" : "");
}

std::string verdict(const Trace::Attempt& attempt, const Options& options) {
  switch (attempt.outcome) {
    case Outcome::ConditionFalse:
      return refutation(attempt);
    case Outcome::ConditionOpen:
      return fmt::format("the condition was neither proved nor refuted: {}\n  --assume can give a missing fact{}",
                         elided(attempt.condition),
                         options.effort == Effort::Max ? "" : ", and a higher --effort tries harder");
    case Outcome::Used:
      return fmt::format("fired, and the output uses {}", elided(attempt.result));
    case Outcome::Redundant:
      return fmt::format("fired, but {} is found without it too", elided(attempt.result));
    case Outcome::LostOnCost:
      return defeat(attempt);
    case Outcome::NotTried:
      return "would apply, but had no turn: a final rule or a constant replaced the term, or the budget ran out";
    case Outcome::Unsafe:
      break;
  }
  return fmt::format("not safe: {} is cheaper, but may overflow or be undefined where the input is not",
                     elided(attempt.result));
}

std::string describe(const Trace::Attempt& attempt, std::string_view name, const Options& options) {
  std::string text = fmt::format("{}: matched {}\n", place(name, attempt.location), elided(attempt.matched));
  if (!attempt.bindings.empty()) text += fmt::format("  with {}\n", listed(attempt.bindings));
  return text + fmt::format("  {}\n", verdict(attempt, options));
}

std::string_view why_no_match(const Rewrite& rule, const Options& options) {
  if (options.level == 0) return "was not tried: -O0 rewrites nothing";
  if (rule.strategy == Strategy::Lowering && options.level < 2)
    return "was not tried: it is a lowering rule, and needs -O2";
  if (rule.fast_math && !options.fast_math) return "was not tried: it is a fast_math rule, and needs --fast-math";
  if (rule.strategy == Strategy::Explore && options.effort == Effort::Fast) {
    return "was not tried: it is an explore rule, and --effort=fast leaves those out";
  }
  return "matched nowhere: its left side fits no term, at the types that it names\n"
         "  --dump-after=saturate shows the terms; an undeclared load has no type until --type gives it one";
}

}  // namespace

std::string why_not(const Rewrite& rule, const Options& options, const std::vector<NamedTrace>& inputs) {
  std::string text;
  std::int64_t matches = 0;
  std::int64_t used = 0;
  for (const NamedTrace& input : inputs) {
    for (const Trace::Attempt& attempt : input.trace.attempts) {
      text += describe(attempt, input.name, options);
      ++matches;
      used += attempt.outcome == Outcome::Used ? 1 : 0;
    }
  }
  const std::string title = fmt::format("rule {} ({}:{})", rule.name, rule.file, rule.location.line);
  if (matches == 0) return fmt::format("{} {}\n", title, why_no_match(rule, options));
  return fmt::format("{} matched {}, and the output needs {}\n{}", title, counted(matches, "time"),
                     used == 0 ? "none" : std::to_string(used), text);
}

}  // namespace tc::report
