#include <tc/egraph/trace/tracer.h>

#include <algorithm>

#include <tc/egraph/trace/replay.h>
#include <tc/egraph/trace/rule_watcher.h>
#include <tc/egraph/trace/work_counter.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/text/printer.h>

namespace tc::egraph {

Tracer::Tracer(const RuleSet& rules, Context& context, const Options& options, Target target, const LevelOf& level_of)
    : trace_(*options.trace), context_(context), replayer_(rules, replayed_), focus_(trace_.wanted.line) {
  replayer_.start(context, options, target, level_of);
  // So that no rule is charged for compiling the others.
  if (trace_.wanted.work) rules.index().prepare_all();
  if (!trace_.wanted.attempts_of.empty()) watcher_ = std::make_unique<RuleWatcher>(rules, trace_);
}

Tracer::~Tracer() = default;

bool Tracer::run_pass(std::string_view name, bool shows_rules, const Program& program,
                      const std::function<bool()>& work) {
  // What is left of a file around its functions has nothing to show.
  if (exprs_in(program.stmts).empty()) return work();
  const bool is_explained = trace_.wanted.explanations && !shows_rules;
  const Program before = is_explained || focus_.is_narrow() ? program : Program();
  Trace::PassRun run{.pass = std::string(name), .has_changed = work()};
  run.explanations_so_far = trace_.explanations.size();
  if (run.has_changed && focus_.is_narrow()) focus_.follow(before, program);
  run.is_explained = is_explained && run.has_changed;
  if (run.is_explained) {
    run.before = focus_.is_narrow() ? focus_.excerpt(before, before) : to_string(before);
    run.after = focus_.is_narrow() ? focus_.excerpt(program, before) : to_string(program);
  }
  if (trace_.wanted.dumps_after.contains(run.pass)) run.dump = to_string(program);
  return trace_.passes.emplace_back(std::move(run)).has_changed;
}

void Tracer::remark(Location loop, std::string text) {
  Trace::Remark made{loop, std::move(text)};
  // The pieces of a split loop mostly get the same remark.
  if (trace_.wanted.explanations && focus_.has(loop) && std::ranges::count(trace_.remarks, made) == 0)
    trace_.remarks.push_back(std::move(made));
}

Expr Tracer::rewrite(Engine& engine, Expr e, std::span<const Fact> facts, Width width) {
  const int z3_calls = engine.ladder().z3_calls_left();
  replayer_.enter(engine.stage());
  WorkCounter counter(trace_);
  const Expr output = engine.rewrite(e, facts, width, trace_.wanted.work ? &counter : nullptr);
  if (!focus_.has(location_)) return output;
  const Replay replay{replayer_, context_, e, output, {facts.begin(), facts.end()}, width, z3_calls};

  Trace::Explanation explanation;
  if (output != e && (trace_.wanted.explanations || watcher_)) explanation = explain(replay);
  explanation.location = location_;
  if (output != e && trace_.wanted.explanations) trace_.explanations.push_back(explanation);
  const bool only_confirms = output == e && std::exchange(last_output_, {}) == e;
  if (output != e) last_output_ = output;
  if (only_confirms || (!trace_.wanted.graphs && !watcher_)) return output;

  const std::int64_t stops_before = replayed_.stopped_at_budget;
  replay.run(nullptr);
  if (replayer_.graph().is_dead()) return output;
  if (trace_.wanted.graphs) {
    Trace::Graph graph = snapshot(replay);
    graph.location = location_;
    const auto is_same = [&](const Trace::Graph& other) {
      return other.location.line == location_.line && other.input == graph.input && other.nodes == graph.nodes;
    };
    if (std::ranges::none_of(trace_.graphs, is_same)) trace_.graphs.push_back(std::move(graph));
  }
  if (watcher_) watcher_->record(replay, explanation, replayed_.stopped_at_budget != stops_before);
  return output;
}

}  // namespace tc::egraph
