#include <tc/egraph/analyzer.h>

#include <algorithm>
#include <limits>

#include <tc/egraph/queries/alignment.h>
#include <tc/egraph/queries/decision.h>
#include <tc/egraph/queries/index_maps.h>
#include <tc/egraph/queries/regions.h>
#include <tc/egraph/queries/symbolic_bounds.h>
#include <tc/egraph/scope/expr_simplifier.h>
#include <tc/egraph/scope/fact_stack.h>
#include <tc/egraph/scope/let_values.h>
#include <tc/egraph/scope/portable_writer.h>
#include <tc/egraph/scope/scoped_walk.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/check.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {

using egraph::widened;

namespace {

/// For the expressions that a query makes up. They are read over the mathematical integers, and a scheduler that gets
/// one must be able to take it apart.
Options for_queries(Options options) {
  options.assumptions.clear();
  options.overflow = Overflow::Ignore;
  if (!options.operators) {
    options.operators = {
        {Op::Cast, Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Mod, Op::FloorDiv, Op::FloorMod, Op::Min, Op::Max}};
  }
  return options;
}

bool is_whole(Expr e) { return is_integer(e.type()) || e.type() == Type::Bool; }

}  // namespace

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

  void accept_variables(Operands variables) {
    for (const Expr var : variables) {
      accept(var);
      if (var.op() != Op::Var || !is_integer(var.type())) throw Error("an integer variable is needed");
      if (std::ranges::count(variables, var.text(), &Expr::text) > 1) throw Error("a variable is listed twice");
    }
  }

  /// `subject` is what the question is about.
  template <class Question>
  auto ask(Expr subject, Question question) {
    return ask(subject, options, question);
  }

  template <class Question>
  auto ask(Expr subject, const Options& chosen, Question question) {
    std::invoke_result_t<Question> answer{};
    with_stack_for(depth + egraph::LetValues::kDeepest, [&] {
      facts.update();
      // The call may change a cell before the expression reads it.
      if (subject.has_extern()) facts.suspend_loads();
      engine.start(context, chosen, target(), level_of);
      answer = question();
    });
    return answer;
  }

  Target target() const { return options.target.value_or(Target::Generic); }

  egraph::Reasoner reasoner_for(Expr e) { return {context, engine, scope.facts_about(e)}; }

  egraph::Varying varying_with(Operands variables) const {
    return egraph::Varying(
        [this, variables](Expr leaf) { return leaf.op() == Op::Var && sources.follows(leaf, variables); });
  }

  /// `e` with the values of the lets that change with `variables`, unless they are among those.
  Expr with_lets_opened(Expr e, Operands variables) {
    egraph::Varying varying = varying_with(variables);
    std::unordered_map<Expr, Expr> values;
    for (const Expr leaf : varying.leaves(e)) {
      if (leaf.op() != Op::Var || std::ranges::count(variables, leaf) > 0) continue;
      values[leaf] = lets.put_in(leaf);
      // A value has the lets below it put in, and so no longer shows a chosen one.
      if (std::ranges::any_of(variables, [&](Expr var) { return lets.put_in(var) != var; })) return e;
    }
    return substitute(context, e, values);
  }

  template <class Question>
  auto ask_about_map(Operands indices, Operands variables, Question question) {
    accept_variables(variables);
    std::vector<Expr> parts(variables.begin(), variables.end());
    for (const Expr index : indices) {
      accept(index);
      if (!is_integer(index.type())) throw Error("an index must be an integer");
      parts.push_back(index);
    }
    const Expr subject = context.load("", Type::Int32, parts);
    return ask(subject, query_options, [&] {
      std::vector<Expr> plain;
      for (const Expr index : indices) plain.push_back(with_lets_opened(index, variables));
      egraph::Reasoner reasoner = reasoner_for(subject);
      egraph::Varying varying = varying_with(variables);
      return question(egraph::IndexMap{reasoner, scope, varying, plain, variables});
    });
  }

  egraph::Digits digits(Expr e, const IntegerBounds& bounds) {
    if (!is_whole(e) || has_events(e)) return {};
    return ask(e, [&] { return egraph::digits_of(reasoner_for(e), std::vector{e, simplified(e)}, bounds); });
  }

  /// `tracer` may be null.
  Expr result_for(Expr e, egraph::Tracer* tracer) {
    // The engine leaves a lone variable as it is, but a pass expects the constant that it was bound to.
    if (e.op() == Op::Var && holds_all_of(Type::Int64, e.type())) {
      const Expr number = widened(lets.put_in(e));
      const egraph::Range range = engine.range_of(number, scope.facts_about(number));
      const bool is_constant = range.is_point() && range.within(egraph::Range::of_type(e.type()));
      return is_constant ? context.integer(e.type(), static_cast<std::int64_t>(range.lo)) : e;
    }
    const Expr result = simplified(e, tracer);
    if (!options.portable) return result;
    const std::vector input = {e, lets.put_in(e)};
    return egraph::PortableWriter(context, engine, scope, input).write(result);
  }

  bool can_prove(Expr predicate) {
    if (proves(predicate)) return true;
    const Expr truth = simplified(converted(context, predicate, Type::Bool));
    return truth.op() == Op::Literal && truth.value().bits != 0;
  }

  Expr simplified(Expr e, egraph::Tracer* tracer = nullptr) {
    egraph::ExprSimplifier simplifier(context, engine, scope, tracer);
    const Expr plain = simplifier.simplify(e, egraph::Width::Same);
    const Expr opened = lets.put_in(plain);
    if (opened == plain) return plain;
    const std::size_t explained = tracer != nullptr ? tracer->mark() : 0;
    const Expr other = simplifier.simplify(opened, egraph::Width::Same);
    if (other.op() == Op::Literal || engine.cost(other).improves_on(engine.cost(plain))) return other;
    if (tracer != nullptr) tracer->take_back(explained);
    return plain;
  }

  /// A binding outlasts stores that nobody reports, so it may say nothing about memory. And a part that mentions the
  /// name means the variable that the binding hides.
  bool can_mention(Expr var, Expr e) { return !e.has_load() && !has_events(e) && !scope.mentions(e, var.text()); }

  /// That `var op limit`, or as much of it as can be said without mentioning `limit`.
  Expr comparison(Expr var, Op op, Expr limit) {
    const bool are_numbers = holds_all_of(Type::Int64, var.type()) && holds_all_of(Type::Int64, limit.type());
    if (can_mention(var, limit))
      return are_numbers ? context.binary(op, widened(var), widened(limit)) : context.binary(op, var, limit);
    if (!are_numbers) return context.boolean(true);
    const IntegerBounds known = bounds_of(limit);
    return context.binary(op, widened(var),
                          context.integer(Type::Int64, (op == Op::Ge ? known.min : known.max).value_or(0)));
  }

  bool proves(Expr claim) { return !has_events(claim) && engine.proves(claim, scope.facts_about(claim)); }

  /// `e` is an integer or a bool, and no uint64.
  IntegerBounds bounds_of(Expr e) {
    egraph::Range range = e.type() == Type::Bool ? egraph::Range::between(0, 1) : egraph::Range::of_type(e.type());
    if (!has_events(e)) {
      e = converted(context, e, Type::Int64);
      const egraph::Reasoner reasoner = reasoner_for(e);
      const egraph::Range narrower = intersect(range, reasoner.range(e));
      if (!narrower.is_empty()) range = narrower;
      range.lo = reasoner.tightened(e, Op::Ge, range.lo, range.hi);
      range.hi = reasoner.tightened(e, Op::Le, range.hi, range.lo);
    }
    return {static_cast<std::int64_t>(range.lo), static_cast<std::int64_t>(range.hi)};
  }

  Context& context;
  RuleSet rules;
  Options options;
  Options query_options = for_queries(options);
  /// Of the deepest expression so far, which any later question may meet as a fact.
  std::size_t depth = 0;
  Statistics statistics;
  egraph::Scope scope;
  egraph::FactStack facts{scope};
  egraph::LetValues lets{context};
  egraph::LetSources sources;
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
    state.sources.bind(var, value);
    // A float need not even equal itself.
    if (!is_whole(var)) return {};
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
  state.sources.bind(var, {});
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
  return state.ask(expr, [&] { return state.result_for(expr, nullptr); });
}

bool Analyzer::can_prove(Expr predicate) {
  State& state = *state_;
  state.accept_predicate(predicate);
  return state.ask(predicate, [&] { return state.can_prove(predicate); });
}

IntegerBounds Analyzer::bounds(Expr expr) {
  State& state = *state_;
  state.accept(expr);
  if (!is_whole(expr)) return {};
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

SymbolicBounds Analyzer::bounds_over(Expr expr, Operands variables) {
  State& state = *state_;
  state.accept(expr);
  state.accept_variables(variables);
  return state.ask(expr, state.query_options, [&] {
    egraph::Reasoner reasoner = state.reasoner_for(expr);
    egraph::Varying varying = state.varying_with(variables);
    return egraph::bounds_over(reasoner, state.scope, varying, expr);
  });
}

Region Analyzer::region(Expr access, Operands variables) {
  state_->accept(access);
  if (access.op() != Op::Load) throw Error("an access must be a load");
  Region box;
  for (const Expr index : access.operands()) box.push_back(bounds_over(index, variables));
  return box;
}

BufferRegions Analyzer::regions(const Stmt& nest) {
  State& state = *state_;
  BufferRegions found;
  Program program{{nest}, {}};
  check(state.context, program);
  with_stack_for(state.depth + nesting_depth(program.stmts), [&] {
    state.facts.update();
    // The walk would forget them for good at a store.
    state.facts.suspend_loads();
    state.engine.start(state.context, state.query_options, state.target(), state.level_of);
    found = egraph::regions_of(
        {state.context, state.engine, state.scope, state.query_options, state.statistics, nullptr}, std::move(program));
  });
  return found;
}

Alignment Analyzer::alignment(Expr expr) { return state_->digits(expr, bounds(expr)).alignment; }
KnownBits Analyzer::known_bits(Expr expr) { return state_->digits(expr, bounds(expr)).bits; }

Expr Analyzer::stride(Expr expr, Expr var) {
  return state_->ask_about_map({&expr, 1}, {&var, 1}, [&](const egraph::IndexMap& map) {
    return egraph::stride_in(map.reasoner, map.varying, map.indices[0], var);
  });
}

bool Analyzer::is_one_to_one(Operands indices, Operands variables) {
  return state_->ask_about_map(indices, variables, egraph::is_one_to_one);
}

std::optional<std::vector<Expr>> Analyzer::inverse(Operands indices, Operands variables, Operands outputs) {
  state_->accept_variables(outputs);
  if (outputs.size() != indices.size()) throw Error("each index needs one output");
  return state_->ask_about_map(indices, variables, [&](const egraph::IndexMap& map) {
    for (const Expr output : outputs) {
      const auto uses_it = [&](Expr e) { return mentions_any(e, {output.text()}); };
      if (std::ranges::any_of(map.indices, uses_it) || std::ranges::any_of(variables, uses_it))
        throw Error("an output must be a new variable");
    }
    return egraph::inverse_of(map, outputs);
  });
}

Decision Analyzer::decide(Expr predicate) {
  State& state = *state_;
  state.accept_predicate(predicate);
  const Expr claim = converted(state.context, predicate, Type::Bool);
  const auto can_prove = [&](Expr e) { return state.can_prove(e); };
  return state.ask(claim, [&]() -> Decision {
    if (!has_events(claim))
      return egraph::decide({state.context, state.engine, state.facts.all_about(claim)}, claim, can_prove);
    if (can_prove(claim)) return {Truth::Always, {}};
    return {can_prove(state.context.unary(Op::Not, claim)) ? Truth::Never : Truth::Unknown, {}};
  });
}

Explanation Analyzer::explain(Expr expr) {
  State& state = *state_;
  state.accept(expr);
  Trace trace;
  trace.wanted.explanations = true;
  Options traced = state.options;
  traced.trace = &trace;
  Explanation whole;
  whole.result = state.ask(expr, [&] {
    egraph::Tracer tracer(state.rules, state.context, traced, state.target(), state.level_of);
    return state.result_for(expr, &tracer);
  });
  for (const Trace::Explanation& part : trace.explanations) {
    whole.steps.insert(whole.steps.end(), part.steps.begin(), part.steps.end());
    std::ranges::copy_if(part.facts, std::back_inserter(whole.facts),
                         [&](const std::string& fact) { return std::ranges::count(whole.facts, fact) == 0; });
  }
  return whole;
}

}  // namespace tc
