#include <tc/ir/eval/sampler.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <tc/ir/eval/operations.h>

namespace tc {
namespace {

constexpr std::size_t kPlainestTried = 12;

std::vector<Value> notable_floats(const std::vector<Value>& literals) {
  using Limits = std::numeric_limits<double>;
  std::vector<Value> values;
  const auto add = [&](std::initializer_list<double> numbers) {
    for (const double number : numbers) values.push_back(Value::real(Type::Float64, number));
  };
  add({0.0, 1.0, -0.0, -1.0, 2.0, Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity()});
  for (const double number : {0.5, 2.0, 3.0, 1.5, 0.1, 7.0}) add({number, -number});
  // For each format: the largest number, the smallest denormal and normal ones, and where whole numbers begin to round.
  for (const double number : {65504.0, 0x1p-24, 0x1p-14, 0x1p11, 0x1.fep127, 0x1p-133, 0x1p8, 0x1.fffffep127, 0x1p-149,
                              0x1p-126, 0x1p24, Limits::max(), Limits::denorm_min(), Limits::min(), 0x1p53}) {
    add({number, -number});
  }
  values.insert(values.end(), literals.begin(), literals.end());
  return values;
}

std::vector<Value> notable_integers(const std::vector<Value>& literals) {
  std::vector<Value> values;
  const auto add = [&](std::uint64_t number) {
    values.push_back({Type::Int64, number});
    values.push_back({Type::Int64, 0 - number});
  };
  const auto add_around = [&](std::uint64_t number) {
    for (const std::uint64_t near : {number - 1, number, number + 1}) add(near);
  };
  for (const unsigned number : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12}) add(number);
  for (const int bits : {4, 5, 6, 7, 8, 15, 16, 31, 32, 63}) add_around(std::uint64_t{1} << bits);
  for (const Value literal : literals) {
    if (is_integer(literal.type)) add_around(literal.bits);
  }
  return values;
}

Value nearest(Type type, Value number) { return convert(number, type).value_or(Value{type, 0}); }
Value nearest(Type type, std::int64_t number) { return nearest(type, Value::integer(Type::Int64, number)); }

}  // namespace

Sampler::Sampler(std::function<std::uint64_t()> bits, Operands parts) : bits_(std::move(bits)) {
  for (const Expr part : parts) {
    if (part.op() == Op::Literal) literals_.push_back(part.value());
  }
}

const std::vector<Value>& Sampler::notable(Type type) {
  std::vector<Value>& values = notable_[type];
  if (!values.empty()) return values;
  for (const Value wide : is_float(type) ? notable_floats(literals_) : notable_integers(literals_)) {
    const std::optional<Value> value = convert(wide, type);
    if (value && std::ranges::count(values, *value) == 0) values.push_back(*value);
  }
  return values;
}

Value Sampler::draw(Type type, int size) {
  if (type == Type::Bool) return Value::boolean(one_in(2));
  const std::vector<Value>& values = notable(type);
  // Most values stay small at any size: a fault usually needs all but one or two of them to be.
  if (below(std::size_t{3} * kFullSize) < static_cast<std::size_t>(size)) {
    return one_in(4) ? any_bits(type) : values[below(values.size())];
  }
  const std::size_t reach = 2 + below(2 + (static_cast<std::size_t>(size) / 5));
  if (is_float(type)) return values[below(std::min(values.size(), reach * 3))];
  const auto magnitude = static_cast<std::int64_t>(below(reach + 1));
  return nearest(type, one_in(is_signed(type) ? 2 : 8) ? -magnitude : magnitude);
}

Value Sampler::draw_near_literal(Type type) {
  if (literals_.empty()) return draw(type);
  const Value literal = literals_[below(literals_.size())];
  return nearest(type, is_integer(literal.type) ? Value{Type::Int64, literal.bits + below(3) - 1} : literal);
}

Value Sampler::draw_harmless(Type type) {
  if (!is_float(type)) return {type, type == Type::Bool ? below(2) : 1 + below(6)};
  return nearest(type, Value::real(Type::Float64, (static_cast<double>(bits_() >> 11) * 0x1p-52) - 1));
}

Value Sampler::any_bits(Type type) {
  const auto bits = static_cast<std::int64_t>(bits_());
  if (!is_float(type)) return nearest(type, bits >> below(64));
  return nearest(type,
                 Value::real(Type::Float64, std::ldexp(static_cast<double>(bits), static_cast<int>(below(24)) - 75)));
}

double Sampler::weight(Value value) {
  const std::vector<Value>& values = notable(value.type);
  if (is_float(value.type)) return std::log2(1 + std::ranges::find(values, value) - values.begin());
  const double number = is_signed(value.type) ? static_cast<double>(value.as_int()) : static_cast<double>(value.bits);
  return std::log2(std::abs(number) + (number < 0 ? 1.5 : 1.0));
}

std::vector<Value> Sampler::plainer_than(Value value) {
  std::vector<Value> values = notable(value.type);
  if (is_integer(value.type)) {
    values.resize(std::min(values.size(), kPlainestTried));
    for (const int share : {2, 4, 16}) {
      const std::uint64_t step =
          is_signed(value.type) ? static_cast<std::uint64_t>(value.as_int() / share) : value.bits / share;
      values.push_back({value.type, value.bits - step});
    }
  }
  std::erase_if(values, [&, limit = weight(value)](Value other) { return weight(other) >= limit; });
  return values;
}

}  // namespace tc
