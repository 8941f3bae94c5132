#include <tc/egraph/engine.h>

#include <tc/egraph/graph/normal_form.h>
#include <tc/ir/definition.h>

namespace tc::egraph {

void Engine::start(Context& context, const Options& options, Target target, const LevelOf& level_of) {
  context_ = &context;
  options_ = &options;
  level_of_ = &level_of;
  enter(Stage::Expression);
  ladder_.start(context, options.effort);
  loader_.expand_calls_in(context);
  loader_.hide_back_end_differences(options.portable);
  model_.start(target, level_of, options.costs.get());
  if (options.portable) model_.spell_out_floors();
}

/// The result need only be right where the input is defined, which rules out a zero under a division that always runs.
void Engine::assume_divisors_nonzero(Expr e) {
  if (e.operands().empty() || std::exchange(seen_[e.id()], true)) return;
  if (is_defined_call(e)) {
    assume_divisors_nonzero(loader_.expansion(e));
    return;
  }
  for (std::size_t i = 0; i < (is_lazy(e.op()) ? 1 : e.operands().size()); ++i) assume_divisors_nonzero(e[i]);
  if (!is_division(e.op()) || !is_integer(e.type()) || !is_integer(e[1].type()) || e[1].op() == Op::Literal) return;
  if (!graph_.is_constant(loader_.class_of(e[1]))) graph_facts_.assume({loader_.load_truth(e[1]), true});
}

bool Engine::load_facts(std::span<const Fact> facts) {
  graph_.clear();
  loader_.clear(*level_of_);
  graph_facts_.clear();
  evaluated_.clear();
  for (const Fact& fact : facts) {
    graph_facts_.assume({loader_.load_truth(fact.condition), fact.truth});
    if (fact.is_evaluated) evaluated_.push_back(fact.condition);
    if (graph_.is_dead()) return false;
  }
  graph_facts_.propagate();
  return !graph_.is_dead();
}

bool Engine::proves(Expr predicate, std::span<const Fact> facts) {
  if (!load_facts(facts)) return false;
  const ClassId claim = loader_.load_truth(predicate);
  ladder_.start_graph();
  return !graph_.is_dead() && ladder_.proves({claim, true}, Ladder::Reach::Bounds);
}

Range Engine::range_of(Expr e, std::span<const Fact> facts) {
  if (!load_facts(facts)) return {};
  const ClassId id = loader_.load(e);
  return graph_.is_dead() ? Range() : graph_[id].range;
}

bool Engine::is_safe(Expr e, std::span<const Fact> facts) {
  if (!load_facts(facts)) return false;
  loader_.load(e);
  ladder_.start_graph();
  Safety safety(graph_, loader_, ladder_);
  const Expr nothing = context_->boolean(true);
  safety.start(nothing, evaluated_, *options_);
  try {
    return !graph_.is_dead() && safety.allows_all(e, kTrue);
  } catch (const TooLarge&) {
    return false;
  }
}

Expr Engine::rewrite(Expr e, std::span<const Fact> facts, Width width, Observer* observer) {
  // Compilers often ask whether a bound equals itself. The normal form would say so too, after loading all of it.
  if (e.op() == Op::Eq && e[0] == e[1] && is_integer(e[0].type())) return context_->boolean(true);
  if (!load_facts(facts)) return e;
  loader_.start_subject();
  graph_.take_operators();
  const ClassId root = loader_.load(e);
  if (!graph_.is_constant(root)) {
    seen_.clear();
    assume_divisors_nonzero(e);
  }

  charge(graph_.size());
  ladder_.start_graph();
  if (!graph_.is_dead() && ladder_.facts_contradict()) graph_.mark_dead();
  if (graph_.is_dead()) return e;
  runner_.run(root, *options_, observer, loader_.hidden_operands());
  ++statistics_.graphs;
  statistics_.nodes += graph_.size();
  if (graph_.is_dead()) return e;
  ladder_.renew_budget();
  return extractor_.extract(*context_, e, width, evaluated_, *options_);
}

}  // namespace tc::egraph
