#include <tc/egraph/trace/tracer.h>

#include <algorithm>

#include <tc/egraph/match/compiler.h>
#include <tc/egraph/trace/replay.h>
#include <tc/egraph/trace/work_counter.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/text/printer.h>

namespace tc::egraph {

Tracer::Tracer(const RuleSet& rules, Context& context, const Options& options, Target target, const LevelOf& level_of)
    : trace_(*options.trace), context_(context), replayer_(rules, replayed_) {
  replayer_.start(context, options, target, level_of);
  // So that no rule is charged for compiling the others.
  if (trace_.wanted.work) rules.index().prepare_all();
  if (trace_.wanted.attempts_of.empty()) return;
  for (const Rewrite& rewrite : rules.rewrites()) {
    if (rewrite.name != trace_.wanted.attempts_of) continue;
    if (std::optional<MatchProgram> program = compile(watched_context_, rewrite, Guards::Last)) {
      program->sees_replaced_nodes = true;
      watched_.push_back(std::move(*program));
    }
  }
}

bool Tracer::run_pass(std::string_view name, bool shows_rules, const Program& program,
                      const std::function<bool()>& work) {
  // What is left of a file around its functions has nothing to show.
  if (exprs_in(program.stmts).empty()) return work();
  const bool is_explained = trace_.wanted.explanations && !shows_rules;
  Trace::PassRun run{.pass = std::string(name), .before = is_explained ? to_string(program) : ""};
  run.has_changed = work();
  run.explanations_so_far = trace_.explanations.size();
  run.is_explained = is_explained && run.has_changed;
  if (run.is_explained || trace_.wanted.dumps_after.contains(run.pass)) run.after = to_string(program);
  return trace_.passes.emplace_back(std::move(run)).has_changed;
}

void Tracer::remark(Location loop, std::string text) {
  Trace::Remark made{loop, std::move(text)};
  // The pieces of a split loop mostly get the same remark.
  if (trace_.wanted.explanations && std::ranges::count(trace_.remarks, made) == 0)
    trace_.remarks.push_back(std::move(made));
}

Expr Tracer::rewrite(Engine& engine, Expr e, std::span<const Fact> facts, Width width) {
  const int z3_calls = engine.ladder().z3_calls_left();
  replayer_.enter(engine.stage());
  WorkCounter counter(trace_);
  const Expr output = engine.rewrite(e, facts, width, trace_.wanted.work ? &counter : nullptr);
  const Replay replay{replayer_, context_, e, output, {facts.begin(), facts.end()}, width, z3_calls};

  Trace::Explanation explanation;
  if (output != e && (trace_.wanted.explanations || !watched_.empty())) explanation = explain(replay);
  explanation.location = location_;
  if (output != e && trace_.wanted.explanations) trace_.explanations.push_back(explanation);
  const bool only_confirms = output == e && std::exchange(last_output_, {}) == e;
  if (output != e) last_output_ = output;
  if (only_confirms || (!trace_.wanted.graphs && watched_.empty())) return output;

  replay.run(nullptr);
  if (replayer_.graph().is_dead()) return output;
  if (trace_.wanted.graphs) trace_.graphs.emplace_back(snapshot(replay)).location = location_;
  const auto is_watched = [this](const Trace::Step& step) { return step.rule == trace_.wanted.attempts_of; };
  for (Trace::Attempt& attempt : find_attempts(replay, watched_, std::ranges::any_of(explanation.steps, is_watched))) {
    attempt.location = location_;
    // A guarded operand goes through the engine once more under its guard.
    const auto is_same = [&](const Trace::Attempt& other) {
      return other.location.line == location_.line && other.matched == attempt.matched &&
             other.bindings == attempt.bindings;
    };
    const auto earlier = std::ranges::find_if(trace_.attempts, is_same);
    if (earlier == trace_.attempts.end()) {
      trace_.attempts.push_back(std::move(attempt));
    } else if (attempt.outcome == Trace::Attempt::Outcome::Used) {
      *earlier = std::move(attempt);
    }
  }
  return output;
}

}  // namespace tc::egraph
