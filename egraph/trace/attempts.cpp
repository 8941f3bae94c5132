#include <tc/egraph/trace/replay.h>

#include <algorithm>

#include <tc/ir/text/printer.h>

namespace tc::egraph {
namespace {

using Outcome = Trace::Attempt::Outcome;

/// Of `lanes`, the one where the spelled variables are nearest to 0.
std::optional<std::size_t> smallest_point(Samples& samples, const TermWriter& writer, std::uint32_t lanes) {
  std::array<Wide, kLaneCount> sizes{};
  for (const auto& [leaf, id] : writer.leaves()) {
    for (std::size_t i = 0; i < kLaneCount; ++i) sizes[i] += magnitude(samples.of(id)[i]);
  }
  std::optional<std::size_t> best;
  for (std::size_t i = 0; i < kLaneCount; ++i) {
    if ((lanes >> i & 1) != 0 && (!best || sizes[i] < sizes[*best])) best = i;
  }
  return best;
}

class AttemptRecorder : public Observer {
 public:
  AttemptRecorder(const Replay& replay, bool is_used)
      : replay_(replay), graph_(replay.engine.graph()), written_(written_classes(replay)), is_used_(is_used) {}

  /// `x * 8` matches any sum with x = 0, which is no match to a reader.
  bool on_match(Instance& instance, NodeId node) override {
    const MatchProgram& program = instance.program();
    if (!program.root.is_sum() || program.leftover == 0) return true;
    return instance.value_in(program.leftover) != graph_.node(node).operands;
  }

  void on_failed_condition(Instance& instance, NodeId node) override {
    Trace::Attempt attempt = start(instance, node);
    TermWriter writer = replay_.writer();
    attempt.condition = describe(spell_template(replay_, writer, instance, instance.failed_conjunct()));
    Samples& samples = replay_.engine.ladder().samples();
    Lanes truth;
    instance.sample(instance.failed_conjunct(), truth);
    const std::optional<std::size_t> lane = smallest_point(samples, writer, samples.different_lanes(truth, 1));
    attempt.outcome = lane ? Outcome::ConditionFalse : Outcome::ConditionOpen;
    for (const auto& [leaf, id] : writer.leaves()) {
      if (!lane) break;
      const Type type = is_known(leaf.type()) && !is_index(leaf.type()) ? leaf.type() : Type::Int32;
      attempt.counterexample.push_back(describe(leaf) + " = " + to_string(Value::integer(type, samples.of(id)[*lane])));
    }
    std::ranges::sort(attempt.counterexample);
    attempt.counterexample.erase(std::ranges::unique(attempt.counterexample).begin(), attempt.counterexample.end());
    add(std::move(attempt));
  }

  bool on_result(Instance& instance, NodeId node, ClassId result) override {
    Trace::Attempt attempt = start(instance, node);
    TermWriter writer = replay_.writer();
    const Expr made = spell_result(writer, instance);
    const auto written = written_.find(graph_.find(node));
    const Expr winner = written != written_.end() ? written->second : replay_.output;
    attempt.result = describe(made);
    attempt.result_cost = replay_.engine.cost(made).plain;
    attempt.winner = describe(winner);
    attempt.winner_cost = replay_.engine.cost(winner).plain;
    if (graph_.find(result) != graph_.find(node)) {
      attempt.outcome = Outcome::NotTried;
      if (graph_.is_constant(node) || graph_.is_constant(replay_.engine.loader().class_of(replay_.input)))
        attempt.obstacle = Trace::Attempt::Obstacle::Constant;
    } else if (is_used_ || (attempt.result == attempt.winner && replay_.output != replay_.input)) {
      attempt.outcome = is_used_ ? Outcome::Used : Outcome::Redundant;
    } else {
      const bool is_cheaper = written != written_.end() && attempt.result_cost < attempt.winner_cost;
      attempt.outcome = is_cheaper ? Outcome::Unsafe : Outcome::LostOnCost;
    }
    add(std::move(attempt));
    return false;
  }

  std::vector<Trace::Attempt> attempts() && { return std::move(attempts_); }

 private:
  Trace::Attempt start(Instance& instance, NodeId node) {
    TermWriter writer = replay_.writer();
    Trace::Attempt attempt{.matched = describe(writer.of_node(graph_.node(node)))};
    for (const auto& [variable, source] : instance.program().variables) {
      attempt.bindings.push_back(std::string(variable.text()) + " = " +
                                 describe(writer.of_form(instance.binding(source))));
    }
    return attempt;
  }

  Expr spell_result(TermWriter& writer, Instance& instance) {
    const MatchProgram& program = instance.program();
    Expr made = spell_template(replay_, writer, instance, program.result);
    const Form leftover = program.leftover == 0 ? Form() : instance.value_in(program.leftover);
    if (leftover.is_zero()) return made;
    if (program.root.is_sum()) return replay_.context.binary(Op::Add, made, writer.of_form(leftover));
    for (const Term& operand : leftover)
      made = replay_.context.binary(program.root.op, made, writer.of_class(operand.id));
    return made;
  }

  void add(Trace::Attempt attempt) {
    const auto is_same = [&](const Trace::Attempt& other) {
      // One term often matches in several ways that come to the same.
      return other.matched == attempt.matched && other.outcome == attempt.outcome &&
             other.condition == attempt.condition && other.result_cost == attempt.result_cost;
    };
    if (std::ranges::none_of(attempts_, is_same)) attempts_.push_back(std::move(attempt));
  }

  const Replay& replay_;
  const EGraph& graph_;
  boost::unordered_flat_map<ClassId, Expr> written_;
  bool is_used_;
  std::vector<Trace::Attempt> attempts_;
};

}  // namespace

std::vector<Trace::Attempt> find_attempts(const Replay& replay, std::span<const MatchProgram> programs, bool is_used) {
  constexpr std::int64_t kMostSteps = 1'000'000;
  EGraph& graph = replay.engine.graph();
  std::vector<NodeId> nodes;
  for (const ClassId id : classes_under_root(replay)) {
    for (NodeId at = graph[id].first; at != kNone; at = graph.node(at).next) {
      if (graph.node(at).operands.size > 0) nodes.push_back(at);
    }
  }
  std::ranges::sort(nodes);

  Statistics unused;
  AttemptRecorder recorder(replay, is_used);
  Matcher matcher(graph, replay.engine.ladder(), unused);
  matcher.start(kMostSteps, &recorder);
  for (const NodeId id : nodes) {
    replay.engine.ladder().renew_budget();
    for (const MatchProgram& program : programs) matcher.match(program, id);
  }
  return std::move(recorder).attempts();
}

}  // namespace tc::egraph
