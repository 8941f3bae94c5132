#include <tc/ir/eval/step.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <vector>

#include <tc/ir/text/printer.h>

namespace tc {
namespace {

constexpr std::uint32_t kMaxQuotedDepth = 6;

std::string fault_text(Fault fault, Type type) {
  if (fault == Fault::DivisionByZero) return "division by zero";
  if (fault == Fault::LongShift) return fmt::format("a shift count outside the width of {}", type_name(type));
  return fault == Fault::Overflow ? fmt::format("{} overflow", type_name(type)) : "an operand outside the domain";
}

}  // namespace

std::optional<Value> step(Expr expr, std::span<const Value> operands) {
  if (expr.op() == Op::Cast) return convert(operands[0], expr.type());
  return expr.op() == Op::Call ? apply(expr.function(), expr.type(), operands) : apply(expr.op(), operands);
}

Fault fault_in(Expr expr, std::span<const Value> operands) {
  const Value last = convert(operands.back(), expr.type()).value_or(operands.back());
  if (is_dividing(expr) && last.bits == 0) return Fault::DivisionByZero;
  if (is_shifting(expr) && last.bits >= static_cast<std::uint64_t>(bit_width(expr.type()))) return Fault::LongShift;
  const bool overflows = is_call_of(expr, Function::Pow)
                             ? last.as_int() >= 0
                             : may_overflow(expr) || is_dividing(expr) || is_call_of(expr, Function::Gcd);
  return overflows && is_index(expr.type()) ? Fault::Overflow : Fault::Other;
}

std::string why_undefined(Expr expr, std::span<const Value> operands) {
  if (expr.op() == Op::Cast) return why_unconvertible(operands[0], expr.type());
  std::vector<std::string> texts;
  for (const Value operand : operands) texts.push_back(to_string(operand));
  return fmt::format("{} in {}, on {}", fault_text(fault_in(expr, operands), expr.type()), quoted(expr, "an operation"),
                     fmt::join(texts, " and "));
}

std::string why_unconvertible(Value value, Type type) {
  return fmt::format("{} is outside the range of {}", to_string(value), type_name(type));
}

std::string quoted(Expr expr, std::string_view otherwise) {
  return expr.depth() <= kMaxQuotedDepth ? fmt::format("`{}`", to_string(expr)) : std::string(otherwise);
}

}  // namespace tc
