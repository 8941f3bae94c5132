#include <algorithm>

#include <tc/ir/conventions.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/support/limits.h>
#include <tc/ir/text/operators.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

/// Whether the source's name for a call still says the right type: a rewrite may have changed the operands'.
bool spelling_holds(Expr e) {
  if (e.text().empty()) return false;
  const std::optional<Callee> callee = conventions_of(e).callee_named(e.text());
  if (!callee) return false;
  const Type type = operand_type(e);
  return !is_known(type) || callee->type == type;
}

class ExprPrinter {
 public:
  ExprPrinter(std::string& out, std::size_t longest) : out_(out), longest_(longest) {}

  void print(Expr e) {
    if (out_.size() > longest_) return;
    switch (e.op()) {
      case Op::Literal:
        out_ += e.text().empty() ? to_string(e.value()) : std::string(e.text());
        return;
      case Op::Var:
        out_ += e.text();
        return;
      case Op::Load:
        return list(e.text(), '[', e.operands(), ']');
      case Op::Cast:
        return call(type_name(e.type()), e.operands());
      case Op::Neg:
        return call("-", e.operands());
      case Op::Not:
        out_ += '!';
        return print(e[0]);
      case Op::Call:
        return function(e);
      case Op::Extern:
        return call(e.text(), e.operands());
      case Op::Verbatim:
        return verbatim(e);
      default:
        return operation(e);
    }
  }

 private:
  void operation(Expr e) {
    if (const std::string_view name = conventions_of(e).call_name(e.op()); !name.empty()) {
      return call(spelling_holds(e) ? e.text() : name, e.operands());
    }
    out_ += '(';
    print(e[0]);
    out_.append(" ").append(op_info(e.op()).symbol) += ' ';
    print(e[1]);
    out_ += ')';
  }

  void function(Expr e) {
    if (is_defined_call(e)) return call(Definition::of(e).name, e.operands());
    if (spelling_holds(e)) return call(e.text(), e.operands());
    const std::string_view name = function_info(e.function()).name;
    if (e.function() == Function::BitCast)
      return call(std::string(name).append("<").append(type_name(e.type())) + '>', e.operands());
    const Type type = operand_type(e);
    if (!is_known(type) || text::common_type_of(e.operands()) == type) return call(name, e.operands());
    // The plain name takes its type from the arguments, so their conversion must show.
    out_.append(name) += '(';
    for (const Expr& argument : e.operands()) {
      if (&argument != e.operands().begin()) out_ += ", ";
      call(type_name(type), {&argument, 1});
    }
    out_ += ')';
  }

  void verbatim(Expr e) {
    std::size_t next = 0;
    for (const char c : e.text()) {
      if (c == kHole) {
        print(e[next++]);
      } else {
        out_ += c;
      }
    }
  }

  void call(std::string_view name, Operands operands) { list(name, '(', operands, ')'); }

  void list(std::string_view name, char opening, Operands operands, char closing) {
    out_.append(name) += opening;
    for (const Expr& operand : operands) {
      if (&operand != operands.begin()) out_ += ", ";
      print(operand);
    }
    out_ += closing;
  }

  std::string& out_;
  /// Printing stops past this, since sharing can make the text exponential.
  std::size_t longest_;
};

}  // namespace

std::string abridged(Expr expr, std::size_t longest) {
  if (!expr) throw Error("an expression is missing");
  std::string out;
  with_stack_for(expr.depth(), [&] { ExprPrinter(out, longest).print(expr); });
  if (out.size() > longest) out.replace(longest, std::string::npos, " ...");
  return out;
}

std::string to_string(Expr expr) {
  std::string out = abridged(expr, kMaxPrintedBytes);
  require_printable(out.size());
  return out;
}

std::string spelling_of(Expr extent) {
  return extent.op() == Op::Literal ? std::to_string(extent.value().as_int()) : to_string(extent);
}

std::string spelling_of(Type type, const std::optional<std::vector<Expr>>& shape) {
  std::string text(type_name(type));
  if (!shape) return text;
  text += '[';
  for (const Expr extent : *shape) text.append(text.ends_with('[') ? "" : ",").append(spelling_of(extent));
  return text + ']';
}

}  // namespace tc
