#include <tc/rules/proof/test_values.h>

#include <rapidcheck/Random.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include <tc/ir/eval/operations.h>

namespace tc::rules {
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

Value nearest(Type type, std::int64_t number) {
  return convert(Value::integer(Type::Int64, number), type).value_or(Value{type, 0});
}

}  // namespace

std::uint64_t RandomSource::bits() { return random_.next(); }

TestValues::TestValues(Type type, const std::vector<Value>& literals) : type_(type) {
  for (const Value wide : is_float(type) ? notable_floats(literals) : notable_integers(literals)) {
    const std::optional<Value> value = convert(wide, type);
    if (value && std::ranges::count(notable_, *value) == 0) notable_.push_back(*value);
  }
}

Value TestValues::draw(RandomSource& random, int size) const {
  if (type_ == Type::Bool) return Value::boolean(random.one_in(2));
  // Most values stay small at any size: a fault usually needs all but one or two of them to be.
  if (random.below(std::size_t{3} * kFullSize) < static_cast<std::size_t>(size)) {
    return random.one_in(4) ? any_bits(random) : notable_[random.below(notable_.size())];
  }
  const std::size_t reach = 2 + random.below(2 + (static_cast<std::size_t>(size) / 5));
  if (is_float(type_)) return notable_[random.below(std::min(notable_.size(), reach * 3))];
  const auto magnitude = static_cast<std::int64_t>(random.below(reach + 1));
  return nearest(type_, random.one_in(is_signed(type_) ? 2 : 8) ? -magnitude : magnitude);
}

Value TestValues::any_bits(RandomSource& random) const {
  const auto bits = static_cast<std::int64_t>(random.bits());
  if (!is_float(type_)) return nearest(type_, bits >> random.below(64));
  const double number = std::ldexp(static_cast<double>(bits), static_cast<int>(random.below(24)) - 75);
  return convert(Value::real(Type::Float64, number), type_).value_or(notable_.front());
}

double TestValues::weight(Value value) const {
  if (is_float(type_)) return std::log2(1 + std::ranges::find(notable_, value) - notable_.begin());
  const double number = is_signed(type_) ? static_cast<double>(value.as_int()) : static_cast<double>(value.bits);
  return std::log2(std::abs(number) + (number < 0 ? 1.5 : 1.0));
}

std::vector<Value> TestValues::plainer_than(Value value) const {
  std::vector<Value> values = notable_;
  if (is_integer(type_)) {
    values.resize(std::min(values.size(), kPlainestTried));
    for (const int share : {2, 4, 16}) {
      const std::uint64_t step =
          is_signed(type_) ? static_cast<std::uint64_t>(value.as_int() / share) : value.bits / share;
      values.push_back({type_, value.bits - step});
    }
  }
  std::erase_if(values, [&, limit = weight(value)](Value other) { return weight(other) >= limit; });
  return values;
}

}  // namespace tc::rules
