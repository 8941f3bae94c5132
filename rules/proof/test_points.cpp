#include <tc/rules/proof/test_points.h>

#include <algorithm>
#include <bit>
#include <unordered_set>
#include <utility>

#include <tc/ir/eval/operations.h>

namespace tc::rules {
namespace {

constexpr int kRepairsPerShrink = 4;

/// Holds the product of any two values.
__extension__ using Wide = __int128;

void collect_parts(Expr expr, std::unordered_set<Expr>& seen, std::vector<Expr>& parts) {
  if (!expr || !seen.insert(expr).second) return;
  parts.push_back(expr);
  for (const Expr operand : expr.operands()) collect_parts(operand, seen, parts);
}

bool has_variable(Expr expr) { return expr.op() == Op::Var || std::ranges::any_of(expr.operands(), has_variable); }

bool fits_int64(Wide number) { return number >= INT64_MIN && number <= INT64_MAX; }

/// Changes a point, one variable at a time. No step is sure to succeed, or to keep what earlier ones reached.
class Repair {
 public:
  Repair(const RuleInstance& instance, const std::vector<TestValues>& values, Point point, RandomSource& random,
         int size)
      : instance_(instance),
        values_(values),
        point_(std::move(point)),
        valuation_(valuation_at(instance, point_)),
        random_(random),
        size_(size) {}

  Point meet_condition() && {
    for (int round = 0; instance_.condition && round < kRepairRounds && !is(instance_.condition, true); ++round) {
      change_truth(instance_.condition, true);
    }
    return std::move(point_);
  }

  /// Brings the two sides of `comparison` to where the first less the second is `gap`. Floats are only made equal.
  void set_gap(Expr comparison, int gap) {
    std::size_t side = pick_operand(comparison);
    // Solving for a bare variable disturbs nothing else.
    if (comparison[side].op() != Op::Var && comparison[1 - side].op() == Op::Var && !random_.one_in(4)) side = 1 - side;
    const Expr moved = comparison[side];
    const Expr fixed = comparison[1 - side];
    if (is_integer(moved.type())) {
      const std::optional<Wide> target = number(fixed);
      return target ? solve(moved, *target + (side == 0 ? gap : -gap)) : redraw(fixed);
    }
    const std::optional<Value> target = best_value(fixed, valuation_);
    return target && gap == 0 && moved.op() == Op::Var ? assign(moved, *target) : redraw(moved);
  }

 private:
  bool is(Expr predicate, bool truth) const { return best_value(predicate, valuation_) == Value::boolean(truth); }

  std::optional<Wide> number(Expr expr) const {
    const std::optional<Value> value = best_value(expr, valuation_);
    if (!value || !is_integer(value->type)) return std::nullopt;
    return value->as_int();
  }

  void ensure(Expr predicate, bool truth) {
    if (!is(predicate, truth)) change_truth(predicate, truth);
  }

  void change_truth(Expr predicate, bool truth) {
    const Op op = predicate.op();
    if (op == Op::Var) return assign(predicate, Value::boolean(truth));
    if (op == Op::Not) return change_truth(predicate[0], !truth);
    if (op == (truth ? Op::Or : Op::And)) return change_truth(predicate[pick_operand(predicate)], truth);
    if (op == Op::And || op == Op::Or) {
      for (const Expr operand : predicate.operands()) ensure(operand, truth);
      return;
    }
    if (!is_comparison(op)) return redraw(predicate);
    if (op == (truth ? Op::Eq : Op::Ne)) return set_gap(predicate, 0);
    if (op == Op::Eq || op == Op::Ne) return redraw(predicate);
    const bool upward = (op == Op::Gt || op == Op::Ge) == truth;
    const bool strict = (op == Op::Lt || op == Op::Gt) == truth;
    const int distance = (strict ? 1 : 0) + static_cast<int>(random_.below(1 + random_.below(8)));
    set_gap(predicate, upward ? distance : -distance);
  }

  /// Runs the operations of an integer expression backward from `target`.
  void solve(Expr expr, Wide target) {
    const Op op = expr.op();
    if (!fits_int64(target)) return redraw(expr);
    if (op == Op::Var) return assign(expr, Value::integer(Type::Int64, static_cast<std::int64_t>(target)));
    if (op == Op::Neg) return solve(expr[0], -target);
    if (op == Op::BitNot) return solve(expr[0], ~target);
    if (op == Op::Cast) return solve(expr[0], target);
    if (op == Op::Select && !random_.one_in(4)) return solve(expr[is(expr[0], true) ? 1 : 2], target);
    if (op == Op::Call && expr.function() == Function::Abs) return solve(expr[0], random_.one_in(2) ? target : -target);
    if (op == Op::Call && expr.function() == Function::Pow2) {
      return solve(expr[0], static_cast<int>(std::bit_width(static_cast<std::uint64_t>(target))) - 1);
    }
    if (is_division(op)) return solve_division(expr, target);
    if (!is_binary(op) || !(is_ring_operation(op) || is_min_or_max(op) || is_bitwise(op))) return redraw(expr);
    solve_binary(expr, target);
  }

  void solve_binary(Expr expr, Wide target) {
    const Op op = expr.op();
    const std::size_t side = pick_operand(expr);
    const std::optional<Wide> other = number(expr[1 - side]);
    if (!other) return redraw(expr);
    if (op == Op::Add) return solve(expr[side], target - *other);
    if (op == Op::Sub) return solve(expr[side], side == 0 ? target + *other : *other - target);
    if (op == Op::BitXor) return solve(expr[side], target ^ *other);
    if (op != Op::Mul) return random_.one_in(2) ? solve(expr[side], target) : redraw(expr);
    return *other != 0 && target % *other == 0 ? solve(expr[side], target / *other) : redraw(expr);
  }

  void solve_division(Expr expr, Wide target) {
    const std::optional<Wide> divisor = number(expr[1]);
    const std::optional<Wide> dividend = number(expr[0]);
    const std::optional<Wide> result = number(expr);
    if (!divisor || !dividend || !result || random_.one_in(8)) return redraw(expr);
    const bool is_quotient = expr.op() == Op::Div || expr.op() == Op::FloorDiv;
    solve(expr[0], *dividend + ((target - *result) * (is_quotient ? *divisor : 1)));
  }

  /// An operand that has a variable, if there is one.
  std::size_t pick_operand(Expr expr) {
    const std::size_t count = expr.operands().size();
    std::size_t side = random_.below(count);
    for (std::size_t tried = 1; tried < count && !has_variable(expr[side]); ++tried) side = (side + 1) % count;
    return side;
  }

  void redraw(Expr expr) {
    while (!expr.operands().empty()) expr = expr[pick_operand(expr)];
    if (const std::size_t i = place_of(expr); i < point_.size()) assign(expr, values_[i].draw(random_, size_));
  }

  void assign(Expr variable, Value value) {
    const std::size_t i = place_of(variable);
    const std::optional<Value> converted = convert(value, variable.type());
    if (i < point_.size() && converted) valuation_.find(variable.text())->second = point_[i] = *converted;
  }

  std::size_t place_of(Expr variable) const {
    return static_cast<std::size_t>(std::ranges::find(instance_.variables, variable) - instance_.variables.begin());
  }

  const RuleInstance& instance_;
  const std::vector<TestValues>& values_;
  Point point_;
  Valuation valuation_;
  RandomSource& random_;
  int size_;
};

}  // namespace

TestPoints::TestPoints(const RuleInstance& instance) : instance_(instance) {
  std::unordered_set<Expr> seen;
  std::vector<Expr> parts;
  for (const Expr root : {instance.left, instance.right, instance.condition}) collect_parts(root, seen, parts);
  std::vector<Value> literals;
  for (const Expr part : parts) {
    if (part.op() == Op::Literal) literals.push_back(part.value());
    if (is_comparison(part.op())) comparisons_.push_back(part);
  }
  for (const Expr variable : instance.variables) values_.emplace_back(variable.type(), literals);
}

Point TestPoints::draw(RandomSource& random, int size) const {
  Point point;
  for (const TestValues& values : values_) point.push_back(values.draw(random, size));
  Repair repair(instance_, values_, std::move(point), random, size);
  while (!comparisons_.empty() && random.one_in(2)) {
    const Expr comparison = comparisons_[random.below(comparisons_.size())];
    repair.set_gap(comparison, random.one_in(2) ? 0 : static_cast<int>(random.below(3)) - 1);
  }
  return std::move(repair).meet_condition();
}

std::vector<Point> TestPoints::plainer_than(const Point& point, RandomSource& random) const {
  const double limit = weight(point);
  std::vector<Point> plainer;
  for (std::size_t i = 0; i < point.size(); ++i) {
    for (const Value value : values_[i].plainer_than(point[i])) {
      Point changed = point;
      changed[i] = value;
      for (int attempt = 0; attempt < kRepairsPerShrink; ++attempt) {
        const Point repaired = Repair(instance_, values_, changed, random, 0).meet_condition();
        if (weight(repaired) < limit) plainer.push_back(repaired);
        if (repaired == changed) break;
      }
    }
  }
  return plainer;
}

double TestPoints::weight(const Point& point) const {
  double sum = 0;
  for (std::size_t i = 0; i < point.size(); ++i) sum += values_[i].weight(point[i]);
  return sum;
}

}  // namespace tc::rules
