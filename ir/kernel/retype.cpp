#include <tc/ir/kernel/retype.h>

#include <fmt/format.h>

#include <tc/ir/analysis/name_walk.h>
#include <tc/ir/check.h>
#include <tc/ir/conventions.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/operators.h>
#include <tc/ir/text/overloads.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

class Retyper : public NameWalk<Type> {
 public:
  Retyper(Context& context, const Declarations& names) : context_(context), names_(names) {}

 private:
  void use(Expr& e, Stmt& stmt) override {
    e = Rebuilder([this](Expr model, Operands operands) { return rebuilt(model, operands); })(e);
    if (stmt.as<For>() != nullptr) require_integer(e.type(), "a loop's bound");
    if (stmt.as<Allocate>() != nullptr) require_integer(e.type(), "an extent");
    if (const auto* poly = stmt.as<PolyFor>(); poly != nullptr && &e == &poly->step) {
      require_integer(common_type(poly->var.type(), e.type()), "a loop's counter");
    }
  }

  Type meaning_of(Expr& var, Expr value, Stmt& stmt) override {
    if (is_known(var.type())) return var.type();
    const Type type = value ? value.type() : Type::Float32;
    const auto* loop = stmt.as<For>();
    var = context_.var(var.text(), loop != nullptr ? common_type(type, loop->end.type()) : type);
    return var.type();
  }

  Expr rebuilt(Expr model, Operands operands) {
    check_call(model);
    const Op op = model.op();
    if (op == Op::Var) {
      const Type* declared = variable(model.text());
      return context_.var(model.text(), declared != nullptr ? *declared : names_.find(model.text())->second.type);
    }
    if (op == Op::Load) return load(model.text(), operands);
    if (is_defined_call(model)) return expand_calls(context_, context_.with_operands(model, operands));
    if (op == Op::Call) return call(model, operands);
    if (op == Op::Extern) {
      const text::Definitions callee = text::definitions_named(&names_, model.text());
      if (!callee.empty()) return expand_calls(context_, resolved_call(callee, operands));
    }
    const Expr expr = context_.with_operands(model, operands);
    if (works_on_bits(op)) require_integer(expr.type(), "the operand of a bit operation");
    if (is_floor(op)) require_integer(expr.type(), "the operand of a floor division");
    return expr;
  }

  Expr resolved_call(text::Definitions callee, Operands operands) {
    std::vector<text::Argument> arguments;
    for (const Expr operand : operands) arguments.push_back({operand, {}});
    if (const Expr made = text::best_call(context_, callee, arguments, false)) return made;
    throw Error(text::why_no_call(callee, arguments) + ", or, as an argument has no declared type, give it with --type",
                location());
  }

  Expr load(std::string_view name, Operands indices) {
    if (local(name) == nullptr && !names_.contains(name)) name = conventions_of(context_).memory_named(name);
    const Allocate* made = local(name);
    const Declaration buffer =
        made != nullptr ? Declaration{made->buffer.element, made->buffer.shape} : names_.find(name)->second;
    if (buffer.shape && indices.size() != 1 && indices.size() != buffer.shape->size()) {
      throw Error(
          fmt::format("`{}` has {} dimensions, but {} indices here", name, buffer.shape->size(), indices.size()),
          location());
    }
    for (const Expr index : indices) require_integer(index.type(), "an index");
    return context_.load(name, buffer.type, indices);
  }

  Expr call(Expr model, Operands arguments) {
    const Domain domain = function_info(model.function()).domain;
    Type type = is_known(model.type()) ? model.type() : text::common_type_of(arguments);
    if (!is_known(model.type()) && domain == Domain::Float && !is_float(type)) type = Type::Float32;
    if (domain == Domain::Integer) require_integer(type, "the operand of a bit operation");
    return context_.call(model.function(), type, arguments, model.text());
  }

  void require_integer(Type type, std::string_view what) const {
    if (!is_float(type)) return;
    throw Error(fmt::format("{} is {}, not an integer; give the types with --type", what, type_name(type)), location());
  }

  Context& context_;
  const Declarations& names_;
};

}  // namespace

void apply_types(Context& context, Block& body, const Declarations& names) { Retyper(context, names).run(body.stmts); }

}  // namespace tc
