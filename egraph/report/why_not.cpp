#include <algorithm>

#include <fmt/format.h>

#include <tc/egraph/report/report.h>
#include <tc/egraph/report/text.h>

namespace tc::report {
namespace {

using Obstacle = Trace::Attempt::Obstacle;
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

std::string obstacle(const Trace::Attempt& attempt, const Options& options) {
  switch (attempt.obstacle) {
    case Obstacle::Constant:
      return "the term, or the expression around it, was shown to be constant first";
    case Obstacle::Budget:
      return options.effort == Effort::Max ? "the budget ran out"
                                           : "the budget ran out, and a higher --effort has more";
    case Obstacle::NotLowered:
      return "the lower pass did not get this term, since earlier passes rewrote it or it may not change";
    case Obstacle::Replaced:
      break;
  }
  return "a final rule replaced the term or a part of it, or the term arose after the rule's last turn";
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
      return "would apply, but had no turn: " + obstacle(attempt, options);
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

/// Empty if some input went through the `lower` pass.
std::string why_not_lowered(const Options& options, const std::vector<NamedTrace>& inputs) {
  bool has_passes = false;
  for (const NamedTrace& input : inputs) {
    if (std::ranges::count(input.trace.passes, "lower", &Trace::PassRun::pass) > 0) return "";
    has_passes |= !input.trace.passes.empty();
  }
  if (!has_passes) return "needs -O2 on a file with statements; simplify EXPR never lowers";
  if (options.level < 2) return "needs -O2; -O1 never lowers";
  for (const std::string_view pass : {"lower", "plain-form"}) {
    if (std::ranges::count(options.disabled_passes, pass) > 0)
      return fmt::format("--disable-pass {} leaves those out", pass);
  }
  return "this input gets only the passes of -O1, since the plain-form pass cannot take it";
}

/// Empty if nothing kept the rule out.
std::string why_not_tried(const Rewrite& rule, const Options& options, const std::vector<NamedTrace>& inputs) {
  if (options.level == 0) return "-O0 rewrites nothing";
  if (const std::string reason = rule.strategy == Strategy::Lowering ? why_not_lowered(options, inputs) : "";
      !reason.empty()) {
    return "it is a lowering rule, and " + reason;
  }
  if (rule.fast_math && !options.fast_math) return "it is a fast_math rule, and needs --fast-math";
  if (rule.strategy == Strategy::Explore && options.effort == Effort::Fast)
    return "it is an explore rule, and --effort=fast leaves those out";
  return "";
}

std::string type_difference(const Trace::Miss& miss) {
  const std::string part = elided(miss.part);
  const std::string found =
      is_known(miss.found_type) ? fmt::format("is {}", type_name(miss.found_type)) : "has no known type";
  std::string text = miss.variable.empty()
                         ? fmt::format("{} {}, where the rule has {}", part, found, miss.wanted)
                         : fmt::format("{} {}, where the rule's {} is {}", part, found, miss.variable, miss.wanted);
  std::vector<std::string> changes;
  const bool is_literal =
      std::ranges::count(miss.respellings, miss.part, &std::pair<std::string, std::string>::first) > 0;
  if (!miss.name.empty()) {
    changes.push_back(fmt::format("give {0} that type (--type {0}={1}, if it is undeclared)", printable(miss.name),
                                  type_name(miss.wanted_type)));
  } else if (!is_literal) {
    changes.push_back(fmt::format("write {}({}) for it", type_name(miss.wanted_type), part));
  }
  for (const auto& [written, typed] : miss.respellings)
    changes.push_back(fmt::format("write {} for {}", typed, written));
  if (is_literal)
    text += "\n  a number takes the type of its neighbour in a rule and its examples, but not in a program";
  text += fmt::format("\n  to match, {}", fmt::join(changes, ", and "));
  if (!is_known(miss.found_type)) return text;
  const std::string_view type = is_index(miss.found_type) ? "int" : type_name(miss.found_type);
  if (is_literal || miss.variable.empty()) {
    return text + fmt::format("; or write the rule for {}, which the term computes in", type);
  }
  return text + fmt::format("; or declare {}: {} in the rule", miss.variable, type);
}

std::string difference(const Trace::Miss& miss) {
  const std::string part = elided(miss.part);
  switch (miss.kind) {
    case Trace::Miss::Kind::Operator:
      return fmt::format("another operator: {} stands where the rule has '{}'", part, miss.wanted);
    case Trace::Miss::Kind::Literal:
      return fmt::format("another literal: {} stands where the rule has {}", part, miss.wanted);
    case Trace::Miss::Kind::Type:
      return "another type: " + type_difference(miss);
    case Trace::Miss::Kind::NotConstant:
      return fmt::format("not a constant: {} stands where the rule has the const {}", part, miss.variable);
    case Trace::Miss::Kind::RepeatedVariable:
      return fmt::format("a repeated variable: {} would be both {} and {}", miss.variable, elided(miss.wanted), part);
    case Trace::Miss::Kind::NormalForm:
      break;
  }
  if (miss.part == miss.term) return "it fits as written, but the matcher does not take the term apart in that way";
  return fmt::format("it fits as written, but rules see its normal form: {}", part);
}

std::string nearest_miss(const std::vector<NamedTrace>& inputs) {
  const Trace::Miss* nearest = nullptr;
  std::string_view name;
  for (const NamedTrace& input : inputs) {
    const std::optional<Trace::Miss>& miss = input.trace.nearest_miss;
    if (!miss || (nearest != nullptr && nearest->distance <= miss->distance)) continue;
    nearest = &*miss;
    name = input.name;
  }
  if (nearest == nullptr) return "  there was no operation to try it on\n";
  return fmt::format("{}: the nearest miss is {}\n  {}\n", place(name, nearest->location), elided(nearest->term),
                     difference(*nearest));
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
  if (const std::string reason = why_not_tried(rule, options, inputs); !reason.empty())
    return fmt::format("{} was not tried: {}\n", title, reason);
  if (matches == 0) {
    const int line = inputs.empty() ? 0 : inputs.front().trace.wanted.line;
    return fmt::format("{} matched nowhere{}\n{}", title,
                       line == 0 ? "" : fmt::format(" in the statement on line {}", line), nearest_miss(inputs));
  }
  return fmt::format("{} matched {}, and the output needs {}\n{}", title, counted(matches, "time"),
                     used == 0 ? "none" : std::to_string(used), text);
}

}  // namespace tc::report
