#include <tc/ir/transform/narrow.h>

#include <algorithm>
#include <utility>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

constexpr std::int64_t kLongestShift = 30;

bool is_long(Type type) { return type == Type::Int64 || type == Type::UInt64; }

/// The value of a literal of any integer type, if an int64 holds it.
std::optional<std::int64_t> number_in(Expr e) {
  const bool is_plain = e.op() == Op::Literal && is_unsigned(e.type()) && e.value().as_int() >= 0;
  return is_plain ? e.value().as_int() : constant_in(e);
}

}  // namespace

Expr Narrower::narrow(Expr e) {
  const Expr result = in_type(narrowed(e), e.type());
  made_ = {};
  quotients_ = {};
  return result;
}

bool Narrower::retype(Expr& var, std::initializer_list<Expr*> values) {
  const auto can_narrow = [&](const Expr* value) {
    return holds_all_of(var.type(), value->type()) && !has_events(*value) && is_small(*value, without_widening(*value));
  };
  if (!narrows_all() || !is_long(var.type()) || !std::ranges::all_of(values, can_narrow)) return false;
  for (Expr* value : values) *value = in_type(*value, Type::Int32);
  var = maker_.var(var.text(), Type::Int32);
  return true;
}

Expr Narrower::in_type(Expr e, Type type) {
  if (e.type() == type) return e;
  const std::optional<std::int64_t> number = number_in(e);
  return number && (is_long(type) || fits(e)) ? maker_.integer(type, *number) : maker_.cast(type, e);
}

bool Narrower::fits(Expr e) {
  if (const std::optional<std::int64_t> number = number_in(e)) {
    return *number >= -kLargestNarrow && *number <= kLargestNarrow;
  }
  return has_magnitude_up_to(e, kLargestNarrow);
}

bool Narrower::is_natural(Expr e) {
  const std::optional<std::int64_t> number = number_in(e);
  return number ? *number >= 0 : is_unsigned(e.type()) || is_never_negative(e);
}

Expr Narrower::narrowed(Expr e) {
  if (const auto found = made_.find(e); found != made_.end()) return found->second;
  std::vector<Expr> operands;
  operands.reserve(e.operands().size());
  for (std::size_t i = 0; i < e.operands().size(); ++i) operands.push_back(narrowed_operand(e, i));
  const Expr made = operands.empty() && e.op() != Op::Var ? e : rebuilt(e, operands);
  return made_[e] = made;
}

Expr Narrower::narrowed_operand(Expr e, std::size_t i) {
  if (!is_guarded(e, i) || e.has_extern() || guards_left_ == 0 || e[0].depth() > kDeepestGuard) return narrowed(e[i]);
  auto outside = std::exchange(made_, {});
  --guards_left_;
  Expr made;
  under_guard(e[0], guard_truth(e, i), [&] { made = narrowed(e[i]); });
  ++guards_left_;
  made_ = std::move(outside);
  return made;
}

// Kept out of `narrowed`, so that recursion takes little stack.
[[gnu::noinline]] Expr Narrower::rebuilt(Expr e, std::vector<Expr>& operands) {
  if ((e.op() == Op::Var || e.op() == Op::Load) && !has_events(e)) return access(e, operands);
  if (e.op() == Op::Cast && is_index(operands[0].type()) && is_known(e.type())) {
    const bool is_idle = e.type() == Type::Int64 || e.type() == operands[0].type() ||
                         (e.type() == Type::UInt64 && operands[0].type() == Type::Int32 && is_natural(e[0]));
    return is_idle ? operands[0] : maker_.cast(e.type(), operands[0]);
  }
  if (e.op() == Op::Call && is_dividing(e) && e.type() == Type::Int64 && narrows_all() && !has_events(e)) {
    const Op op = e.function() == Function::Mod ? Op::FloorMod : Op::Mod;
    const Expr made = narrowed(maker_.binary(op, converted(maker_, e[0], e.type()), converted(maker_, e[1], e.type())));
    if (made.type() == Type::Int32) return made;
  }
  if (!has_events(e) && ignores_width(e, operands)) {
    if (is_division(e.op()) && is_natural(e[0]) && is_natural(e[1])) return without_sign(e, operands);
    if (const Expr made = in_int32(e, operands)) return made;
  }
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = in_type(operands[i], e[i].type());
  return maker_.with_operands(e, operands);
}

/// Whether `e` gives the same number in int32, as long as it and its operands fit.
bool Narrower::ignores_width(Expr e, const std::vector<Expr>& operands) {
  const Op op = e.op();
  if (!is_numeric(op) && !is_comparison(op) && op != Op::Select) return false;
  const bool wraps = operand_type(e) == Type::UInt64;
  if (wraps && (can_overflow(op) || op == Op::BitNot)) return false;
  for (std::size_t i = op == Op::Select ? 1 : 0; i < operands.size(); ++i) {
    if (!is_index(e[i].type()) && e[i].type() != Type::UInt64) return false;
    if (wraps && !(is_natural(e[i]) && is_small(e[i], operands[i]))) return false;
  }
  if (!is_shift(op)) return true;
  const std::optional<std::int64_t> count = number_in(e[1]);
  return is_natural(e[1]) && (count ? *count <= kLongestShift : has_magnitude_up_to(e[1], kLongestShift));
}

Expr Narrower::in_int32(Expr e, std::vector<Expr> operands) {
  const bool divides = is_division(e.op());
  if (!is_long(operand_type(e)) || (!narrows_all() && !divides)) return {};
  const std::size_t first = e.op() == Op::Select ? 1 : 0;
  for (std::size_t i = first; i < operands.size(); ++i) {
    if (!is_small(e[i], operands[i])) return {};
  }
  // The least int32 over -1 overflows.
  if (divides ? !is_natural(e[1]) && !fits(e[0]) : can_overflow(e.op()) && !fits(e)) return {};
  for (std::size_t i = 0; i < operands.size(); ++i)
    operands[i] = in_type(operands[i], i < first ? e[i].type() : Type::Int32);
  ++narrowed_count_;
  return maker_.with_operands(e, operands);
}

/// Both operands are at least 0, so every kind of division agrees.
Expr Narrower::without_sign(Expr e, const std::vector<Expr>& operands) {
  const bool is_narrow = is_small(e[0], operands[0]) && is_small(e[1], operands[1]);
  const Type type = is_narrow ? Type::UInt32 : Type::UInt64;
  const auto unsigned_form = [&](Expr operand) {
    operand = without_widening(operand);
    return converted(maker_, quotients_.contains(operand) ? operand[0] : operand, type);
  };
  // Beside a uint32, an int32 literal converts; and the two print alike.
  const std::optional<std::int64_t> number = number_in(operands[1]);
  const Expr divisor = number ? maker_.integer(is_narrow ? Type::Int32 : type, *number) : unsigned_form(operands[1]);
  const Expr result = maker_.binary(is_remainder(e.op()) ? Op::Mod : Op::Div, unsigned_form(operands[0]), divisor);
  narrowed_count_ += is_narrow && is_long(e.type()) ? 1 : 0;
  return *quotients_.insert(maker_.cast(is_narrow && narrows_all() ? Type::Int32 : e.type(), result)).first;
}

}  // namespace tc
