#include <tc/rules/proof/test_points.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/operations.h>

namespace tc::rules {
namespace {

constexpr int kRepairsPerShrink = 4;

/// Holds the product of any two values.
__extension__ using Wide = __int128;

bool has_variable(Expr expr) { return expr.op() == Op::Var || std::ranges::any_of(expr.operands(), has_variable); }

bool fits_int64(Wide number) { return number >= INT64_MIN && number <= INT64_MAX; }

/// Changes a point, one variable at a time. No step is sure to succeed, or to keep what earlier ones reached.
class Repair {
 public:
  Repair(Valuation point, Sampler& sampler, int size) : point_(std::move(point)), sampler_(sampler), size_(size) {}

  /// `condition` may be null.
  Valuation meet(Expr condition) && {
    for (int round = 0; condition && round < kRepairRounds && !is(condition, true); ++round)
      change_truth(condition, true);
    return std::move(point_);
  }

  /// Brings the two sides of `comparison` to where the first less the second is `gap`. Floats are only made equal.
  void set_gap(Expr comparison, int gap) {
    std::size_t side = pick_operand(comparison);
    // Solving for a bare variable disturbs nothing else.
    if (comparison[side].op() != Op::Var && comparison[1 - side].op() == Op::Var && !sampler_.one_in(4))
      side = 1 - side;
    const Expr moved = comparison[side];
    const Expr fixed = comparison[1 - side];
    if (is_integer(moved.type())) {
      const std::optional<Wide> target = number(fixed);
      return target ? solve(moved, *target + (side == 0 ? gap : -gap)) : redraw(fixed);
    }
    const std::optional<Value> target = best_value(fixed, point_);
    return target && gap == 0 && moved.op() == Op::Var ? assign(moved, *target) : redraw(moved);
  }

 private:
  bool is(Expr predicate, bool truth) const { return best_value(predicate, point_) == Value::boolean(truth); }

  std::optional<Wide> number(Expr expr) const {
    const std::optional<Value> value = best_value(expr, point_);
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
    if (truth && is_call_of(predicate, Function::IsPow2)) return make_power_of_two(predicate[0]);
    if (!is_comparison(op)) return redraw(predicate);
    if (op == (truth ? Op::Eq : Op::Ne)) return set_gap(predicate, 0);
    if (op == Op::Eq || op == Op::Ne) return redraw(predicate);
    const bool upward = (op == Op::Gt || op == Op::Ge) == truth;
    const bool strict = (op == Op::Lt || op == Op::Gt) == truth;
    const int distance = (strict ? 1 : 0) + static_cast<int>(sampler_.below(1 + sampler_.below(8)));
    set_gap(predicate, upward ? distance : -distance);
  }

  void make_power_of_two(Expr expr) {
    const Type type = expr.type();
    if (!is_float(type)) return solve(expr, Wide{1} << sampler_.below(1 + sampler_.below(bit_width(type))));
    // The sampler's floats include the ends of each format.
    const double drawn = sampler_.draw(type, size_).as_double();
    int exponent = 0;
    if (std::isfinite(drawn)) std::frexp(drawn, &exponent);
    while (!expr.operands().empty()) expr = expr[pick_operand(expr)];
    if (expr.op() == Op::Var)
      assign(expr, Value::real(Type::Float64, std::ldexp(sampler_.one_in(4) ? -0.5 : 0.5, exponent)));
  }

  /// Runs the operations of an integer expression backward from `target`.
  void solve(Expr expr, Wide target) {
    const Op op = expr.op();
    if (!fits_int64(target)) return redraw(expr);
    if (op == Op::Var) return assign(expr, Value::integer(Type::Int64, static_cast<std::int64_t>(target)));
    if (op == Op::Neg) return solve(expr[0], -target);
    if (op == Op::BitNot) return solve(expr[0], ~target);
    if (op == Op::Cast) return solve(expr[0], target);
    if (op == Op::Select && !sampler_.one_in(4)) return solve(expr[is(expr[0], true) ? 1 : 2], target);
    if (op == Op::Call && expr.function() == Function::Abs)
      return solve(expr[0], sampler_.one_in(2) ? target : -target);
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
    if (op != Op::Mul) return sampler_.one_in(2) ? solve(expr[side], target) : redraw(expr);
    return *other != 0 && target % *other == 0 ? solve(expr[side], target / *other) : redraw(expr);
  }

  void solve_division(Expr expr, Wide target) {
    const std::optional<Wide> divisor = number(expr[1]);
    const std::optional<Wide> dividend = number(expr[0]);
    const std::optional<Wide> result = number(expr);
    if (!divisor || !dividend || !result || sampler_.one_in(8)) return redraw(expr);
    const bool is_quotient = expr.op() == Op::Div || expr.op() == Op::FloorDiv;
    solve(expr[0], *dividend + ((target - *result) * (is_quotient ? *divisor : 1)));
  }

  /// An operand that has a variable, if there is one.
  std::size_t pick_operand(Expr expr) {
    const std::size_t count = expr.operands().size();
    std::size_t side = sampler_.below(count);
    for (std::size_t tried = 1; tried < count && !has_variable(expr[side]); ++tried) side = (side + 1) % count;
    return side;
  }

  void redraw(Expr expr) {
    while (!expr.operands().empty()) expr = expr[pick_operand(expr)];
    if (expr.op() == Op::Var) assign(expr, sampler_.draw(expr.type(), size_));
  }

  void assign(Expr variable, Value value) {
    if (const std::optional<Value> converted = convert(value, variable.type()))
      point_[std::string(variable.text())] = *converted;
  }

  Valuation point_;
  Sampler& sampler_;
  int size_;
};

}  // namespace

std::vector<Expr> parts_of_equation(const RuleInstance& instance) {
  std::vector roots = {instance.left, instance.right, instance.condition};
  std::erase(roots, Expr());
  return parts_of(roots);
}

Valuation draw_point(const RuleInstance& instance, Operands comparisons, Sampler& sampler, int size) {
  Valuation point;
  for (const Expr variable : instance.variables) point.emplace(variable.text(), sampler.draw(variable.type(), size));
  Repair repair(std::move(point), sampler, size);
  while (!comparisons.empty() && sampler.one_in(2)) {
    const Expr comparison = comparisons[sampler.below(comparisons.size())];
    repair.set_gap(comparison, sampler.one_in(2) ? 0 : static_cast<int>(sampler.below(3)) - 1);
  }
  return std::move(repair).meet(instance.condition);
}

std::optional<Valuation> point_of(const RuleInstance& instance, const std::vector<Value>& values) {
  if (values.size() != instance.variables.size()) return std::nullopt;
  Valuation point;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Expr variable = instance.variables[i];
    point.emplace(variable.text(), convert(values[i], variable.type()).value_or(values[i]));
  }
  return point;
}

std::vector<Valuation> plainer_points(const RuleInstance& instance, const Valuation& point, Sampler sampler) {
  const auto weight = [&](const Valuation& values) {
    double sum = 0;
    for (const auto& [name, value] : values) sum += sampler.weight(value);
    return sum;
  };
  const double limit = weight(point);
  std::vector<Valuation> plainer;
  for (const Expr variable : instance.variables) {
    Valuation changed = point;
    Value& place = changed.find(variable.text())->second;
    for (const Value value : sampler.plainer_than(place)) {
      place = value;
      for (int attempt = 0; attempt < kRepairsPerShrink; ++attempt) {
        const Valuation repaired = Repair(changed, sampler, 0).meet(instance.condition);
        if (weight(repaired) < limit) plainer.push_back(repaired);
        if (repaired == changed) break;
      }
    }
  }
  return plainer;
}

}  // namespace tc::rules
