#include <tc/rules/statement.h>

#include <algorithm>

#include <tc/ir/definition.h>

namespace tc::rules {
namespace {

class StatementWriter {
 public:
  std::string write(const Rule& rule) && {
    text_ = rule.fast_math ? "over the reals\n" : "exactly\n";
    for (const RuleInstance& instance : rule.instances) {
      add_line("for ", instance.variables);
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
      const bool is_defined = is_defined_call(expr);
      const std::uint64_t bits = is_defined ? number_of(Definition::of(expr)) : expr.value().bits;
      text_.append(is_defined ? "function" : std::to_string(static_cast<int>(expr.op())));
      text_.append(" ").append(type_name(expr.type())).append(" ").append(std::to_string(bits));
      text_.append(" ").append(expr.text());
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
