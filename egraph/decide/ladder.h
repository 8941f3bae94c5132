#pragma once

#include <memory>
#include <optional>

#include <tc/egraph/budget.h>
#include <tc/egraph/decide/bounds.h>
#include <tc/egraph/decide/samples.h>
#include <tc/egraph/graph/loader.h>
#include <tc/egraph/statistics.h>
#include <tc/ir/context.h>
#include <tc/ir/smt/solver.h>

namespace tc::egraph {

/// Settles conditions by ever dearer means: the analyses, sample points, the bounds procedure, Z3. Unknown means no.
class Ladder {
 public:
  /// A question that decides the whole expression is worth more work than a side condition is.
  enum class Reach : std::uint8_t { Bounds, BoundsAtRoot, Z3, Z3AtRoot };
  enum class Rung : std::uint8_t { Analyses, Bounds, Z3 };

  Ladder(EGraph& graph, const Loader& loader, const GraphFacts& graph_facts, Statistics& statistics)
      : graph_(graph), loader_(loader), graph_facts_(graph_facts), statistics_(statistics) {}

  /// Starts an optimization, with a new Z3 if it comes to need one.
  void start(Context& context, Effort effort);

  /// Starts a graph, once its input is loaded. Answers are cached until the next.
  void start_graph();

  /// Gives the bounds procedure its whole allowance again, for extraction.
  void renew_budget() { steps_left_ = budget_.bounds_steps.for_input(graph_.size()); }

  bool proves(Claim claim, Reach reach);

  /// The one value that an int or bool class can have, if that can be shown.
  std::optional<std::int64_t> only_value(ClassId id, Reach reach);

  /// The two cheapest rungs, for `value op 0`. They need no node.
  std::optional<bool> decide_cheaply(Op op, const Form& value);

  /// Whether a sample point makes these lanes false.
  bool refutes(const Lanes& truth);

  bool proves_fit(const Fit& goal, std::span<const Fit> known);
  bool facts_contradict();

  Samples& samples() { return samples_; }

  /// The highest rung that a proof has needed since the last call.
  Rung take_dearest_rung() { return std::exchange(dearest_rung_, Rung::Analyses); }

  int z3_calls_left() const { return z3_calls_left_; }
  void set_z3_calls_left(int calls) { z3_calls_left_ = calls; }

 private:
  enum class Answer : std::uint8_t { None, ProvedByBounds, ProvedByZ3, Refuted, OpenForZ3, OpenForZ3AtRoot, Open };

  Answer climb(Claim claim, Reach reach);
  Answer prospect_for_z3(Claim claim, Outcome outcome);
  Answer climb_to_z3(Claim claim);

  template <class Question>
  Outcome within_budget(Question question);

  EGraph& graph_;
  const Loader& loader_;
  const GraphFacts& graph_facts_;
  Statistics& statistics_;
  Samples samples_{graph_, graph_facts_};
  /// For a last look before Z3.
  Samples more_samples_{graph_, graph_facts_};
  Bounds bounds_{graph_, graph_facts_};
  /// By head and truth, so that a class is asked about again once it has a simpler head.
  IdMap<Answer> answers_;
  Context* context_ = nullptr;
  std::unique_ptr<Solver> solver_;
  Effort effort_ = Effort::Default;
  Budget budget_ = Budget::of(effort_);
  std::int64_t steps_left_ = 0;
  int z3_calls_left_ = 0;
  Rung dearest_rung_ = Rung::Analyses;
};

}  // namespace tc::egraph
