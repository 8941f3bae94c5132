#include <tc/egraph/trace/replay.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/definition.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

// Explains a rewrite by delta debugging, since the graph keeps no proofs. The engine is deterministic, so the same trip
// can be replayed with something left out. First facts are dropped, in runs that halve down to single ones, as long as
// the output stays the same. Then one replay records every step that merges classes, and the steps are dropped in the
// same way, with an observer that vetoes those which are not on the list. A step is known by its rule and by its terms
// before and after, because class ids differ from one replay to the next.
//
// A list is only replaced by a shorter one that has been replayed and gave the same output, up to the order of
// operands. So what remains is enough, though it need not be the shortest explanation. Last, a step goes if it leads
// back to where earlier ones came from: it states no new equality, even if it steers the engine.
//
// For example, `floordiv(i * 8 + j, 8)` becomes `i` under the facts `i >= 0`, `j >= 0` and `j < 8`. A replay without
// `i >= 0` still gives `i`, and one without either other fact does not. The explanation has those two facts, and the
// one step that takes the multiples of 8 out of the division.
namespace tc::egraph {
namespace {

/// Replays stop when they have built this many nodes. The explanation is then right, but may have steps to spare.
constexpr std::int64_t kMostReplayedNodes = 400'000;

struct Move {
  /// Null for a constant.
  const Rewrite* rule = nullptr;
  Expr before;
  Expr after;
  Expr condition;
  const char* settled_by = "";

  bool is_like(const Move& other) const { return rule == other.rule && before == other.before && after == other.after; }
};

/// Notes the steps that merge something. Given `allowed`, it vetoes all others.
class MoveRecorder : public Observer {
 public:
  MoveRecorder(const Replay& replay, const std::vector<Move>* allowed) : replay_(replay), allowed_(allowed) {}

  bool on_match(Instance& instance, NodeId node) override {
    // Forget the rungs of earlier questions, so that the step reports only what its own condition needed.
    replay_.engine.ladder().take_dearest_rung();
    if (allowed_ == nullptr) return true;
    const auto has_rule = [&](const Move& step) { return step.rule == instance.program().rewrite; };
    if (std::ranges::none_of(*allowed_, has_rule)) return false;
    const Expr before = replay_.writer().of_node(graph().node(node));
    return std::ranges::any_of(*allowed_, [&](const Move& step) { return has_rule(step) && step.before == before; });
  }

  bool on_result(Instance& instance, NodeId node, ClassId result) override {
    if (graph().find(node) == graph().find(result)) return true;
    TermWriter writer = replay_.writer();
    Move step{instance.program().rewrite, writer.of_node(graph().node(node)), writer.of_class(result)};
    for (const TemplateId conjunct : instance.program().conditions) {
      const Expr part = spell_template(replay_, writer, instance, conjunct);
      add_condition(step, part);
    }
    add_folded_parts(step, writer, instance, instance.program().result);
    return record(step);
  }

  bool on_constant(ClassId id, ClassId constant) override {
    TermWriter writer = replay_.writer();
    return record({nullptr, writer.of_class(id), writer.of_class(constant), {}, "analyses"});
  }

  std::vector<Move> steps() && { return std::move(steps_); }

 private:
  static bool is_constant(Expr e) {
    return e.op() != Op::Var && e.op() != Op::Load && !e.is_pure_call() &&
           std::ranges::all_of(e.operands(), is_constant);
  }

  void add_condition(Move& step, Expr part) const {
    if (is_constant(part)) return;
    step.condition = step.condition ? replay_.context.binary(Op::And, step.condition, part) : part;
    step.settled_by = "analyses";
  }

  /// A part of the right side that the analyses reduce to a constant vanishes from the result. That is a condition too.
  void add_folded_parts(Move& step, TermWriter& writer, Instance& instance, TemplateId id) const {
    const Template& part = instance.program().templates[id];
    if (part.is_linear || part.arity == 0) return;
    const bool can_fold = is_index(part.expr.type()) && !part.shape.is_linear();
    if (can_fold && instance.build(id).is_constant()) {
      const Expr folded = writer.of_form(instance.build(id));
      add_condition(step, replay_.context.binary(Op::Eq, spell_template(replay_, writer, instance, id), folded));
      return;
    }
    for (std::size_t i = 0; i < part.arity; ++i) add_folded_parts(step, writer, instance, part.operands[i]);
  }

  const EGraph& graph() const { return replay_.engine.graph(); }

  bool record(Move step) {
    const Ladder::Rung rung = replay_.engine.ladder().take_dearest_rung();
    if (rung != Ladder::Rung::Analyses) step.settled_by = rung == Ladder::Rung::Z3 ? "Z3" : "bounds procedure";
    const auto is_like = [&](const Move& other) { return other.is_like(step); };
    if (allowed_ != nullptr && std::ranges::none_of(*allowed_, is_like)) return false;
    if (std::ranges::none_of(steps_, is_like)) steps_.push_back(step);
    return true;
  }

  const Replay& replay_;
  const std::vector<Move>* allowed_;
  std::vector<Move> steps_;
};

/// Removes from `items`, the last first, each run of them that `suffices` can do without. Runs halve down to one item.
template <class Item, class Suffices>
void minimize(std::vector<Item>& items, const Replay& replay, Suffices suffices) {
  const std::int64_t limit = replay.engine.work() + kMostReplayedNodes;
  for (std::size_t run = (items.size() + 1) / 2; run > 0; run /= 2) {
    for (std::size_t end = items.size(); end > 0 && replay.engine.work() < limit;) {
      const std::size_t begin = end - std::min(run, end);
      std::vector<Item> fewer = items;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(begin), fewer.begin() + static_cast<std::ptrdiff_t>(end));
      if (suffices(fewer)) items = std::move(fewer);
      end = std::min(begin, items.size());
    }
  }
}

/// A graph without facts or rules, in which only the normal form makes terms equal.
class NormalForms {
 public:
  explicit NormalForms(Context& context) {
    loader_.clear(outermost_);
    loader_.expand_calls_in(context);
    loader_.start_subject();
  }

  bool are_same(Expr a, Expr b) {
    const ClassId first = loader_.load(a);
    const ClassId second = loader_.load(b);
    return graph_.find(first) == graph_.find(second);
  }

  /// One class for all equations between integers whose sides have the same difference, or its negation. Otherwise
  /// kNone.
  ClassId equation(Context& context, Expr a, Expr b) {
    if (!is_index(a.type()) || !is_index(b.type())) return kNone;
    const ClassId id = loader_.load(context.binary(Op::Eq, a, b));
    return graph_.is_constant(id) ? kNone : id;
  }

 private:
  LevelOf outermost_ = [](Expr) { return std::uint8_t{0}; };
  EGraph graph_;
  Loader loader_{graph_};
};

/// A detour through other forms often only reorders a sum.
bool is_reordering(const Replay& replay, Expr a, Expr b) {
  if (a == b) return true;
  return replay.engine.cost(a).plain == replay.engine.cost(b).plain && NormalForms(replay.context).are_same(a, b);
}

/// Removes each step between two terms that the steps before it have shown to be equal: by a chain that leads from one
/// to the other, or as parts of a sum, like `b => a` after `a + t => b + t`.
void drop_circular(Context& context, std::vector<Move>& steps) {
  boost::unordered_flat_map<Expr, Expr> became;
  const auto latest = [&](Expr e) {
    for (auto next = became.find(e); next != became.end(); next = became.find(e)) e = next->second;
    return e;
  };
  NormalForms forms(context);
  boost::unordered_flat_set<ClassId> equations;
  std::vector<Move> kept;
  for (const Move& step : steps) {
    const Expr before = latest(step.before);
    const Expr after = latest(step.after);
    if (before == after) continue;
    became.emplace(before, after);
    // A step that brings in a call is news, even if the call's body is not.
    const bool has_call = std::ranges::any_of(parts_of(step.after), is_defined_call);
    const ClassId equation = has_call ? kNone : forms.equation(context, step.before, step.after);
    if (equation == kNone || equations.insert(equation).second) kept.push_back(step);
  }
  steps = std::move(kept);
}

boost::unordered_flat_set<std::string_view> names_in(Expr e) {
  boost::unordered_flat_set<std::string_view> names;
  for (const Expr part : parts_of(e)) {
    if (part.op() == Op::Var || part.op() == Op::Load || part.is_pure_call()) names.insert(part.text());
  }
  return names;
}

std::string describe_fact(const Replay& replay, const Fact& fact) {
  return describe(fact.truth ? fact.condition : replay.context.unary(Op::Not, fact.condition));
}

/// The facts that shared names link to `e`.
std::vector<std::string> facts_behind(const Replay& replay, Expr e) {
  auto names = names_in(e);
  std::vector<std::string> linked;
  for (std::size_t known = 0; known != names.size();) {
    known = names.size();
    linked.clear();
    for (const Fact& fact : replay.facts) {
      const auto own = names_in(fact.condition);
      if (std::none_of(own.begin(), own.end(), [&](std::string_view name) { return names.contains(name); })) continue;
      names.insert(own.begin(), own.end());
      linked.push_back(describe_fact(replay, fact));
    }
  }
  return linked;
}

Trace::Step describe_step(const Replay& replay, const Move& step) {
  Trace::Step described{.before = describe(step.before), .after = describe(step.after), .settled_by = step.settled_by};
  if (step.rule != nullptr) {
    described.rule = step.rule->name;
    described.file = step.rule->file;
    described.line = step.rule->location.line;
  }
  if (step.condition) described.condition = describe(step.condition);
  if (step.condition || step.rule == nullptr)
    described.facts = facts_behind(replay, step.condition ? step.condition : step.before);
  return described;
}

}  // namespace

Trace::Explanation explain(Replay replay) {
  minimize(replay.facts, replay, [&](const std::vector<Fact>& fewer) {
    Replay without = replay;
    without.facts = fewer;
    return without.run(nullptr) == replay.output;
  });

  MoveRecorder all(replay, nullptr);
  replay.run(&all);
  std::vector<Move> steps = std::move(all).steps();
  minimize(steps, replay, [&](std::vector<Move>& fewer) {
    MoveRecorder only(replay, &fewer);
    if (!is_reordering(replay, replay.run(&only), replay.output)) return false;
    // Keep only the steps that this replay took, which may be fewer still.
    fewer = std::move(only).steps();
    return true;
  });

  drop_circular(replay.context, steps);

  Trace::Explanation explanation{.input = describe(replay.input), .output = describe(replay.output)};
  for (const Move& step : steps) explanation.steps.push_back(describe_step(replay, step));
  for (const Fact& fact : replay.facts) explanation.facts.push_back(describe_fact(replay, fact));
  return explanation;
}

}  // namespace tc::egraph
