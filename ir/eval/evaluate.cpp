#include <tc/ir/eval/evaluate.h>

#include <fmt/format.h>

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <type_traits>
#include <utility>
#include <vector>

#include <tc/ir/definition.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/eval/unbounded.h>
#include <tc/ir/support/deep_stack.h>

namespace tc {
namespace {

bool is_true(const TotalValue& total) {
  return is_index(total.value.type) ? total.number != 0 : tc::is_true(total.value);
}

/// `Scalar` is Value for the machine's meaning and TotalValue for the total one. The first failure ends the evaluation.
template <class Scalar>
class Evaluator {
 public:
  using Result = std::optional<Scalar>;

  Evaluator(const Valuation& variables, Meaning meaning, const ReadCell& read, Outcome& failure)
      : variables_(variables), meaning_(meaning), read_(read), failure_(failure) {}

  Result value_of(Expr expr) {
    if (expr.op() == Op::Literal && is_known(expr.type())) return Scalar(expr.value());
    if (const auto found = known_.find(expr); found != known_.end()) return found->second;
    Result result = compute(expr);
    if (result) known_.emplace(expr, *result);
    return result;
  }

 private:
  Result compute(Expr expr) {
    const Op op = expr.op();
    if ((op == Op::Load && !read_) || op == Op::Extern || op == Op::Verbatim || !is_known(expr.type())) {
      return fail(quoted(expr, "a term") + " has no known value");
    }
    if (op == Op::Var) return variable(expr);
    if (is_lazy(op)) return lazy(expr);
    if (is_defined_call(expr)) return value_of(expand_call(bodies_ ? *bodies_ : bodies_.emplace(), expr));
    boost::container::small_vector<Scalar, 2> values;
    for (const Expr operand : expr.operands()) {
      Result value = value_of(operand);
      if (!value) return std::nullopt;
      values.push_back(std::move(*value));
    }
    const std::span<const Scalar> operands(values.data(), values.size());
    if (op == Op::Load) return cell(expr, operands);
    if (meaning_ == Meaning::Unbounded && is_division(op) && !is_float(expr.type())) {
      const Result divisor = convert(operands.back(), expr.type());
      if (divisor && !is_true(*divisor))
        return fail("division by zero in " + quoted(expr, "an operation"), Fault::DivisionByZero);
    }
    if (Result result = step(expr, operands)) return result;
    if constexpr (std::is_same_v<Scalar, Value>) {
      failure_.fault_type = expr.type();
      return fail(why_undefined(expr, operands), fault_in(expr, operands));
    } else {
      return fail(quoted(expr, "an operation") + " is an unknown function of its operands here");
    }
  }

  Result variable(Expr var) {
    const auto found = variables_.find(var.text());
    if (found == variables_.end()) return fail(fmt::format("`{}` has no value", var.text()));
    const std::optional<Value> value = convert(found->second, var.type());
    return value ? Result(Scalar(*value)) : fail(why_unconvertible(found->second, var.type()));
  }

  Result cell(Expr load, std::span<const Scalar> operands) {
    std::vector<Value> indices;
    for (const Scalar& operand : operands) {
      if constexpr (std::is_same_v<Scalar, Value>) {
        indices.push_back(operand);
      } else if (const std::optional<Value> index = operand.to_machine()) {
        indices.push_back(*index);
      } else {
        return fail("an index does not fit int64");
      }
    }
    Outcome found = read_(load, indices);
    return found.value ? Result(Scalar(*found.value)) : fail(std::move(found.reason));
  }

  Result lazy(Expr expr) {
    const Result condition = value_of(expr[0]);
    if (!condition) return std::nullopt;
    const bool holds = is_true(*condition);
    if (expr.op() == (holds ? Op::Or : Op::And)) return Scalar(Value::boolean(holds));
    const Result chosen = value_of(expr[expr.op() == Op::Select && !holds ? 2 : 1]);
    if (!chosen) return std::nullopt;
    Result converted = convert(*chosen, expr.type());
    return converted ? converted : fail("an integer is too large to convert");
  }

  Result fail(std::string reason, Fault fault = Fault::Other) {
    failure_.reason = std::move(reason);
    failure_.fault = fault;
    return std::nullopt;
  }

  const Valuation& variables_;
  Meaning meaning_;
  const ReadCell& read_;
  Outcome& failure_;
  /// Owns the expansions of calls.
  std::optional<Context> bodies_;
  boost::unordered_flat_map<Expr, Scalar> known_;
};

}  // namespace

Outcome evaluate(Expr expr, const Valuation& variables, Meaning meaning, const ReadCell& read) {
  Outcome outcome;
  with_stack_for(expr.depth(), [&] {
    if (meaning == Meaning::Machine) {
      outcome.value = Evaluator<Value>(variables, meaning, read, outcome).value_of(expr);
    } else if (const auto total = Evaluator<TotalValue>(variables, meaning, read, outcome).value_of(expr)) {
      outcome.value = total->to_machine();
      if (outcome.value) return;
      outcome.large_number = total->number.str();
      outcome.reason = outcome.large_number + " does not fit int64";
    }
  });
  return outcome;
}

std::string number_text(Value value) {
  if (value.type == Type::Bool) return value.bits != 0 ? "true" : "false";
  if (!is_float(value.type)) return is_signed(value.type) ? std::to_string(value.as_int()) : std::to_string(value.bits);
  const double number = value.as_double();
  const std::string digits =
      value.type == Type::Float64 ? fmt::format("{}", number) : fmt::format("{}", static_cast<float>(number));
  return digits.find_first_not_of("-0123456789") == std::string::npos ? digits + ".0" : digits;
}

std::string values_text(const Valuation& variables) {
  std::string text;
  for (const auto& [name, value] : variables) text += (text.empty() ? "" : ", ") + name + " = " + number_text(value);
  return text;
}

}  // namespace tc
