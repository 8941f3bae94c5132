#include <tc/rules/synthesis/judge.h>

#include <algorithm>
#include <cmath>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/operations.h>
#include <tc/rules/proof/properties.h>
#include <tc/rules/proof/test_points.h>

namespace tc::synthesis {
namespace {

/// For one claim, in Z3's units. One that needs more would make a rule that is slow to load.
constexpr std::int64_t kMostZ3Work = 3'000'000;

/// How far a variable has to go for every digit in a claim to turn over.
std::int64_t reach_of(Operands parts) {
  constexpr double kFarthest = 1 << 24;
  double reach = 16;
  for (const Expr e : parts) {
    if (e.op() == Op::Literal && is_integer(e.type())) reach *= std::max(1.0, std::abs(double(e.value().as_int())));
  }
  return static_cast<std::int64_t>(std::min(reach, kFarthest));
}

}  // namespace

RuleInstance claim_of(Expr left, Expr right, Expr condition) {
  return {.left = left, .right = right, .condition = condition, .variables = variables_in({left, right, condition})};
}

std::vector<Valuation> Judge::draw(const RuleInstance& claim, int count, std::span<const Valuation> known) {
  const std::vector<Expr> parts = rules::parts_of_equation(claim);
  std::vector<Expr> comparisons = parts;
  std::erase_if(comparisons, [](Expr e) { return !is_comparison(e.op()); });
  Sampler sampler(std::ref(bits_), parts);
  const std::int64_t reach = reach_of(parts);
  const std::int64_t work_per_point = rules::work_per_input(claim, rules::Match::SameBits) * Work::kPerEvaluatorStep;
  const auto is_met = [&](const Valuation& point) {
    return !claim.condition || rules::best_value(claim.condition, point) == Value::boolean(true);
  };

  // The prover's points are small or at an edge. A move spreads them over the magnitudes in between.
  const auto moved = [&](Valuation point) {
    const Expr variable = claim.variables[below(claim.variables.size())];
    Value& value = point.find(variable.text())->second;
    if (!is_integer(variable.type())) {
      value = is_float(variable.type()) && sampler.one_in(2) ? sampler.draw_harmless(variable.type())
                                                             : sampler.draw(variable.type());
      return point;
    }
    const bool is_constant = std::ranges::count(claim.constants, variable) != 0;
    const auto farthest = static_cast<std::uint64_t>(is_constant ? 16 : std::max<std::int64_t>(reach, 256));
    const std::uint64_t span = std::max<std::uint64_t>(farthest >> below(std::bit_width(farthest)), 2);
    const std::uint64_t step = below((2 * span) + 1) - span;
    value = convert({Type::Int64, sampler.one_in(2) ? value.bits + step : step}, variable.type()).value_or(value);
    return point;
  };

  std::vector<Valuation> points;
  for (int i = 0; i < 2 * count && std::ssize(points) < count; ++i) {
    work_.charge(work_per_point);
    Valuation point = rules::draw_point(claim, comparisons, sampler, static_cast<int>(below(Sampler::kFullSize + 1)));
    bool is_new = is_met(point);
    if (!is_new || (!known.empty() && sampler.one_in(4))) {
      const std::span<const Valuation> starts =
          points.empty() || (!known.empty() && sampler.one_in(2)) ? known : points;
      if (starts.empty()) continue;
      point = starts[below(starts.size())];
      is_new = false;
    }
    const std::size_t moves = is_new && sampler.one_in(2) ? 0 : 2 * claim.variables.size();
    for (std::size_t move = 0; move < moves; ++move) {
      if (Valuation next = moved(point); next != point && is_met(next)) {
        point = std::move(next);
        is_new = true;
      }
    }
    if (is_new) points.push_back(std::move(point));
  }
  return points;
}

std::vector<Valuation> Judge::draw_examples(const RuleInstance& claim, int count) {
  std::vector<Valuation> points = draw(claim, count);
  if (!points.empty()) return points;
  Context context;
  RuleInstance never = claim;
  never.left = context.boolean(true);
  never.right = context.boolean(false);
  const std::optional<Valuation> point = decide(never).point;
  if (!point) return {};
  points = draw(claim, count, {&*point, 1});
  points.push_back(*point);
  return points;
}

rules::Comparison Judge::compare(const RuleInstance& claim, const Valuation& point) const {
  return rules::compare_sides(claim, point, rules::match_for(fast_math_));
}

Judge::Ruling Judge::decide(const RuleInstance& claim) {
  const std::int64_t granted = std::min(kMostZ3Work, work_.left() / Work::kPerZ3Unit);
  std::int64_t left = granted;
  smt::Theorem theorem{{}, claim.left, claim.right, claim.variables, claim.constants, fast_math_};
  if (claim.condition) theorem.facts.push_back(claim.condition);
  const smt::Finding finding = z3_.decide(theorem, left);
  constexpr std::int64_t kStartOfSolver = 5'000;
  work_.charge((granted - left + kStartOfSolver) * Work::kPerZ3Unit);
  if (finding.verdict != Verdict::Refuted) return {finding.verdict};
  std::optional<Valuation> point = rules::point_of(claim, finding.values);
  if (!point || compare(claim, *point) != rules::Comparison::Differ) return {};
  return {Verdict::Refuted, std::move(point)};
}

}  // namespace tc::synthesis
