// Times each stage of the engine by itself, on a balanced tree of index expressions. The argument is their number.
#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <chrono>
#include <string>

#include <tc/egraph/extract/extractor.h>
#include <tc/egraph/graph/rebuild.h>
#include <tc/egraph/saturate/runner.h>
#include <tc/ir/text/parser.h>
#include <tc/rules/builtin.h>

namespace tc::egraph {
namespace {

/// `count` loads, each at a fused index that is split again. Every other one reads `i` where its neighbour reads `k`.
std::string workload(std::int64_t first, std::int64_t count) {
  if (count > 1) {
    return fmt::format("({} ^ {})", workload(first, count / 2), workload(first + (count / 2), count - (count / 2)));
  }
  // The last index keeps the simplified loads apart, or they would cancel.
  const std::int64_t radix = 8 + (first / 2);
  return fmt::format("A[({0} * {1} + j) / {1}, min(({0} * {1} + j) % {1}, n), {1}]", first % 2 == 0 ? "i" : "k", radix);
}

/// True rules that share their root operators with the workload, so that the index cannot rule them all out.
RuleSet generated_rules(int count) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    const char* const left = i % 2 == 0 ? "/" : "%";
    const char* const right = i % 2 == 0 ? "x" : "y";
    text += fmt::format("rule r{0}(x: int, y: int): (x * {1} + y) {2} {1} => {3}  if x >= 0 and 0 <= y and y < {1}\n",
                        i, 8 + (i / 2), left, right);
  }
  return compile_rules(parse_rules(Source{"generated.rules", text}));
}

/// The steps of Engine::rewrite, one at a time.
class Stages {
 public:
  Stages(std::int64_t size, RuleSet rules)
      : rules_(std::move(rules)),
        input_(read(workload(0, size))),
        facts_(read("0 <= i and i < 64 and 0 <= k and k < 64 and 0 <= j and j < 8")) {
    model_.start(Target::Generic, level_of_);
  }

  void clear() {
    graph_.clear();
    loader_.clear(level_of_);
    graph_facts_.clear();
    ladder_.start(context_, options_.effort);
    statistics_ = {};
    graph_facts_.assume({loader_.load_truth(facts_), true});
    graph_facts_.propagate();
  }

  void insert() { root_ = loader_.load(input_); }

  /// Makes each load congruent to its neighbour.
  void merge_variables() {
    graph_.merge(loader_.load(context_.var("i", Type::Int32)), loader_.load(context_.var("k", Type::Int32)),
                 Prefer::Older);
  }

  void restore() { benchmark::DoNotOptimize(rebuild(graph_)); }

  void saturate() {
    ladder_.start_graph();
    runner_.run(root_, options_);
  }

  void extract() {
    ladder_.renew_budget();
    output_ = extractor_.extract(context_, input_, Width::Same, {}, options_);
  }

  /// What the last pass did, which shows that a faster one did no less.
  void report(benchmark::State& state) {
    state.counters["nodes"] = graph_.size();
    if (statistics_.rounds > 0) {
      state.counters["applications"] = static_cast<double>(statistics_.applications);
      state.counters["at_budget"] = static_cast<double>(statistics_.stopped_at_budget);
    }
    if (output_) {
      state.counters["cost_before"] = static_cast<double>(model_.cost(input_).plain);
      state.counters["cost_after"] = static_cast<double>(model_.cost(output_).plain);
    }
  }

 private:
  Expr read(const std::string& text) { return parse_expr(context_, {"workload", text}, {{"A", {Type::Int32}}}); }

  Context context_;
  RuleSet rules_;
  Expr input_;
  Expr facts_;
  Expr output_;
  ClassId root_ = kNone;
  Options options_;
  Statistics statistics_;
  LevelOf level_of_ = [](Expr) { return std::uint8_t{0}; };
  EGraph graph_;
  Loader loader_{graph_};
  GraphFacts graph_facts_{graph_};
  Ladder ladder_{graph_, loader_, graph_facts_, statistics_};
  Runner runner_{graph_, ladder_, rules_, statistics_};
  CostModel model_;
  Extractor extractor_{graph_, loader_, ladder_, model_};
};

using Step = void (Stages::*)();

/// Each iteration starts from an empty graph, takes the steps of `before`, and times `timed` alone.
void measure(benchmark::State& state, RuleSet rules, std::initializer_list<Step> before, Step timed) {
  Stages stages(state.range(0), std::move(rules));
  while (state.KeepRunning()) {
    stages.clear();
    for (const Step step : before) (stages.*step)();
    const auto start = std::chrono::steady_clock::now();
    (stages.*timed)();
    state.SetIterationTime(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  stages.report(state);
}

void insertion(benchmark::State& state) { measure(state, {}, {}, &Stages::insert); }

void rebuilding(benchmark::State& state) {
  measure(state, {}, {&Stages::insert, &Stages::merge_variables}, &Stages::restore);
}

void matching(benchmark::State& state) { measure(state, builtin_rules(), {&Stages::insert}, &Stages::saturate); }

void matching_1000_rules(benchmark::State& state) {
  measure(state, generated_rules(1000), {&Stages::insert}, &Stages::saturate);
}

void extraction(benchmark::State& state) {
  measure(state, builtin_rules(), {&Stages::insert, &Stages::saturate}, &Stages::extract);
}

void at_two_sizes(benchmark::internal::Benchmark* stage) {
  stage->Arg(8)->Arg(512)->UseManualTime()->Unit(benchmark::kMicrosecond);
}

BENCHMARK(insertion)->Apply(at_two_sizes);
BENCHMARK(rebuilding)->Apply(at_two_sizes);
BENCHMARK(matching)->Apply(at_two_sizes);
BENCHMARK(matching_1000_rules)->Apply(at_two_sizes);
BENCHMARK(extraction)->Apply(at_two_sizes);

}  // namespace
}  // namespace tc::egraph

BENCHMARK_MAIN();
