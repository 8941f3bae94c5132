#include <tc/egraph/trace/rule_watcher.h>

#include <algorithm>

#include <tc/egraph/match/compiler.h>
#include <tc/egraph/match/spellings.h>

namespace tc::egraph {
namespace {

using Obstacle = Trace::Attempt::Obstacle;

bool is_before_lowering(const Trace::Attempt& attempt) { return attempt.obstacle == Obstacle::NotLowered; }

}  // namespace

RuleWatcher::RuleWatcher(const RuleSet& rules, Trace& trace) : trace_(trace) {
  for (const Rewrite& rewrite : rules.rewrites()) {
    if (rewrite.name != trace.wanted.attempts_of) continue;
    for (const Expr pattern : spellings_of(context_, rewrite.left)) sides_.push_back({&rewrite, pattern});
    for (MatchProgram& program : compile(context_, rewrite, Guards::Last))
      programs_.emplace_back(std::move(program)).sees_replaced_nodes = true;
  }
}

void RuleWatcher::record(const Replay& replay, const Trace::Explanation& explanation, bool is_out_of_budget) {
  if (sides_.empty()) return;
  const bool lowers = sides_.front().rewrite->strategy == Strategy::Lowering;
  const bool has_turn = lowers == (replay.engine.stage() == Stage::Lowering);
  if (!has_turn && !lowers) return;

  if (trace_.attempts.empty()) {
    std::optional<Trace::Miss> miss = nearest_miss(replay, sides_);
    if (miss && (!trace_.nearest_miss || miss->distance < trace_.nearest_miss->distance)) {
      miss->location = explanation.location;
      trace_.nearest_miss = std::move(miss);
    }
  }
  const bool is_used = std::ranges::count(explanation.steps, trace_.wanted.attempts_of, &Trace::Step::rule) > 0;
  for (Trace::Attempt& attempt : find_attempts(replay, programs_, is_used)) {
    attempt.location = explanation.location;
    if (!has_turn) {
      if (attempt.outcome != Trace::Attempt::Outcome::ConditionFalse &&
          attempt.outcome != Trace::Attempt::Outcome::ConditionOpen)
        attempt.outcome = Trace::Attempt::Outcome::NotTried;
      attempt.obstacle = Obstacle::NotLowered;
    } else if (is_out_of_budget && attempt.obstacle == Obstacle::Replaced) {
      attempt.obstacle = Obstacle::Budget;
    }
    add(std::move(attempt));
  }
}

void RuleWatcher::add(Trace::Attempt attempt) {
  const auto is_here = [&](const Trace::Attempt& other) { return other.location.line == attempt.location.line; };
  const auto is_same = [&](const Trace::Attempt& other) {
    return is_here(other) && other.matched == attempt.matched && other.bindings == attempt.bindings;
  };
  // What `lower` makes of a statement stands for all that matched there before, which passes may have respelled. The
  // same goes for a term that they moved to another statement.
  if (!is_before_lowering(attempt)) {
    std::erase_if(trace_.attempts, [&](const Trace::Attempt& other) {
      return is_before_lowering(other) && (is_here(other) || other.matched == attempt.matched);
    });
  }
  // A guarded operand goes through the engine once more under its guard.
  const auto earlier = std::ranges::find_if(trace_.attempts, is_same);
  if (earlier == trace_.attempts.end()) {
    trace_.attempts.push_back(std::move(attempt));
  } else if (attempt.outcome == Trace::Attempt::Outcome::Used) {
    *earlier = std::move(attempt);
  }
}

}  // namespace tc::egraph
