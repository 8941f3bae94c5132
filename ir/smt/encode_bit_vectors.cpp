#include <bit>
#include <utility>

#include <tc/ir/smt/encoder.h>

namespace tc::smt {
namespace {

unsigned width_of(const z3::expr& value) { return value.get_sort().bv_size(); }

z3::expr like(const z3::expr& model, int number) { return model.ctx().bv_val(number, width_of(model)); }

z3::expr bit_is_set(const z3::expr& value, unsigned place) { return value.extract(place, place) == 1; }

/// The place of the highest set bit among the lowest `bits`, or -1.
z3::expr highest_bit(const z3::expr& value, unsigned bits) {
  z3::expr place = like(value, -1);
  for (unsigned i = 0; i < bits; ++i) place = z3::ite(bit_is_set(value, i), like(value, static_cast<int>(i)), place);
  return place;
}

/// The place of the lowest set bit among the lowest `bits`, or `bits`.
z3::expr lowest_bit(const z3::expr& value, int bits) {
  z3::expr place = like(value, bits);
  for (int i = bits - 1; i >= 0; --i) place = z3::ite(bit_is_set(value, i), like(value, i), place);
  return place;
}

z3::expr count_bits(const z3::expr& value, unsigned bits) {
  // No integer has fewer bits, and they hold any count.
  constexpr unsigned kCounterWidth = 8;
  z3::expr count = value.ctx().bv_val(0, kCounterWidth);
  for (unsigned i = 0; i < bits; ++i) count = count + z3::zext(value.extract(i, i), kCounterWidth - 1);
  return z3::zext(count, width_of(value) - kCounterWidth);
}

}  // namespace

z3::expr Encoder::resize(const z3::expr& value, bool is_signed, unsigned width) {
  if (width == width_of(value)) return value;
  if (width < width_of(value))
    return value.is_numeral() ? value.extract(width - 1, 0).simplify() : value.extract(width - 1, 0);
  return is_signed ? z3::sext(value, width - width_of(value)) : z3::zext(value, width - width_of(value));
}

z3::expr Encoder::bit_vector_wrap(const z3::expr& value, Type from, Type to) {
  const z3::expr wrapped = resize(value, is_signed(from), bit_width(to));
  return is_index(to) ? resize(wrapped, true, encoding_.index_width()) : wrapped;
}

z3::expr Encoder::bit_vector_divide(Op op, Type type, const z3::expr& a, const z3::expr& b) {
  // By a power of two it is a shift or a mask, where Z3 would build a whole divider.
  if (std::uint64_t divisor = 0; b.is_numeral() && b.is_numeral_u64(divisor) && std::has_single_bit(divisor) &&
                                 std::cmp_less(std::bit_width(divisor), width_of(b))) {
    const int count = std::countr_zero(divisor);
    z3::expr floored = is_remainder(op) ? a & (b - 1) : (is_signed(type) ? z3::ashr(a, count) : z3::lshr(a, count));
    if (is_floor(op) || !is_signed(type)) return floored;
    const z3::expr rounds_up = bit_is_set(a, width_of(a) - 1) && (a & (b - 1)) != 0;
    return z3::ite(rounds_up, is_remainder(op) ? floored | -b : floored + 1, floored);
  }
  // Z3's remainders by zero are the dividend already.
  if (op == Op::Mod) return is_signed(type) ? z3::srem(a, b) : z3::urem(a, b);
  if (op == Op::FloorMod) return is_signed(type) ? z3::smod(a, b) : z3::urem(a, b);
  z3::expr quotient = is_signed(type) ? a / b : z3::udiv(a, b);
  if (op == Op::FloorDiv && is_signed(type)) {
    quotient = z3::ite(z3::srem(a, b) != 0 && (a < 0) != (b < 0), quotient - 1, quotient);
  }
  return z3::ite(b == 0, b, quotient);
}

z3::expr Encoder::bit_vector_shift(Op op, Type type, const z3::expr& a, const z3::expr& count) {
  const z3::expr right = is_signed(type) ? z3::ashr(a, count) : z3::lshr(a, count);
  const std::string name = (op == Op::Shl ? "shl!" : "shr!") + std::string(is_index(type) ? "" : type_name(type));
  const z3::expr undefined = type == Type::Bool ? z3::ite(unknown(name, type, {a, count}), like(a, 1), like(a, 0))
                                                : unknown(name, type, {a, count});
  const int largest_count = (is_index(type) ? 64 : bit_width(type)) - 1;
  return z3::ite(z3::ule(count, largest_count), op == Op::Shl ? z3::shl(a, count) : right, undefined);
}

z3::expr Encoder::bit_vector_operate(Op op, Type type, const z3::expr& a, const z3::expr& b) {
  if (is_shift(op)) return bit_vector_shift(op, type, a, b);
  if (is_division(op)) return bit_vector_divide(op, type, a, b);
  if (is_comparison(op) && !is_signed(type)) return op == Op::Lt ? z3::ult(a, b) : z3::ule(a, b);
  if (op == Op::BitNot) return ~a;
  if (op == Op::BitXor) return a ^ b;
  if (is_bitwise(op)) return op == Op::BitAnd ? a & b : a | b;
  return ordered_ring(op, a, b);
}

z3::expr Encoder::bit_vector_call(Function function, Type type, const z3::expr& a, const z3::expr& b) {
  const int bits = bit_width(type);
  const auto where = [&](const z3::expr& is_defined, const z3::expr& result) {
    const std::string name = "undefined" + std::to_string(static_cast<int>(function)) + std::string(type_name(type));
    return z3::ite(is_defined, result, unknown(name, type, {a, b}));
  };
  // An int32 or int64 has a bit pattern only while it fits its type.
  const z3::expr fits = bit_vector_wrap(a, type, type) == a;
  switch (function) {
    case Function::LogicalShr: {
      const z3::expr shifted = z3::lshr(resize(a, false, bits), resize(b, false, bits));
      return where(fits && z3::ult(b, bits), bit_vector_wrap(shifted, type, type));
    }
    case Function::Clz:
      return where(fits, like(a, bits - 1) - highest_bit(a, bits));
    case Function::Ctz:
      return z3::ite(a == 0, like(a, bits), lowest_bit(a, is_index(type) ? kShiftLimit : bits));
    case Function::Popc:
      return where(fits, count_bits(a, bits));
    case Function::Pow2:
      return where(z3::ult(a, is_index(type) ? 64 : bits - (is_signed(type) ? 1 : 0)), z3::shl(like(a, 1), a));
    case Function::ILog2:
      return where(is_signed(type) ? a > 0 : a != 0, highest_bit(a, width_of(a)));
    default:
      return approximate(function, type, {a, b});
  }
}

}  // namespace tc::smt
