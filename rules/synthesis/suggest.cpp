#include <tc/rules/synthesis/suggest.h>

#include <algorithm>

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/support/sort_by.h>
#include <tc/ir/support/without.h>
#include <tc/ir/transform/conditions.h>
#include <tc/rules/language/notation.h>
#include <tc/rules/synthesis/author.h>

namespace tc::synthesis {
namespace {

constexpr std::size_t kMostRules = 4;
constexpr std::size_t kMostParts = 64;

/// As a result of the engine has them. `x & ~7` would pass for cheaper than `x & -8`.
Expr with_integers_folded(Context& context, Expr e) {
  return Rebuilder([&](Expr original, Operands operands) {
    const Expr made = context.with_operands(original, operands);
    const bool folds = is_integer(made.type()) && !operands.empty() &&
                       std::ranges::count(operands, Op::Literal, &Expr::op) == std::ssize(operands);
    const std::optional<Value> value = folds ? evaluate(made).value : std::nullopt;
    return value ? context.literal(*value) : made;
  })(e);
}

class Suggester {
 public:
  Suggester(Context& context, const RuleSet& base, Expr expr, Options options, Work& work)
      : context_(context), base_(base), expr_(expr), options_(std::move(options)), work_(work) {}

  Suggestion search() && {
    {
      const Work::Allowance allowance(work_, work_.left() * 4 / 5);
      while (written_.size() < kMostRules && add_rule()) {
      }
    }
    if (written_.empty() && met_unusable_form_ && ignore_overflow() && now_.cost >= before_.cost) {
      failed_.clear();
      add_rule();
    }
    drop_needless_rules();
    author_.keep_only(written_);
    return finish();
  }

  Suggestion reach(Expr given) && {
    const Expr target = with_integers_folded(context_, given);
    // A result spells out its conversions, as a rule does.
    const std::optional<Equation> spelled = terms_.equation(expr_, target, {});
    const std::int64_t cost = std::max(costs_(target), spelled ? costs_(spelled->right) : 0);
    const auto is_reached = [&](const Rulebook::Outcome& outcome) {
      return outcome.result == target || (outcome.cost <= cost && outcome.cost < costs_(expr_));
    };
    if (is_reached(now_)) return {.before = now_.result, .after = now_.result, .is_reached_already = true};
    Options unbounded = options_;
    unbounded.overflow = Overflow::Ignore;
    if (is_reached(Rulebook(context_, base_, {}, work_).simplify(expr_, unbounded)) && ignore_overflow())
      return finish();

    // A rule for a target that is no cheaper can only be asked to fire.
    const auto helps = [&](const Rule& rule) {
      const Rulebook::Outcome outcome = with(rule).simplify(expr_, unbounded, rule.name);
      return cost < now_.cost ? outcome.cost <= cost : outcome.has_fired;
    };
    for (const Equation& equation : equations_for(target)) {
      if (equation.left == equation.right) continue;
      if (std::optional<WrittenRule> rule = author_.write(equation, helps)) {
        keep(std::move(*rule));
        if (cost < before_.cost && now_.cost > cost) ignore_overflow();
        return finish();
      }
      if (obstacle_.empty()) obstacle_ = obstacle_to(equation);
    }
    Suggestion none = finish();
    none.is_known_but_no_cheaper =
        cost >= now_.cost && !is_float(target.type()) &&
        rulebook().simplify(context_.binary(Op::Eq, expr_, target), unbounded).result == context_.boolean(true);
    return none;
  }

 private:
  Rulebook rulebook() { return {context_, base_, rules_of(written_), work_}; }

  Rulebook with(const Rule& rule) {
    std::vector<Rule> rules = rules_of(written_);
    rules.push_back(rule);
    return {context_, base_, std::move(rules), work_};
  }

  void keep(WrittenRule rule) {
    written_.push_back(std::move(rule));
    now_ = rulebook().simplify(expr_, options_);
  }

  /// Returns whether it was not ignored so far.
  bool ignore_overflow() {
    if (std::exchange(options_.overflow, Overflow::Ignore) == Overflow::Ignore) return false;
    ignores_overflow_ = true;
    now_ = rulebook().simplify(expr_, options_);
    return true;
  }

  /// The parts of the present result that have a cheaper form. Those that save the most for their size come first: a
  /// larger part is worth a rule only if it saves more than its own parts do.
  std::vector<Equation> cheaper_parts(Depth depth) {
    const auto is_usable = [&](const Rule& form) {
      const bool is_cheaper = Rulebook(context_, form, work_).simplify(now_.result, options_).cost < now_.cost;
      met_unusable_form_ |= !is_cheaper;
      return is_cheaper;
    };
    std::vector<Equation> terms = terms_.operations_in(now_.result, options_.assumptions, kMostParts);
    // A rule for what another has just written would only patch that one.
    std::erase_if(terms, [&](const Equation& term) {
      return std::ranges::count(failed_, std::pair(term.left, depth)) != 0 ||
             (!written_.empty() && std::ranges::count(first_terms_, term.left, &Equation::left) == 0);
    });
    if (written_.empty() && depth == Depth::Shallow) first_terms_ = terms;
    std::vector<Equation> found;
    const Work::Allowance for_all(work_, work_.left() / 2);
    for (auto term = terms.begin(); term != terms.end() && !work_.is_spent(); ++term) {
      const Work::Allowance for_one(work_, 2 * work_.left() / (terms.end() - term + 1));
      if (const std::optional<Equation> equation = author_.with_cheaper_form(*term, depth, is_usable)) {
        found.push_back(*equation);
      } else {
        failed_.emplace_back(term->left, depth);
      }
    }
    stable_sort_by(found, [this](const Equation& equation) {
      return static_cast<double>(costs_(equation.right) - costs_(equation.left)) / tree_size(equation.left);
    });
    return found;
  }

  bool add_rule() {
    const auto helps = [&](const Rule& rule) { return with(rule).simplify(expr_, options_).cost < now_.cost; };
    for (const Depth depth : {Depth::Shallow, Depth::Deep}) {
      for (const Equation& equation : cheaper_parts(depth)) {
        std::optional<WrittenRule> rule = author_.write(equation, helps);
        // The input may match as it was written, where its simplified form does not.
        std::optional<Equation> as_written = terms_.equation(expr_, {}, options_.assumptions);
        const std::optional<Equation> whole = terms_.equation(now_.result, {}, {});
        if (!rule && as_written && whole && whole->left == equation.left && as_written->left != equation.left) {
          as_written->right = equation.right;
          rule = author_.write(*as_written, helps);
        }
        if (rule) {
          keep(std::move(*rule));
          return true;
        }
        failed_.insert(failed_.end(), {{equation.left, Depth::Shallow}, {equation.left, Depth::Deep}});
        if (written_.empty()) obstacle_ = obstacle_to(equation);
      }
    }
    return false;
  }

  void drop_needless_rules() {
    for (std::size_t i = written_.size(); i-- > 0 && written_.size() > 1;) {
      std::vector<WrittenRule> others = without(written_, i);
      const Rulebook::Outcome outcome = Rulebook(context_, base_, rules_of(others), work_).simplify(expr_, options_);
      if (outcome.cost > now_.cost) continue;
      written_ = std::move(others);
      now_ = outcome;
    }
  }

  /// From the input as it was written and as it simplifies, each first without what it has in common with `target`.
  std::vector<Equation> equations_for(Expr target) {
    std::vector<Equation> equations;
    for (const Expr source : {expr_, now_.result}) {
      std::vector<Expr> facts = options_.assumptions;
      const std::ptrdiff_t first = std::ssize(equations);
      for (Expr left = source, right = target;;) {
        const std::optional<Equation> equation = terms_.equation(left, right, facts);
        if (equation && (left == source || is_true(*equation))) equations.insert(equations.begin() + first, *equation);
        const std::optional<std::size_t> operand = only_differing_operand(left, right);
        if (!operand) break;
        if (is_guarded(left, *operand)) facts.push_back(having_truth(context_, left[0], guard_truth(left, *operand)));
        left = left[*operand];
        right = right[*operand];
      }
      if (now_.result == expr_) break;
    }
    return equations;
  }

  static std::optional<std::size_t> only_differing_operand(Expr a, Expr b) {
    if (a.op() != b.op() || a.value() != b.value() || a.operands().size() != b.operands().size()) return std::nullopt;
    if ((a.op() == Op::Load || is_foreign(a.op())) && a.text() != b.text()) return std::nullopt;
    std::optional<std::size_t> found;
    for (std::size_t i = 0; i < a.operands().size(); ++i) {
      if (a[i] != b[i] && std::exchange(found, i)) return std::nullopt;
    }
    return found;
  }

  bool is_true(const Equation& equation) {
    const RuleInstance claim = claim_of(equation.left, equation.right, facts_with_divisors(context_, equation));
    return judge_.decide(claim).verdict == Verdict::Proved;
  }

  std::string obstacle_to(const Equation& equation) {
    const std::string shown = rules::notation_of(equation.left, equation.right, {});
    if (work_.is_spent()) return "the work ran out on " + shown + "; --effort=max has more";
    if (!is_true(equation)) return "Z3 cannot prove " + shown + " from the facts";
    const std::optional<Rule> plain =
        rules::read_rule(rules::write_rule("plain", claim_of(equation.left, equation.right, {}), options_.fast_math));
    if (!plain) return shown + " holds, but its left side is no pattern";
    const Options unbounded = options_for_example(options_, equation.facts);
    const Rulebook::Outcome outcome = with(*plain).simplify(equation.left, unbounded, plain->name);
    if (!outcome.has_fired) return shown + " holds, but its left side does not match the normal form of the input";
    if (outcome.cost >= rulebook().simplify(equation.left, unbounded).cost &&
        costs_(equation.right) < costs_(equation.left)) {
      return shown + " holds, but extraction does not choose it";
    }
    return shown + " holds, but under no condition found that the engine proves from the facts";
  }

  Suggestion finish() {
    Suggestion suggestion{.before = before_.result,
                          .after = now_.result,
                          .may_overflow = ignores_overflow_ && now_.cost < before_.cost,
                          .obstacle = obstacle_};
    Rulebook all = rulebook();
    const std::optional<Equation> input = terms_.equation(expr_, {}, options_.assumptions);
    for (const WrittenRule& rule : written_) suggestion.rules.push_back(author_.with_example(rule, input, all));
    return suggestion;
  }

  Context& context_;
  const RuleSet& base_;
  Expr expr_;
  Options options_;
  Work& work_;
  TermCosts costs_{options_};
  Judge judge_{work_, options_.fast_math};
  SearchContext search_{context_, costs_, judge_, work_, options_};
  Author author_{search_, base_};
  RuleTerms terms_{context_, expr_};
  std::vector<WrittenRule> written_;
  /// Without the written rules, and with them.
  Rulebook::Outcome before_ = rulebook().simplify(expr_, options_);
  Rulebook::Outcome now_ = before_;
  std::vector<Equation> first_terms_;
  /// The searches that need not be repeated.
  std::vector<std::pair<Expr, Depth>> failed_;
  bool met_unusable_form_ = false;
  bool ignores_overflow_ = false;
  std::string obstacle_;
};

std::size_t depth_of(Expr expr, const Options& options) {
  std::size_t depth = expr.depth();
  for (const Expr fact : options.assumptions) depth = std::max<std::size_t>(depth, fact.depth());
  return 2 * depth;
}

}  // namespace

Suggestion suggest(Context& context, const RuleSet& base, Expr expr, const Options& options, Work& work) {
  Suggestion suggestion;
  with_stack_for(depth_of(expr, options), [&] { suggestion = Suggester(context, base, expr, options, work).search(); });
  return suggestion;
}

Suggestion suggest_to(Context& context, const RuleSet& base, Expr expr, Expr target, const Options& options,
                      Work& work) {
  Suggestion suggestion;
  with_stack_for(depth_of(expr, options) + target.depth(),
                 [&] { suggestion = Suggester(context, base, expr, options, work).reach(target); });
  return suggestion;
}

}  // namespace tc::synthesis
