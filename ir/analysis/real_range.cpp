#include <tc/ir/analysis/real_range.h>

#include <algorithm>
#include <cmath>

namespace tc {
namespace {

using RangeOfInteger = std::function<std::optional<RealRange>(Expr)>;

/// Nothing is memoized.
constexpr int kMostLevels = 10;
constexpr double kLargest = 0x1p53;

/// Rounding keeps order, so the rounded ends bound the rounded values.
std::optional<RealRange> in_type(Type type, std::optional<RealRange> range) {
  if (!range || !(std::abs(range->low) < kLargest && std::abs(range->high) < kLargest)) return std::nullopt;
  if (type == Type::Float32) return RealRange{static_cast<float>(range->low), static_cast<float>(range->high)};
  return type == Type::Float64 ? range : std::nullopt;
}

std::optional<RealRange> of_call(Function function, RealRange x) {
  // clang-format off
  switch (function) {
    case Function::Floor: return RealRange{std::floor(x.low), std::floor(x.high)};
    case Function::Ceil: return RealRange{std::ceil(x.low), std::ceil(x.high)};
    case Function::Round: return RealRange{std::round(x.low), std::round(x.high)};
    case Function::Rint: return RealRange{std::rint(x.low), std::rint(x.high)};
    case Function::Trunc: return RealRange{std::trunc(x.low), std::trunc(x.high)};
    default: return std::nullopt;
  }
  // clang-format on
}

std::optional<RealRange> of_binary(Op op, RealRange a, RealRange b) {
  const auto corners = [&](const auto& f) {
    const auto [low, high] = std::minmax({f(a.low, b.low), f(a.low, b.high), f(a.high, b.low), f(a.high, b.high)});
    return RealRange{low, high};
  };
  // clang-format off
  switch (op) {
    case Op::Add: return corners(std::plus<>());
    case Op::Sub: return corners(std::minus<>());
    case Op::Mul: return corners(std::multiplies<>());
    case Op::Div: return b.low * b.high > 0 ? std::optional(corners(std::divides<>())) : std::nullopt;
    case Op::Min: return RealRange{std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return RealRange{std::max(a.low, b.low), std::max(a.high, b.high)};
    default: return std::nullopt;
  }
  // clang-format on
}

std::optional<RealRange> unrounded(Expr expr, const RangeOfInteger& range_of_integer, int levels) {
  if (!is_float(expr.type())) return range_of_integer(expr);
  if (expr.op() == Op::Literal) return RealRange{expr.value().as_double(), expr.value().as_double()};
  if (levels == 0 || expr.op() == Op::Load || expr.operands().empty()) return std::nullopt;
  const auto operand = [&](std::size_t i) {
    std::optional<RealRange> range = unrounded(expr[i], range_of_integer, levels - 1);
    if (is_float(expr[i].type())) range = in_type(expr[i].type(), range);
    return in_type(expr.type(), range);
  };
  const std::optional<RealRange> a = operand(0);
  if (!a || expr.op() == Op::Cast) return a;
  if (expr.op() == Op::Call) return of_call(expr.function(), *a);
  if (expr.op() == Op::Neg) return RealRange{-a->high, -a->low};
  const std::optional<RealRange> b = expr.operands().size() == 2 ? operand(1) : std::nullopt;
  return b ? of_binary(expr.op(), *a, *b) : std::nullopt;
}

}  // namespace

std::optional<RealRange> real_range(Expr expr, const RangeOfInteger& range_of_integer) {
  return in_type(expr.type(), unrounded(expr, range_of_integer, kMostLevels));
}

}  // namespace tc
