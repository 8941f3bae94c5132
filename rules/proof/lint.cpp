#include <tc/rules/proof/lint.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>

#include <tc/egraph/optimizer.h>
#include <tc/egraph/trace.h>
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/rules/proof/test_points.h>
#include <tc/rules/prover.h>

namespace tc {
namespace {

using Kind = LintFinding::Kind;

/// Advice for an example that holds an int32 by default and lacks a variable of the rule that has another type.
std::string naming_hint(const Rule& rule, Expr input) {
  if (rule.instances.empty()) return "";
  const std::vector<Expr> used = variables_in({input});
  const std::vector<Expr>& declared = rule.instances.front().variables;
  const auto is_among = [](const std::vector<Expr>& all, Expr one) {
    return std::ranges::count(all, one.text(), &Expr::text) != 0;
  };
  const auto stranger = std::ranges::find_if(used, [&](Expr variable) { return !is_among(declared, variable); });
  if (stranger == used.end()) return "";
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const auto takes_index = [i](const RuleInstance& instance) { return is_index(instance.variables[i].type()); };
    if (is_among(used, declared[i]) || std::ranges::any_of(rule.instances, takes_index)) continue;
    return fmt::format("; '{}' is int32 here: name it '{}' to give it the type of the rule's variable",
                       stranger->text(), declared[i].text());
  }
  return "";
}

/// It owns nothing, so `all` must outlive it.
RuleSet without(const Rule& rule, const RuleSet& all) {
  std::vector<Rewrite> rewrites = all.rewrites();
  std::erase_if(rewrites, [&](const Rewrite& rewrite) { return rewrite.name == rule.name; });
  return {std::move(rewrites), {}};
}

/// The rules that apply when `rule` does. An expression is never lowered, so lowering rules are tried as plain ones.
RuleSet at_turn_of(const Rule& rule, const RuleSet& all) {
  if (rule.strategy != Strategy::Lowering) return all;
  std::vector<Rewrite> rewrites = all.rewrites();
  std::erase_if(rewrites, [](const Rewrite& rewrite) { return rewrite.strategy != Strategy::Lowering; });
  for (Rewrite& rewrite : rewrites) rewrite.strategy = Strategy::Plain;
  return {std::move(rewrites), {}};
}

/// `gcd` and its kind cannot stand in a program.
bool is_plain_ir(const RuleInstance& instance) {
  const auto is_only_for_rules = [](Expr e) { return e.op() == Op::Call && is_rule_only(e.function()); };
  return std::ranges::none_of(rules::parts_of_equation(instance), is_only_for_rules);
}

struct Simplified : Statistics {
  Expr result;
  /// Of the rule that is being linted.
  Trace::RuleWork work;
};

class RuleLinter {
 public:
  RuleLinter(const Rule& rule, const RuleSet& together, std::vector<LintFinding>& findings)
      : rule_(rule), together_(at_turn_of(rule, together)), findings_(findings) {}

  void lint() {
    for (const RuleExample& example : rule_.examples) check_example(example);
    check_derived();
  }

 private:
  void report(Kind kind, Location location, std::string message) {
    findings_.push_back({kind, rule_.name, rule_.file, location, std::move(message)});
  }

  /// Overflow is ignored, as a rule knows nothing of it.
  Options options_for(Expr facts, Trace& trace) {
    Options options{.overflow = Overflow::Ignore, .fast_math = rule_.fast_math, .trace = &trace};
    if (facts) options.assumptions = {copy_(facts)};
    return options;
  }

  Simplified run(const RuleSet& rules, Expr input, Expr facts, Overflow overflow = Overflow::Ignore) {
    Trace trace{.wanted = {.work = true}};
    Options options = options_for(facts, trace);
    options.overflow = overflow;
    Optimizer optimizer(rules);
    const Expr result = optimizer.simplify(context_, copy_(input), options);
    return {optimizer.statistics(), result, trace.rules[rule_.name]};
  }

  std::int64_t cost_of(Expr expr) { return run(RuleSet(), expr, {}).cost_before; }

  /// No rule is run on what the bounds procedure shows to be constant, but its matches can still be asked for.
  bool would_fire(const RuleExample& example) {
    const Expr input = copy_(example.input);
    const Expr whole =
        context_.select(context_.var("$choice", Type::Bool), input, context_.var("$other", input.type()));
    Trace trace{.wanted = {.attempts_of = rule_.name}};
    Optimizer(alone_).simplify(context_, whole, options_for(example.facts, trace));
    return std::ranges::any_of(trace.attempts, [](const Trace::Attempt& attempt) {
      using enum Trace::Attempt::Outcome;
      return attempt.outcome != ConditionFalse && attempt.outcome != ConditionOpen;
    });
  }

  void check_example(const RuleExample& example) {
    const Simplified together = run(together_, example.input, example.facts);
    const Simplified alone = run(alone_, example.input, example.facts);
    const bool fired = together.work.firings + alone.work.firings > 0 || would_fire(example);
    const std::string input = to_string(example.input);
    if (!example.must_fire) {
      if (fired)
        report(Kind::FiresWrongly, example.location, "fires on " + input + ", where its example says it must not");
      return;
    }
    if (!fired &&
        !std::ranges::all_of(rule_.instances, [this](const RuleInstance& each) { return is_normal_form(each); })) {
      const bool matched = together.work.matches + alone.work.matches > 0;
      report(Kind::NeverFires, example.location,
             fmt::format("never fires on its example {}: {}", input,
                         matched ? "the left side matches, but the facts do not settle the condition"
                                 : "the left side does not match" + naming_hint(rule_, example.input)));
    } else if (example.expected) {
      check_result(example, together);
    }
    if (alone.stopped_at_budget > 0 ||
        (together.stopped_at_budget > 0 && run(others_, example.input, example.facts).stopped_at_budget == 0)) {
      report(Kind::ExhaustsBudget, example.location,
             "exhausts the budget on its example " + input + "; add a condition, or mark it 'final' or 'explore'");
    }
  }

  void check_result(const RuleExample& example, const Simplified& outcome) {
    if (outcome.result == run(together_, example.expected, example.facts).result) return;
    RuleInstance claim{.left = example.input, .right = example.expected, .condition = example.facts};
    claim.variables = variables_in({claim.left, claim.right, claim.condition});
    // All the examples together get a tenth of the rule's own work.
    const RuleProof proof =
        prove_rule_with_share({.fast_math = rule_.fast_math, .instances = {claim}}, 10 * std::ssize(rule_.examples));
    if (proof.verdict == RuleVerdict::Refuted) {
      report(Kind::MissesResult, example.location, "its example is false: " + proof.detail);
    } else if (outcome.cost_after > cost_of(example.expected)) {
      report(Kind::MissesResult, example.location,
             fmt::format("its example becomes {}, not {}", to_string(outcome.result), to_string(example.expected)));
    }
  }

  /// A tie keeps the input's spelling, so equal results may still differ in the order of their operands.
  bool have_one_normal_form(Expr a, Expr b) {
    if (a == b || is_float(a.type())) return a == b;
    const Options options{.effort = Effort::Fast, .overflow = Overflow::Ignore};
    const Expr answer = Optimizer(RuleSet()).simplify(context_, context_.binary(Op::Eq, a, b), options);
    return answer.op() == Op::Literal && answer.value().bits != 0;
  }

  /// Whether both sides are one class as soon as they are loaded, which leaves the rule nothing to match.
  bool is_normal_form(const RuleInstance& instance) {
    if (!is_integer(instance.left.type()) || !is_plain_ir(instance)) return false;
    const Simplified equality =
        run(RuleSet(), context_.binary(Op::Eq, copy_(instance.left), copy_(instance.right)), {});
    return equality.result == context_.boolean(true) && equality.proved_by_bounds + equality.proved_by_z3 == 0;
  }

  /// Whether the other rules make the left side cheaper, and end where they do from the right side.
  bool others_join(const RuleInstance& instance) {
    const Simplified left = run(others_, instance.left, instance.condition);
    if (left.cost_after >= left.cost_before) return false;
    const Simplified right = run(others_, instance.right, instance.condition);
    return left.cost_after <= right.cost_after && have_one_normal_form(left.result, right.result);
  }

  bool is_derived(const RuleInstance& instance) {
    if (rules::is_covered_by_others(instance)) return true;
    return is_plain_ir(instance) && others_join(instance);
  }

  /// The others may derive the left side as it is written, and miss an instance of it or reach only a form that may
  /// overflow.
  bool needs_rule(const RuleExample& example) {
    return std::ranges::any_of(std::array{Overflow::Ignore, Options().overflow}, [&](Overflow overflow) {
      return run(others_, example.input, example.facts, overflow).cost_after >
             run(together_, example.input, example.facts, overflow).cost_after;
    });
  }

  /// Another rule with the same sides, under any names, that asks for no more.
  const Rewrite* twin_of(const RuleInstance& instance) const {
    const auto found = std::ranges::find_if(others_.rewrites(), [&](const Rewrite& other) {
      Renaming renaming;
      const auto keeps_const = [&](const std::pair<Expr, Expr>& pair) {
        return std::ranges::count(instance.constants, pair.first) >= std::ranges::count(other.constants, pair.second);
      };
      return (rule_.fast_math || !other.fast_math) && other.strategy != Strategy::Late &&
             is_renamed(instance.left, other.left, renaming) && is_renamed(instance.right, other.right, renaming) &&
             (!other.condition || is_renamed(instance.condition, other.condition, renaming)) &&
             std::ranges::all_of(renaming, keeps_const);
    });
    return found == others_.rewrites().end() ? nullptr : &*found;
  }

  using Renaming = std::vector<std::pair<Expr, Expr>>;

  static bool is_renamed(Expr own, Expr other, Renaming& renaming) {
    if (!own || own.op() != other.op() || own.type() != other.type() || own.value().bits != other.value().bits)
      return false;
    if (own.op() == Op::Var) {
      const auto earlier = std::ranges::find(renaming, other, &std::pair<Expr, Expr>::second);
      if (earlier != renaming.end()) return earlier->first == own;
      renaming.emplace_back(own, other);
      return true;
    }
    return own.text() == other.text() && std::ranges::equal(own.operands(), other.operands(),
                                                            [&](Expr a, Expr b) { return is_renamed(a, b, renaming); });
  }

  void check_derived() {
    if (rule_.instances.empty() || rule_.two_way) return;
    if (std::ranges::all_of(rule_.instances, [&](const RuleInstance& instance) { return twin_of(instance); })) {
      const Rewrite& twin = *twin_of(rule_.instances.front());
      report(Kind::Derived, rule_.location,
             fmt::format("the other rules already derive it: see '{}' at {}:{}", twin.name, twin.file,
                         twin.location.line));
    } else if (std::ranges::all_of(rule_.instances,
                                   [&](const RuleInstance& instance) { return is_derived(instance); }) &&
               std::ranges::none_of(rule_.examples, [&](const RuleExample& example) { return needs_rule(example); })) {
      const RuleInstance& first = rule_.instances.front();
      report(Kind::Derived, rule_.location,
             fmt::format("the other rules already derive it: without it, {} becomes {}", to_string(first.left),
                         to_string(run(others_, first.left, first.condition).result)));
    }
  }

  const Rule& rule_;
  RuleSet alone_ = at_turn_of(rule_, compile_rules({rule_}));
  RuleSet together_;
  RuleSet others_ = without(rule_, together_);
  std::vector<LintFinding>& findings_;
  Context context_;
  /// An optimizer takes only the expressions of the context that it is given.
  Rebuilder copy_{[this](Expr e, Operands operands) { return context_.with_operands(e, operands); }};
};

}  // namespace

std::vector<LintFinding> lint_rules(const std::vector<Rule>& rules, const std::vector<Rule>& all) {
  std::vector<Rule> joined = all;
  std::ranges::copy_if(rules, std::back_inserter(joined),
                       [&](const Rule& rule) { return std::ranges::count(all, rule.name, &Rule::name) == 0; });
  const RuleSet together = compile_rules(joined);
  std::vector<LintFinding> findings;
  for (const Rule& rule : rules) RuleLinter(rule, together, findings).lint();
  return findings;
}

std::string describe(const LintFinding& finding) {
  return fmt::format("{}:{}:{}: {}: {}: {}", finding.file, finding.location.line, finding.location.column,
                     finding.is_failure() ? "error" : "warning", finding.rule, finding.message);
}

}  // namespace tc
