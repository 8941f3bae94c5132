#pragma once

#include <span>
#include <vector>

#include <tc/egraph/extract/extractor.h>
#include <tc/egraph/saturate/runner.h>
#include <tc/egraph/scope/scope.h>

namespace tc::egraph {

/// One trip through the e-graph: load an expression under facts, saturate, extract.
class Engine {
 public:
  Engine(const RuleSet& rules, Statistics& statistics)
      : statistics_(statistics), runner_(graph_, ladder_, rules, statistics) {}

  /// Starts an optimization. The arguments must outlive it.
  void start(Context& context, const Options& options, Target target, const LevelOf& level_of);

  /// Lasts until the next start, which enters Stage::Expression.
  void enter(Stage stage) { runner_.enter(stage); }
  Stage stage() const { return runner_.stage(); }

  /// `e` is pure and scalar. The result is `e` or cheaper.
  Expr rewrite(Expr e, std::span<const Fact> facts, Width width, Observer* observer = nullptr);

  /// Whether the bounds procedure shows that `predicate`, which is pure, holds in the total meaning.
  bool proves(Expr predicate, std::span<const Fact> facts);

  /// What the analyses show of `e`, a pure int32 or int64.
  Range range_of(Expr e, std::span<const Fact> facts);

  /// Whether `e`, which is pure, is defined wherever the facts have been evaluated and hold.
  bool is_safe(Expr e, std::span<const Fact> facts);

  /// A running count of the nodes built, and of what callers charge as their like.
  std::int64_t work() const { return work_; }
  void charge(std::int64_t work) { work_ += work; }

  const Options& options() const { return *options_; }

  Cost cost(Expr e) { return model_.cost(e); }

  // The parts, as the last trip left them, for tracing.
  EGraph& graph() { return graph_; }
  Ladder& ladder() { return ladder_; }
  const Loader& loader() const { return loader_; }
  const CostModel& model() const { return model_; }
  const Extractor& extractor() const { return extractor_; }

 private:
  /// Starts a graph. Returns false if the facts contradict each other.
  bool load_facts(std::span<const Fact> facts);
  void assume_divisors_nonzero(Expr e);

  Statistics& statistics_;
  EGraph graph_;
  Loader loader_{graph_};
  GraphFacts graph_facts_{graph_};
  Ladder ladder_{graph_, loader_, graph_facts_, statistics_};
  Runner runner_;
  CostModel model_;
  Extractor extractor_{graph_, loader_, ladder_, model_};
  std::vector<Expr> evaluated_;
  IdMap<bool> seen_;
  std::int64_t work_ = 0;
  Context* context_ = nullptr;
  const Options* options_ = nullptr;
  const LevelOf* level_of_ = nullptr;
};

}  // namespace tc::egraph
