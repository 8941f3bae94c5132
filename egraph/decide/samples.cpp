#include <tc/egraph/decide/samples.h>

#include <algorithm>
#include <bit>
#include <limits>

#include <tc/egraph/graph/folding.h>
#include <tc/ir/definition.h>
#include <tc/ir/eval/exact.h>
#include <tc/ir/eval/operations.h>

// Most side conditions are false, and one point that satisfies the facts is enough to show it. So each class gets a
// value at 16 points, computed on demand from the node that founded it, all points at once.
//
// Variables are drawn from their ranges, some near 0 and some far from it. A point that breaks a fact is repaired, by
// solving the fact for one variable or drawing one anew. The invariant is that only points which satisfy every fact are
// counted, and that a point only ever says no.
//
// For example, with the facts `0 <= j` and `j < n`, a point with j = 5 and n = 2 is moved to n = 9. The condition
// `j < 4` fails there, so its rule is passed over without a proof search.
namespace tc::egraph {
namespace {

constexpr std::uint32_t kAllLanes = (1U << kLaneCount) - 1;

/// How far from 0 each point lies. Near points meet equalities; far ones get past constants.
constexpr std::array<std::uint64_t, kLaneCount> kReach = {1,  1,   2,   2,   4,    6,    12,    30,
                                                          70, 150, 300, 700, 2500, 6000, 40000, 300000};

template <class Operation>
void for_each_lane(const Lanes& a, const Lanes& b, Lanes& result, Operation operation) {
  for (std::size_t i = 0; i < kLaneCount; ++i) result[i] = operation(a[i], b[i]);
}

std::int64_t wrapping_multiply_add(std::int64_t sum, std::int64_t a, std::int64_t b) {
  const auto bits = [](std::int64_t n) { return static_cast<std::uint64_t>(n); };
  return static_cast<std::int64_t>(bits(sum) + (bits(a) * bits(b)));
}

std::int64_t divide_lane(Op op, std::int64_t a, std::int64_t b) {
  if (b <= 0) return static_cast<std::int64_t>(total_division<Wide>(op, a, b));
  const std::int64_t quotient = (a / b) - static_cast<std::int64_t>(is_floor(op) && a % b < 0);
  return is_remainder(op) ? wrapping_multiply_add(a, -b, quotient) : quotient;
}

bool evaluate_integers(Op op, const Lanes& a, const Lanes& b, Lanes& result) {
  if (op == Op::Min || op == Op::And) {
    for_each_lane(a, b, result, [](auto x, auto y) { return std::min(x, y); });
  } else if (op == Op::Max || op == Op::Or) {
    for_each_lane(a, b, result, [](auto x, auto y) { return std::max(x, y); });
  } else if (op == Op::BitAnd || op == Op::BitOr || op == Op::BitXor) {
    for_each_lane(a, b, result,
                  [op](auto x, auto y) { return op == Op::BitAnd ? x & y : (op == Op::BitOr ? x | y : x ^ y); });
  } else if (op == Op::Mul) {
    for_each_lane(a, b, result, [](auto x, auto y) { return wrapping_multiply_add(0, x, y); });
  } else if (is_division(op)) {
    for_each_lane(a, b, result, [op](auto x, auto y) { return divide_lane(op, x, y); });
  } else if (op == Op::Add || op == Op::Sub) {
    for_each_lane(a, b, result,
                  [sign = op == Op::Add ? 1 : -1](auto x, auto y) { return wrapping_multiply_add(x, y, sign); });
  } else if (is_comparison(op)) {
    // Bit 0 is the answer for less, bit 1 for equal, bit 2 for greater.
    const int answers = int{compare(op, 0, 1)} | int{compare(op, 0, 0)} << 1 | int{compare(op, 1, 0)} << 2;
    for_each_lane(a, b, result, [answers](auto x, auto y) { return answers >> (int{x >= y} + int{x > y}) & 1; });
  } else if (op == Op::Not) {
    for_each_lane(a, b, result, [](auto x, auto) { return x ^ 1; });
  } else {
    return false;
  }
  return true;
}

/// Some value of the sort, for a result that has no known one. Equal operands give equal guesses.
std::int64_t guess(Type sort, std::uint64_t seed) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr std::array kFloats = {
      0.0,  -0.0,  1.0,  -1.0,  0.5,    2.0,       -3.0,       7.0,
      96.0, -96.0, 0.25, -0.75, 4096.0, kInfinity, -kInfinity, std::numeric_limits<double>::quiet_NaN()};
  seed = (seed * 0x9E3779B97F4A7C15) >> 40;
  if (is_float(sort)) return Value::real(sort, kFloats[seed % kFloats.size()]).as_int();
  return static_cast<std::int64_t>(seed % (sort == Type::Bool ? 2 : 100));
}

std::uint64_t seed_of(const Shape& shape) {
  // A defined function's payload is an address, which differs from run to run.
  const bool is_defined = shape.op == Op::Call && static_cast<Function>(shape.payload) == Function::Defined;
  const std::uint64_t own = is_defined ? std::hash<std::string>()(Definition::of(shape.payload).name) : shape.payload;
  return own + static_cast<std::uint64_t>(shape.op);
}

}  // namespace

void evaluate_lanes(const Shape& shape, std::span<const Lanes* const> operands, Lanes& result) {
  if (shape.op == Op::Select) {
    for (std::size_t i = 0; i < kLaneCount; ++i) result[i] = (*operands[(*operands[0])[i] != 0 ? 1 : 2])[i];
    return;
  }
  const bool is_plain = shape.domain == kInt || shape.op == Op::And || shape.op == Op::Or || shape.op == Op::Not;
  if (is_plain && evaluate_integers(shape.op, *operands.front(), *operands.back(), result)) return;
  const std::uint64_t operation_seed = seed_of(shape);
  for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
    std::array<std::int64_t, 3> values{};
    std::uint64_t seed = operation_seed;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      values[i] = (*operands[i])[lane];
      seed = std::rotl(seed * 31, 17) + static_cast<std::uint64_t>(values[i]);
    }
    const std::optional<std::int64_t> value = evaluate(shape, {values.data(), operands.size()});
    result[lane] = value ? *value : guess(shape.sort, seed);
  }
}

void Samples::set(ClassId leaf_id, std::size_t lane, std::int64_t value) {
  if (std::exchange(leaf(leaf_id)[lane], value) == value) return;
  computed_.clear();
  is_prepared_ = false;
}

void Samples::move_to(ClassId leaf_id, Wide value) {
  // Only the lanes of mixed scale, so that both near and far points remain.
  const std::size_t lane = (new_points_ * 2 - 1) % kLaneCount;
  const bool is_allowed = fits_int32(value) && graph_[leaf_id].range.contains(static_cast<std::int64_t>(value));
  if (is_allowed) set(leaf_id, lane, static_cast<std::int64_t>(value));
}

void Samples::clear(std::uint64_t variant) {
  new_points_ = 0;
  leaves_.clear();
  computed_.clear();
  random_ = 0x2545F4914F6CDD1D * (variant + 1);
  is_prepared_ = is_repaired_ = false;
}

std::uint64_t Samples::next_random() {
  random_ = (random_ * 6364136223846793005) + 1442695040888963407;
  return random_ >> 32;
}

std::int64_t Samples::draw(const Range& range, std::size_t lane) {
  constexpr Wide kFar = Wide{1} << 30;
  // On every other lane each variable has a scale of its own, so that one can dwarf a product of others.
  const Wide reach = kReach[lane % 2 == 0 ? lane + 1 : next_random() % kLaneCount];
  Wide centre = std::clamp<Wide>(0, range.lo, range.hi);
  if (lane % 4 == 3 && range.hi < kFar) centre = range.hi;
  if (lane % 4 == 1 && range.lo > -kFar) centre = range.lo;
  const Wide lo = std::max(range.lo, centre - reach);
  const auto count = static_cast<std::uint64_t>(std::min(range.hi, centre + reach) - lo + 1);
  Wide value = lo + ((next_random() * count) >> 32);
  if (range.modulus > 1) {
    value -= floor_mod(value - range.remainder, range.modulus);
    if (value < range.lo) value += range.modulus;
  }
  return static_cast<std::int64_t>(value);
}

Lanes& Samples::leaf(ClassId id) {
  if (Lanes* known = leaves_.find(id)) return *known;
  const Class& drawn = graph_[id];
  Lanes& lanes = leaves_[id];
  for (std::size_t i = 0; i < kLaneCount; ++i) {
    lanes[i] = is_float(drawn.sort) ? guess(drawn.sort, next_random()) : draw(drawn.range, i);
  }
  return lanes;
}

Lanes Samples::compute(ClassId id) {
  const Node& node = graph_.node(graph_.origin(id));
  Lanes result;
  if (node.shape.is_linear()) {
    of(node.operands, result);
  } else if (node.shape.op == Op::Literal) {
    result.fill(static_cast<std::int64_t>(node.shape.payload));
  } else if (node.shape.is_number()) {
    result = of(node.operands[0].id);
  } else if (node.shape.is_integer_test()) {
    evaluate_integers(node.shape.op, of(node.operands[0].id), {}, result);
  } else if (node.shape.is_flat()) {
    result = of(node.operands[0].id);
    for (std::size_t i = 1; i < node.operands.size; ++i)
      evaluate_integers(node.shape.op, result, of(node.operands[i].id), result);
  } else {
    std::array<Lanes, 3> values;
    const std::array<const Lanes*, 3> operands = {values.data(), &values[1], &values[2]};
    for (std::size_t i = 0; i < node.operands.size; ++i) values[i] = of(node.operands[i].id);
    evaluate_lanes(node.shape, {operands.data(), node.operands.size}, result);
  }
  return result;
}

const Lanes& Samples::of(ClassId id) {
  if (!is_prepared_) prepare();
  if (const Lanes* known = computed_.find(id)) return *known;
  if (graph_.node(graph_.origin(id)).shape.is_leaf()) return leaf(id);
  const Lanes lanes = compute(id);
  return computed_[id] = lanes;
}

void Samples::of(const Form& form, Lanes& result) {
  if (form.is_atom()) {
    result = of(form[0].id);
    return;
  }
  result.fill(form.constant);
  for (const Term& term : form) {
    for_each_lane(result, of(term.id), result,
                  [scale = term.coefficient](auto sum, auto x) { return wrapping_multiply_add(sum, x, scale); });
  }
}

std::uint32_t Samples::different_lanes(const Lanes& lanes, std::int64_t expected) {
  if (!is_prepared_) prepare();
  std::uint32_t different = 0;
  for (std::size_t i = 0; i < kLaneCount; ++i) different |= static_cast<std::uint32_t>(lanes[i] != expected) << i;
  return different & valid_;
}

std::optional<std::int64_t> Samples::common_value(const Lanes& lanes) {
  if (!satisfies_facts()) return std::nullopt;
  const std::int64_t first = lanes[std::countr_zero(valid_)];
  return differs(lanes, first) ? std::nullopt : std::optional(first);
}

bool Samples::satisfies_facts() {
  if (!is_prepared_) prepare();
  return valid_ != 0;
}

std::uint32_t Samples::failing_lanes(Claim claim) {
  const Lanes& lanes = of(claim.id);
  std::uint32_t failing = 0;
  for (std::size_t i = 0; i < kLaneCount; ++i)
    failing |= static_cast<std::uint32_t>((lanes[i] != 0) != claim.truth) << i;
  return failing;
}

void Samples::prepare() {
  const int repair_passes = std::exchange(is_repaired_, true) ? 0 : 4;
  is_prepared_ = true;
  for (int pass = 0; pass <= repair_passes; ++pass) {
    valid_ = kAllLanes;
    for (const GraphFacts::Entry& fact : graph_facts_.all()) {
      const std::uint32_t failing = fact.is_in_range ? 0 : failing_lanes(fact.claim);
      valid_ &= ~failing;
      if (failing != 0 && pass < repair_passes) repair(fact, failing);
    }
    if (valid_ == kAllLanes) return;
  }
}

void Samples::repair(const GraphFacts::Entry& fact, std::uint32_t failing) {
  const Node& node = graph_.node(graph_.origin(fact.claim.id));
  for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
    if ((failing >> lane & 1) == 0) continue;
    if (!node.shape.is_integer_test() || !solve(node, fact.claim.truth, lane)) redraw(fact.claim.id, lane);
  }
  computed_.clear();
}

/// Moves one variable of the tested sum to where the test has the wanted truth. The youngest is tried first, since
/// facts define later variables by earlier ones.
bool Samples::solve(const Node& test, bool truth, std::size_t lane) {
  const ClassId tested = test.operands[0].id;
  const Node& sum = graph_.node(graph_.origin(tested));
  const bool is_inequality = test.shape.op == Op::Ge;
  if (!sum.shape.is_sum() || (!is_inequality && truth != (test.shape.op == Op::Eq))) return false;
  const Wide now = of(tested)[lane];
  for (std::size_t i = sum.operands.size; i-- > 0;) {
    const Term term = sum.operands[i];
    const ClassId variable = graph_.founding_leaf(term.id);
    if (variable == kNone) continue;
    // Wanted: scale * x + rest >= 0, or == 0.
    const bool flips = is_inequality && !truth;
    const Wide others = now - (Wide{term.coefficient} * leaf(variable)[lane]);
    const Wide scale = flips ? -Wide{term.coefficient} : term.coefficient;
    const Wide rest = flips ? -others - 1 : others;
    const Wide lo = is_inequality && scale < 0 ? -kUnbounded : ceil_div(-rest, scale);
    const Wide hi = is_inequality && scale > 0 ? kUnbounded : floor_div(-rest, scale);
    const Range allowed = intersect(graph_[term.id].range, Range::between(lo, hi));
    if (allowed.is_empty()) continue;
    leaf(variable)[lane] = draw(allowed, lane);
    return true;
  }
  return false;
}

void Samples::redraw(ClassId id, std::size_t lane) {
  const Node* node = &graph_.node(graph_.origin(id));
  while (!node->shape.is_leaf() && node->operands.size > 0) {
    id = node->operands[next_random() % node->operands.size].id;
    node = &graph_.node(graph_.origin(id));
  }
  if (!node->shape.is_leaf()) return;
  const Class& drawn = graph_[id];
  leaf(id)[lane] =
      is_float(drawn.sort) ? guess(drawn.sort, next_random()) : draw(drawn.range, next_random() % kLaneCount);
}

}  // namespace tc::egraph
