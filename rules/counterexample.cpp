#include <tc/rules/counterexample.h>

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <random>

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/operations.h>

namespace tc::rules {
namespace {

constexpr std::size_t kFewestChoices = 4;

std::vector<Value> plain_floats() {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  std::vector<Value> values;
  for (const double number : {0.0,       1.0,        -0.0,       -1.0,     std::numeric_limits<double>::quiet_NaN(),
                              kInfinity, -kInfinity, 2.0,        0.5,      -2.0,
                              3.0,       -0.5,       1.5,        0.1,      7.0,
                              65504.0,   0x1p-24,    0x1p-133,   0x1p-149, 0x1p-1074,
                              0x1p24,    0x1p53,     0x1.fep127, 0x1p1023}) {
    values.push_back(Value::real(Type::Float64, number));
  }
  return values;
}

std::vector<Value> plain_integers() {
  std::vector<Value> values;
  const auto add = [&](std::int64_t number) {
    values.push_back(Value::integer(Type::Int64, number));
    values.push_back(Value::integer(Type::Int64, -number));
  };
  for (const int number : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 12, 15, 16, 31, 32, 63, 64}) add(number);
  for (const int bits : {7, 8, 15, 16, 31, 32}) {
    add((std::int64_t{1} << bits) - 1);
    add(std::int64_t{1} << bits);
  }
  add(INT64_MAX);
  values.push_back(Value::integer(Type::Int64, INT64_MIN));
  return values;
}

/// Values of `type`, the plainest first.
std::vector<Value> plain_values(Type type) {
  std::vector<Value> values;
  for (const Value wide : is_float(type) ? plain_floats() : plain_integers()) {
    const std::optional<Value> value = convert(wide, type);
    if (value && std::ranges::count(values, *value) == 0) values.push_back(*value);
  }
  return values;
}

Valuation valuation_at(const RuleInstance& instance, const Point& point) {
  Valuation valuation;
  for (std::size_t i = 0; i < point.size(); ++i) valuation.emplace(instance.variables[i].text(), point[i]);
  return valuation;
}

std::optional<Value> value_of(Expr expr, const Valuation& valuation) {
  return evaluate(expr, valuation, Meaning::Total).value;
}

bool meets_condition(const RuleInstance& instance, const Valuation& valuation) {
  return !instance.condition || value_of(instance.condition, valuation) == Value::boolean(true);
}

bool sides_differ(const RuleInstance& instance, const Valuation& valuation) {
  const std::optional<Value> left = value_of(instance.left, valuation);
  const std::optional<Value> right = value_of(instance.right, valuation);
  return left && right && left->bits != right->bits;
}

std::string show(std::optional<Value> value) {
  if (!value) return "unknown";
  if (value->type == Type::Bool) return value->bits != 0 ? "true" : "false";
  if (is_signed(value->type)) return std::to_string(value->as_int());
  if (is_unsigned(value->type)) return std::to_string(value->bits);
  const double number = value->as_double();
  const std::string digits =
      value->type == Type::Float64 ? fmt::format("{}", number) : fmt::format("{}", static_cast<float>(number));
  return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

}  // namespace

bool is_counterexample(const RuleInstance& instance, const Point& point) {
  const Valuation valuation = valuation_at(instance, point);
  return meets_condition(instance, valuation) && sides_differ(instance, valuation);
}

Sampling sample(const RuleInstance& instance, int count) {
  std::vector<std::vector<Value>> choices;
  choices.reserve(instance.variables.size());
  for (const Expr variable : instance.variables) choices.push_back(plain_values(variable.type()));

  Sampling sampling;
  std::minstd_rand random;  // NOLINT(bugprone-random-generator-seed): every run is to try the same points.
  Point point(choices.size());
  for (int i = 0; i < count && !sampling.counterexample; ++i) {
    // Few choices make conditions such as `a % b == 0` likely; many reach the edges.
    const std::size_t reach = kFewestChoices << (i % 5);
    for (std::size_t j = 0; j < point.size(); ++j) point[j] = choices[j][random() % std::min(reach, choices[j].size())];
    const Valuation valuation = valuation_at(instance, point);
    if (!meets_condition(instance, valuation)) continue;
    sampling.met_condition = true;
    if (sides_differ(instance, valuation)) sampling.counterexample = point;
  }
  return sampling;
}

Point shrink(const RuleInstance& instance, Point counterexample) {
  for (bool changed = true; changed;) {
    changed = false;
    for (std::size_t i = 0; i < counterexample.size(); ++i) {
      Point plainer = counterexample;
      for (const Value value : plain_values(instance.variables[i].type())) {
        if (value == counterexample[i]) break;
        plainer[i] = value;
        if (!is_counterexample(instance, plainer)) continue;
        counterexample = plainer;
        changed = true;
        break;
      }
    }
  }
  return counterexample;
}

std::string describe_counterexample(const RuleInstance& instance, const Point& counterexample) {
  std::string values;
  for (std::size_t i = 0; i < counterexample.size(); ++i) {
    values += fmt::format("{} = {}{}", instance.variables[i].text(), show(counterexample[i]),
                          i + 1 < counterexample.size() ? ", " : ": ");
  }
  const Valuation valuation = valuation_at(instance, counterexample);
  return fmt::format("{}the left side is {} and the right side is {}", values, show(value_of(instance.left, valuation)),
                     show(value_of(instance.right, valuation)));
}

}  // namespace tc::rules
