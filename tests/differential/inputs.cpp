#include <tc/tests/differential/inputs.h>

#include <cmath>
#include <limits>

#include <tc/ir/eval/operations.h>
#include <tc/ir/text/printer.h>

namespace tc::differential {
namespace {

Value extreme_value(Type type, Random& random) {
  if (is_float(type)) {
    const std::array special = {0.0, -0.0, std::nan(""), HUGE_VAL, -HUGE_VAL, 0.1, 0.5, 1e-40, 3e38, -65504.0};
    return Value::real(Type::Float64, special.at(random.below(special.size())));
  }
  // The limits of int32 matter to an int64 that might be narrowed.
  const int width =
      bit_width(type) == 64 && random.below(2) == 0 ? 32 + static_cast<int>(random.below(2)) : bit_width(type);
  const std::int64_t top = std::numeric_limits<std::int64_t>::max() >> (64 - width);
  const std::int64_t share = random.below(2) == 0 ? top : top / (1 + random.below(8));
  const std::int64_t near = share - random.below(2);
  return Value::integer(Type::Int64, random.below(2) == 0 ? near : -near - 1);
}

/// `wildness` is the chance of an extreme value, in sixteenths.
Value draw_value(Type type, int wildness, Random& random) {
  if (type == Type::Bool) return Value::boolean(random.below(2) == 0);
  Value value = Value::integer(Type::Int64, random.below(5) != 0 ? random.below(12) - 3 : random.below(200) - 60);
  if (random.below(16) < (is_index(type) ? wildness : 2 * wildness)) value = extreme_value(type, random);
  return convert(value, type).value_or(value);
}

/// A dump's sizes lie in 1..2^31-1. Declared ones may also be 0.
Value draw_size(const Case& subject, std::string_view name, Random& random) {
  if (name == "S2" && random.below(2) == 0) {
    return Value::integer(Type::Int64, std::numeric_limits<std::int32_t>::max() >> (15 * random.below(2)));
  }
  return Value::integer(Type::Int64, !subject.is_dump && random.below(8) == 0 ? 0 : 1 + random.below(6));
}

}  // namespace

Valuation Point::scalars() const {
  Valuation found;
  for (const auto& [name, argument] : values) {
    if (const auto* value = std::get_if<Value>(&argument)) found.emplace(name, *value);
  }
  return found;
}

std::vector<Argument*> Point::arguments_for(const Kernel& kernel) {
  std::vector<Argument*> arguments;
  arguments.reserve(kernel.parameters.size());
  for (const KernelParameter& parameter : kernel.parameters) {
    const auto found = values.find(is_aliased && parameter.name == "B" ? "A" : parameter.name);
    if (found == values.end()) throw Error("`" + parameter.name + "` is not an input");
    arguments.push_back(&found->second);
  }
  return arguments;
}

Point draw_point(const Case& subject, std::uint64_t seed, int number) {
  constexpr std::array kWildness = {0, 0, 2, 5};
  const int wildness = kWildness.at(number % kWildness.size());
  Point point;
  for (const Name& input : subject.inputs) {
    std::uint64_t key = Random(seed).next() + number;
    for (const char letter : input.name) key = Random(key).next() + letter;
    Random random(key);
    if (input.shape.empty()) {
      const bool is_size = input.name[0] == 'S';
      point.values.emplace(input.name,
                           is_size ? draw_size(subject, input.name, random) : draw_value(input.type, wildness, random));
      continue;
    }
    std::vector<std::int64_t> shape;
    shape.reserve(input.shape.size());
    for (const std::string& extent : input.shape) {
      shape.push_back(extent[0] == 'S' ? std::get<Value>(point.values.at(extent)).as_int() : std::stoll(extent));
    }
    Array array(input.type, std::move(shape));
    for (std::size_t i = 0; i < array.size(); ++i) array.set(i, draw_value(input.type, wildness / 2, random));
    point.values.emplace(input.name, std::move(array));
  }
  point.is_aliased = subject.is_dump && !subject.no_alias && number % 3 != 0 && point.values.contains("A") &&
                     point.values.contains("B");
  return point;
}

std::string describe(const Argument& argument) {
  const auto* array = std::get_if<Array>(&argument);
  if (array == nullptr) return to_string(std::get<Value>(argument));
  std::string text;
  for (std::size_t i = 0; i < array->size(); ++i) text += (i == 0 ? "" : " ") + to_string(array->get(i));
  return text;
}

std::string describe(const Point& point) {
  std::string text;
  for (const auto& [name, argument] : point.values) {
    text += join({"  ", name, point.is_aliased && name == "B" ? " is A" : " = " + describe(argument), "\n"});
  }
  return text;
}

}  // namespace tc::differential
