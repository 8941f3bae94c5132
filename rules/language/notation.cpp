#include <tc/rules/language/notation.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/definition.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/language/rule_checks.h>

namespace tc::rules {
namespace {

constexpr std::size_t kLineWidth = 120;

std::string literal_text(Value value, bool has_neighbour) {
  if (is_index(value.type)) {
    const bool is_narrow = value.as_int() > INT32_MIN && value.as_int() <= INT32_MAX;
    return is_narrow ? number_text(value) : to_string(Value{Type::Int64, value.bits});
  }
  const bool is_plain =
      is_float(value.type) ? std::isfinite(value.as_double()) : value.as_int() >= 0 || is_signed(value.type);
  return has_neighbour && is_plain ? number_text(value) : to_string(value);
}

/// Brackets also go where C's precedence surprises: around bit operators, and between `and` and `or`.
bool needs_brackets(Op outer, Op inner, bool is_second) {
  const int outer_rank = op_info(outer).precedence;
  const int inner_rank = op_info(inner).precedence;
  if (inner_rank == 0) return false;
  if (is_unary(outer) || inner_rank < outer_rank || (inner_rank == outer_rank && is_second)) return true;
  if (is_comparison(outer) && is_comparison(inner)) return true;
  return outer != inner && (works_on_bits(outer) || works_on_bits(inner) || (is_logical(outer) && is_logical(inner)));
}

std::string text_of(Expr e, bool has_neighbour) {
  e = without_widening(e);
  if (e.op() == Op::Literal) return literal_text(e.value(), has_neighbour);
  if (e.op() == Op::Var) return std::string(e.text());

  const bool is_typed = e.op() != Op::Cast && std::ranges::any_of(value_operands(e), [](Expr operand) {
                          return operand.op() != Op::Literal;
                        });
  const OpInfo& info = op_info(e.op());
  std::vector<std::string> operands;
  for (const Expr operand : e.operands()) {
    std::string text = text_of(operand, is_typed);
    const bool is_signed_twice = e.op() == Op::Neg && (text.starts_with('-') || operand.op() == Op::Literal);
    if (!info.symbol.empty() && (is_signed_twice || needs_brackets(e.op(), operand.op(), !operands.empty())))
      text = fmt::format("({})", text);
    operands.push_back(std::move(text));
  }
  if (!info.symbol.empty()) {
    return info.arity == 1 ? fmt::format("{}{}", info.symbol, operands[0])
                           : fmt::format("{} {} {}", operands[0], info.symbol, operands[1]);
  }
  if (is_call_of(e, Function::BitCast)) return fmt::format("bit_cast<{}>({})", type_name(e.type()), operands[0]);
  std::string_view name = info.call_name;
  if (e.op() == Op::Cast) name = type_name(e.type());
  if (e.op() == Op::Call) name = is_defined_call(e) ? Definition::of(e).name : function_info(e.function()).name;
  return fmt::format("{}({})", name, fmt::join(operands, ", "));
}

std::string_view declared_type(Type type, Typing typing, bool depends_on_width) {
  if (is_index(type) && !depends_on_width) return "int";
  if (typing == Typing::WholeFamilies && type == Type::Float32) return "float";
  return typing == Typing::WholeFamilies && type == Type::UInt32 ? "uint" : type_name(type);
}

}  // namespace

std::string notation_of(Expr e) { return text_of(e, false); }

std::string notation_of(Expr left, Expr right, Expr condition) {
  return notation_of(left) + (right ? " => " + text_of(right, true) : "") +
         (condition ? "  if " + notation_of(condition) : "");
}

std::string write_rule(std::string_view name, const RuleInstance& instance, bool fast_math, Typing typing) {
  const bool depends_on_width = std::ranges::any_of(parts_of(std::vector{instance.left, instance.right}), sees_width);
  std::vector<std::string> variables;
  for (const Expr variable : instance.variables) {
    const bool is_constant = std::ranges::count(instance.constants, variable) != 0;
    variables.push_back(fmt::format("{}: {}{}", variable.text(), is_constant ? "const " : "",
                                    declared_type(variable.type(), typing, depends_on_width)));
  }
  std::string text = fmt::format("{}rule {}({}):", fast_math ? "fast_math " : "", name, fmt::join(variables, ", "));
  const std::string whole = notation_of(instance.left, instance.right, instance.condition);
  if (text.size() + whole.size() < kLineWidth) {
    text += ' ' + whole;
  } else if (whole.size() + 4 <= kLineWidth || !instance.condition) {
    text += "\n    " + whole;
  } else {
    text += "\n    " + notation_of(instance.left, instance.right, {}) + "\n    if " + notation_of(instance.condition);
  }
  for (const Expr lemma : instance.lemmas) text += "\n  have " + notation_of(lemma);
  return text + '\n';
}

std::optional<Rule> read_rule(std::string text) {
  try {
    return std::move(parse_rules(Source{"<suggestion>", std::move(text)}).front());
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace tc::rules
