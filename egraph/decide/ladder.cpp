#include <tc/egraph/decide/ladder.h>

#include <algorithm>

#include <tc/egraph/decide/overflow_points.h>
#include <tc/egraph/decide/z3_question.h>
#include <tc/egraph/graph/analysis.h>
#include <tc/egraph/graph/normal_form.h>

namespace tc::egraph {

void Ladder::start(Context& context, Effort effort) {
  context_ = &context;
  solver_.reset();
  effort_ = effort;
  budget_ = Budget::of(effort);
  z3_calls_left_ = budget_.z3_calls;
}

void Ladder::start_graph() {
  samples_.clear();
  answers_.clear();
  renew_budget();
}

template <class Question>
Outcome Ladder::within_budget(Question question) {
  if (steps_left_ <= 0) return Outcome::Unknown;
  std::int64_t steps = budget_.steps_per_question;
  const Outcome outcome = question(steps);
  steps_left_ -= budget_.steps_per_question - steps;
  return outcome;
}

bool Ladder::refutes(const Lanes& truth) {
  const bool is_refuted = samples_.differs(truth, 1);
  statistics_.refuted_by_samples += static_cast<int>(is_refuted);
  return is_refuted;
}

std::optional<bool> Ladder::decide_cheaply(Op op, const Form& value) {
  if (const Range truth = range_of_test(op, graph_.range(value)); truth.is_point()) {
    ++statistics_.settled_by_analyses;
    return truth.lo == 1;
  }
  Lanes lanes;
  samples_.of(value, lanes);
  for (std::int64_t& lane : lanes) lane = static_cast<int>(op == Op::Ge ? lane >= 0 : (lane == 0) == (op == Op::Eq));
  return refutes(lanes) ? std::optional(false) : std::nullopt;
}

Ladder::Answer Ladder::climb(Claim claim, Reach reach) {
  const Lanes lanes = samples_.of(claim.id);
  if (samples_.differs(lanes, claim.truth ? 1 : 0)) {
    ++statistics_.refuted_by_samples;
    return Answer::Refuted;
  }
  if (steps_left_ <= 0) return Answer::Open;
  const Outcome outcome =
      within_budget([&](std::int64_t& steps) { return bounds_.check({claim.id, !claim.truth}, steps); });
  const auto proved = [this] {
    ++statistics_.proved_by_bounds;
    return Answer::ProvedByBounds;
  };
  if (outcome == Outcome::Impossible) return proved();
  if (outcome == Outcome::Possible && !bounds_.was_approximate()) {
    steps_left_ -= graph_.size() / 4;
    // The point that refutes this condition tends to refute its neighbours too.
    samples_.start_new_point();
    bounds_.for_each_solved_leaf([this](ClassId leaf, Wide value) { samples_.move_to(leaf, value); });
  }
  const Answer open = prospect_for_z3(claim, outcome);
  // Facts about products can crowd out a proof that needs none of them.
  const bool is_at_root = reach == Reach::BoundsAtRoot || reach == Reach::Z3AtRoot;
  if (outcome != Outcome::Unknown || !is_at_root || !graph_facts_.has_relations()) return open;
  std::int64_t steps = budget_.steps_per_question;
  return bounds_.check_without_relations({claim.id, !claim.truth}, steps) == Outcome::Impossible ? proved() : open;
}

/// Starting Z3 costs as much as a thousand other questions, so by default it gets only those that it is likely to
/// prove.
Ladder::Answer Ladder::prospect_for_z3(Claim claim, Outcome outcome) {
  if (effort_ == Effort::Max)
    return bounds_.was_approximate() || outcome == Outcome::Unknown ? Answer::OpenForZ3 : Answer::Open;
  if (graph_.size() > kLargestGraphForZ3) return Answer::Open;
  // Passing the samples is no evidence if there are none, or if the claim is that two values differ.
  const Shape& shape = graph_.head(claim.id).shape;
  const bool is_disequality = shape.is_integer_test() && shape.op == (claim.truth ? Op::Ne : Op::Eq);
  if (!bounds_.was_beyond_linear() || is_disequality || !samples_.satisfies_facts()) return Answer::Open;
  // Quotients among products mostly use up its limit.
  return bounds_.had_quotients() ? Answer::OpenForZ3AtRoot : Answer::OpenForZ3;
}

Ladder::Answer Ladder::climb_to_z3(Claim claim) {
  if (z3_calls_left_ <= 0 || steps_left_ <= 0) return Answer::Open;
  constexpr std::uint64_t kLastTries = 24;
  for (std::uint64_t variant = 1; variant <= kLastTries; ++variant) {
    steps_left_ -= graph_.size() / 4;
    more_samples_.clear(variant);
    const Lanes lanes = more_samples_.of(claim.id);
    if (more_samples_.differs(lanes, claim.truth ? 1 : 0)) return Answer::Refuted;
  }
  --z3_calls_left_;
  ++statistics_.z3_calls;
  if (!solver_) solver_ = std::make_unique<Solver>();
  if (ask_z3(*solver_, *context_, graph_, loader_, graph_facts_, claim, budget_.z3_work) != Verdict::Proved) {
    // A failure may have used up its whole limit, where a proof seldom does.
    z3_calls_left_ -= budget_.z3_calls_per_failure - 1;
    return Answer::Open;
  }
  ++statistics_.proved_by_z3;
  return Answer::ProvedByZ3;
}

bool Ladder::proves(Claim claim, Reach reach) {
  claim.id = graph_.find(claim.id);
  if (const Range& range = graph_[claim.id].range; range.is_point()) {
    ++statistics_.settled_by_analyses;
    return (range.lo == 1) == claim.truth;
  }
  const std::uint32_t key = (graph_[claim.id].head * 2) + (claim.truth ? 1 : 0);
  const Answer cached = answers_[key];
  Answer answer = cached == Answer::None ? climb(claim, reach) : cached;
  if ((answer == Answer::OpenForZ3 && reach >= Reach::Z3) ||
      (answer == Answer::OpenForZ3AtRoot && reach == Reach::Z3AtRoot))
    answer = climb_to_z3(claim);
  statistics_.cache_hits += static_cast<int>(answer == cached);
  statistics_.left_open += static_cast<int>(cached == Answer::None && answer >= Answer::OpenForZ3);
  answers_[key] = answer;
  if (answer != Answer::ProvedByBounds && answer != Answer::ProvedByZ3) return false;
  dearest_rung_ = std::max(dearest_rung_, answer == Answer::ProvedByZ3 ? Rung::Z3 : Rung::Bounds);
  return true;
}

std::optional<std::int64_t> Ladder::only_value(ClassId id, Reach reach) {
  const Lanes lanes = samples_.of(id);
  const std::optional<std::int64_t> candidate = samples_.common_value(lanes);
  if (graph_[id].sort == Type::Bool) {
    for (const bool truth : {true, false}) {
      const bool is_plausible = candidate ? (*candidate != 0) == truth : !samples_.satisfies_facts();
      if (is_plausible && proves({id, truth}, reach)) return truth ? 1 : 0;
    }
    return std::nullopt;
  }
  if (!candidate) return std::nullopt;
  const Form excess = graph_.scratch().add(graph_.form(id), Form::of_constant(*candidate), -1);
  return proves({test(graph_, Op::Eq, excess), true}, reach) ? candidate : std::nullopt;
}

bool Ladder::proves_fit(const Fit& goal, std::span<const Fit> known) {
  if (finds_overflow(graph_, samples_, goal, known)) {
    ++statistics_.refuted_by_samples;
    return false;
  }
  return within_budget([&](std::int64_t& steps) { return bounds_.check_overflow(goal, known, steps); }) ==
         Outcome::Impossible;
}

bool Ladder::facts_contradict() {
  if (!graph_facts_.has_relations() || samples_.satisfies_facts()) return false;
  return within_budget([&](std::int64_t& steps) { return bounds_.check({kTrue, true}, steps); }) == Outcome::Impossible;
}

}  // namespace tc::egraph
