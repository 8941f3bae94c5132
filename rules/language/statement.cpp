#include <tc/rules/language/statement.h>

#include <algorithm>

#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/operators.h>

namespace tc::rules {
namespace {

/// The type tells the two `log2` apart, and the number of operands the two `-`.
std::string_view name_of_operation(Expr expr) {
  const Op op = expr.op();
  if (op == Op::Call) return function_info(expr.function()).name;
  if (const OpInfo& info = op_info(op); info.arity > 0) return info.call_name.empty() ? info.symbol : info.call_name;
  return op == Op::Cast ? "cast" : "variable";
}

class StatementWriter {
 public:
  std::string write(const Rule& rule) && {
    text_ = rule.fast_math ? "over the reals\n" : "exactly\n";
    for (const RuleInstance& instance : rule.instances) {
      add_line("for ", instance.variables);
      for (const Type type : instance.declared_types) text_.append(type_name(type)) += ' ';
      add_line("const ", instance.constants);
      add_line("equate ", {instance.left, instance.right, instance.condition});
      add_line("have ", instance.lemmas);
    }
    // A body may call further functions, which makes the list grow.
    for (std::size_t written = 0; written < functions_.size();) {
      const Definition& function = *functions_[written++];
      add_body(function.total);
      for (const Definition::Body& body : function.bodies) add_body(body);
      text_ += "end\n";
    }
    return std::move(text_);
  }

 private:
  /// A call's own bits are an address, which differs from run to run.
  std::uint64_t number_of(const Definition& function) {
    const auto place = static_cast<std::size_t>(std::ranges::find(functions_, &function) - functions_.begin());
    if (place == functions_.size()) functions_.push_back(&function);
    return place;
  }

  /// Unlike the printed form, this gives the type of every node and the exact bits of every literal.
  void add(Expr expr) {
    text_ += '(';
    if (expr) {
      if (is_defined_call(expr)) {
        text_ += "function " + std::to_string(number_of(Definition::of(expr)));
      } else {
        text_ += expr.op() == Op::Literal ? std::to_string(expr.value().bits) : std::string(name_of_operation(expr));
      }
      text_.append(" ").append(type_name(expr.type())).append(" ").append(expr.text());
      for (const Expr operand : expr.operands()) add(operand);
    }
    text_ += ')';
  }

  void add_line(const char* heading, const std::vector<Expr>& exprs) {
    text_ += heading;
    for (const Expr expr : exprs) add(expr);
    text_ += '\n';
  }

  void add_body(const Definition::Body& body) {
    add_line("function of ", body.parameters);
    add_line("is ", {body.value});
  }

  std::string text_;
  std::vector<const Definition*> functions_;
};

}  // namespace

std::string statement_of(const Rule& rule) { return StatementWriter().write(rule); }

}  // namespace tc::rules
