#include <tc/egraph/analyzer.h>

#include <algorithm>
#include <limits>

#include <tc/egraph/scope/expr_simplifier.h>
#include <tc/egraph/scope/fact_stack.h>
#include <tc/egraph/scope/let_values.h>
#include <tc/egraph/scope/portable_writer.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/check.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {

using egraph::Wide;

struct Analyzer::State {
  State(Context& given_context, RuleSet given_rules, Options given_options)
      : context(given_context), rules(std::move(given_rules)), options(std::move(given_options)) {}

  void accept(Expr e) {
    check(context, e);
    depth = std::max<std::size_t>(depth, e.depth());
  }

  void accept_predicate(Expr e) {
    accept(e);
    if (e.type() != Type::Bool && !is_integer(e.type())) throw Error("a predicate must be a bool or an integer");
  }

  void accept_variable(Expr e) {
    accept(e);
    if (e.op() != Op::Var) throw Error("only a variable can be bound");
  }

  /// `subject` is what the question is about.
  template <class Question>
  auto ask(Expr subject, Question question) {
    std::invoke_result_t<Question> answer{};
    with_stack_for(depth + egraph::LetValues::kDeepest, [&] {
      facts.update();
      // The call may change a cell before the expression reads it.
      if (subject.has_extern()) facts.suspend_loads();
      engine.start(context, options, options.target.value_or(Target::Generic), level_of);
      answer = question();
    });
    return answer;
  }

  Expr simplified(Expr e) {
    egraph::ExprSimplifier simplifier(context, engine, scope, nullptr);
    const Expr plain = simplifier.simplify(e, egraph::Width::Same);
    const Expr opened = lets.put_in(plain);
    if (opened == plain) return plain;
    const Expr other = simplifier.simplify(opened, egraph::Width::Same);
    return other.op() == Op::Literal || engine.cost(other).improves_on(engine.cost(plain)) ? other : plain;
  }

  Expr wide(Expr e) { return is_index(e.type()) ? e : context.cast(Type::Int64, e); }

  /// A binding outlasts stores that nobody reports, so it may say nothing about memory. And a part that mentions the
  /// name means the variable that the binding hides.
  bool can_mention(Expr var, Expr e) { return !e.has_load() && !has_events(e) && !scope.mentions(e, var.text()); }

  /// That `var op limit`, or as much of it as can be said without mentioning `limit`.
  Expr comparison(Expr var, Op op, Expr limit) {
    const bool are_numbers = holds_all_of(Type::Int64, var.type()) && holds_all_of(Type::Int64, limit.type());
    if (can_mention(var, limit))
      return are_numbers ? context.binary(op, wide(var), wide(limit)) : context.binary(op, var, limit);
    if (!are_numbers) return context.boolean(true);
    const IntegerBounds known = bounds_of(limit);
    return context.binary(op, wide(var),
                          context.integer(Type::Int64, (op == Op::Ge ? known.min : known.max).value_or(0)));
  }

  bool proves(Expr claim) { return !has_events(claim) && engine.proves(claim, scope.facts_about(claim)); }

  /// Moves `bound`, which holds, as far toward `limit` as can be proved. `op` is Ge for a lower bound, else Le.
  Wide tightened(Expr e, Op op, Wide bound, Wide limit) {
    const Wide inward = op == Op::Ge ? 1 : -1;
    // The first try is the least gain, since there is often none.
    for (Wide tried = bound + inward; (limit - bound) * inward > 0; tried = bound + ((limit - bound + inward) / 2)) {
      if (proves(context.binary(op, e, context.integer(Type::Int64, static_cast<std::int64_t>(tried))))) {
        bound = tried;
      } else {
        limit = tried - inward;
      }
    }
    return bound;
  }

  /// `e` is an integer or a bool, and no uint64.
  IntegerBounds bounds_of(Expr e) {
    egraph::Range range = e.type() == Type::Bool ? egraph::Range::between(0, 1) : egraph::Range::of_type(e.type());
    if (!has_events(e)) {
      e = converted(context, e, Type::Int64);
      const egraph::Range narrower = intersect(range, engine.range_of(e, scope.facts_about(e)));
      if (!narrower.is_empty()) range = narrower;
      range.lo = tightened(e, Op::Ge, range.lo, range.hi);
      range.hi = tightened(e, Op::Le, range.hi, range.lo);
    }
    return {static_cast<std::int64_t>(range.lo), static_cast<std::int64_t>(range.hi)};
  }

  Context& context;
  RuleSet rules;
  Options options;
  /// Of the deepest expression so far, which any later question may meet as a fact.
  std::size_t depth = 0;
  Statistics statistics;
  egraph::Scope scope;
  egraph::FactStack facts{scope};
  egraph::LetValues lets{context};
  egraph::LevelOf level_of = [](Expr) { return std::uint8_t{0}; };
  egraph::Engine engine{rules, statistics};
};

Analyzer::Assumption& Analyzer::Assumption::operator=(Assumption&& other) noexcept {
  Assumption taken(std::move(other));
  std::swap(state_, taken.state_);
  std::swap(number_, taken.number_);
  return *this;
}

Analyzer::Assumption::~Assumption() {
  if (const std::shared_ptr<State> state = state_.lock()) state->facts.retract(number_);
}

Analyzer::Analyzer(Context& context, RuleSet rules, Options options)
    : state_(std::make_shared<State>(context, std::move(rules), std::move(options))) {
  for (const Expr assumption : state_->options.assumptions) {
    state_->accept_predicate(assumption);
    state_->facts.assume(assumption);
  }
}

Analyzer::Analyzer(Analyzer&&) noexcept = default;
Analyzer& Analyzer::operator=(Analyzer&&) noexcept = default;
Analyzer::~Analyzer() = default;

void Analyzer::bind(Expr var, Expr value) {
  State& state = *state_;
  state.accept_variable(var);
  state.accept(value);
  state.facts.bind(var, state.ask(value, [&]() -> std::vector<Expr> {
    value = converted(state.context, value, var.type());
    state.lets.forget(var);
    // A float need not even equal itself.
    if (!is_integer(var.type()) && var.type() != Type::Bool) return {};
    if (!state.can_mention(var, value))
      return {state.comparison(var, Op::Ge, value), state.comparison(var, Op::Le, value)};
    state.lets.remember(var, value);
    return {var.type() == Type::Bool ? state.context.binary(Op::Eq, var, value) : state.comparison(var, Op::Eq, value)};
  }));
}

void Analyzer::bind(Expr var, Expr begin, Expr end) {
  State& state = *state_;
  state.accept_variable(var);
  for (const Expr part : {var, begin, end}) {
    state.accept(part);
    if (!is_integer(part.type())) throw Error("a loop's variable and bounds must be integers");
  }
  state.lets.forget(var);
  state.facts.bind(var, state.ask(begin.has_extern() ? begin : end, [&] {
    return std::vector{state.comparison(var, Op::Ge, begin), state.comparison(var, Op::Lt, end)};
  }));
}

Analyzer::Assumption Analyzer::assume(Expr predicate) {
  state_->accept_predicate(predicate);
  return {state_, state_->facts.assume(predicate)};
}

Expr Analyzer::simplify(Expr expr) {
  State& state = *state_;
  state.accept(expr);
  return state.ask(expr, [&] {
    // The engine leaves a lone variable as it is, but a pass expects the constant that it was bound to.
    if (expr.op() == Op::Var && holds_all_of(Type::Int64, expr.type())) {
      const Expr number = state.wide(state.lets.put_in(expr));
      const egraph::Range range = state.engine.range_of(number, state.scope.facts_about(number));
      const bool is_constant = range.is_point() && range.within(egraph::Range::of_type(expr.type()));
      return is_constant ? state.context.integer(expr.type(), static_cast<std::int64_t>(range.lo)) : expr;
    }
    const Expr result = state.simplified(expr);
    if (!state.options.portable) return result;
    const std::vector input = {expr, state.lets.put_in(expr)};
    return egraph::PortableWriter(state.context, state.engine, state.scope, input).write(result);
  });
}

bool Analyzer::can_prove(Expr predicate) {
  State& state = *state_;
  state.accept_predicate(predicate);
  return state.ask(predicate, [&] {
    if (state.proves(predicate)) return true;
    const Expr truth = state.simplified(converted(state.context, predicate, Type::Bool));
    return truth.op() == Op::Literal && truth.value().bits != 0;
  });
}

IntegerBounds Analyzer::bounds(Expr expr) {
  State& state = *state_;
  state.accept(expr);
  if (!is_integer(expr.type()) && expr.type() != Type::Bool) return {};
  return state.ask(expr, [&]() -> IntegerBounds {
    const Expr simple = state.simplified(expr);
    if (expr.type() != Type::UInt64) {
      // Either form may show what the other hides.
      const IntegerBounds first = state.bounds_of(simple);
      const IntegerBounds second = simple == expr ? first : state.bounds_of(expr);
      return {std::max(first.min, second.min), std::min(first.max, second.max)};
    }
    // What is not negative as an int64 is the same number in both types.
    const IntegerBounds as_signed = state.bounds_of(state.context.cast(Type::Int64, simple));
    return as_signed.min >= 0 ? as_signed : IntegerBounds{0, {}};
  });
}

}  // namespace tc
