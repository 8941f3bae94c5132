#include <tc/ir/kernel/retype.h>

#include <fmt/format.h>

#include <unordered_map>

#include <tc/ir/check.h>
#include <tc/ir/conventions.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/scoped_map.h>
#include <tc/ir/text/overloads.h>

namespace tc {
namespace {

class Retyper {
 public:
  Retyper(Context& context, const Declarations& names) : context_(context), names_(names) {
    for (const auto& [name, declaration] : names) {
      variables_.add(name, declaration.type);
      buffers_.add(name, declaration);
    }
  }

  void visit(Block& block) {
    const auto visit_all = [&] {
      for (Stmt& stmt : block.stmts) {
        location_ = stmt.location;
        std::visit([&](auto& node) { visit(node); }, stmt.node);
      }
    };
    variables_.in_scope([&] { buffers_.in_scope(visit_all); });
  }

 private:
  void visit(For& loop) {
    update(loop.begin);
    update(loop.end);
    const Type type = common_type(loop.begin.type(), loop.end.type());
    require_integer(type, "a loop's bound");
    variables_.in_scope([&] {
      declare(loop.var, type);
      visit(loop.body);
    });
  }

  void visit(PolyFor& loop) {
    update(loop.begin);
    variables_.in_scope([&] {
      declare(loop.var, loop.begin.type());
      update(loop.condition);
      update(loop.step);
      require_integer(common_type(loop.var.type(), loop.step.type()), "a loop's counter");
      visit(loop.body);
    });
  }

  void visit(If& branch) {
    update(branch.condition);
    visit(branch.then);
    if (branch.otherwise) visit(*branch.otherwise);
  }

  void visit(Let& let) {
    if (let.value) update(let.value);
    declare(let.var, let.value ? let.value.type() : Type::Float32);
  }

  void visit(Allocate& local) {
    for (Expr& extent : local.buffer.shape) {
      update(extent);
      require_integer(extent.type(), "an extent");
    }
    buffers_.add(local.buffer.name, {local.buffer.element, local.buffer.shape});
  }

  void visit(Store& store) {
    update(store.target);
    update(store.value);
  }

  void visit(Evaluate& statement) { update(statement.value); }
  void visit(Assume& fact) { update(fact.condition); }

  void visit(ScheduleBlock& block) {
    for (Binding& binding : block.bindings) update(binding.value);
    variables_.in_scope([&] {
      for (Binding& binding : block.bindings) declare(binding.var, binding.value.type());
      visit(block.body);
    });
  }

  // `find_free_names` refuses these.
  void visit(FunctionDef& /*function*/) {}
  void visit(Wrapper& /*wrapper*/) {}

  void declare(Expr& var, Type if_unknown) {
    if (!is_known(var.type())) var = context_.var(var.text(), if_unknown);
    variables_.add(var.text(), var.type());
  }

  void update(Expr& expr) {
    std::unordered_map<Expr, Expr> done;
    expr = retyped(expr, done);
  }

  Expr retyped(Expr expr, std::unordered_map<Expr, Expr>& done) {
    if (expr.op() == Op::Var) return context_.var(expr.text(), *variables_.find(expr.text()));
    if (const auto found = done.find(expr); found != done.end()) return found->second;
    std::vector<Expr> operands;
    for (const Expr operand : expr.operands()) operands.push_back(retyped(operand, done));
    return done[expr] = rebuilt(expr, operands);
  }

  Expr rebuilt(Expr model, Operands operands) {
    check_call(model);
    const Op op = model.op();
    if (op == Op::Load) return load(model.text(), operands);
    if (is_defined_call(model)) return expand_calls(context_, context_.with_operands(model, operands));
    if (op == Op::Call) return call(model, operands);
    if (op == Op::Extern) {
      const text::Definitions callee = text::definitions_named(&names_, model.text());
      if (!callee.empty()) return expand_calls(context_, resolved_call(callee, operands));
    }
    const Expr expr = context_.with_operands(model, operands);
    if (works_on_bits(op)) require_integer(expr.type(), "the operand of a bit operation");
    return expr;
  }

  Expr resolved_call(text::Definitions callee, Operands operands) {
    std::vector<text::Argument> arguments;
    for (const Expr operand : operands) arguments.push_back({operand, {}});
    if (const Expr made = text::best_call(context_, callee, arguments, false)) return made;
    throw Error(text::why_no_call(callee, arguments) + ", or, as an argument has no declared type, give it with --type",
                location_);
  }

  Expr load(std::string_view name, Operands indices) {
    if (buffers_.find(name) == nullptr) name = conventions_of(context_).memory_named(name);
    const Declaration& buffer = *buffers_.find(name);
    if (buffer.shape && indices.size() != 1 && indices.size() != buffer.shape->size()) {
      throw Error(
          fmt::format("`{}` has {} dimensions, but {} indices here", name, buffer.shape->size(), indices.size()),
          location_);
    }
    for (const Expr index : indices) require_integer(index.type(), "an index");
    return context_.load(name, buffer.type, indices);
  }

  Expr call(Expr model, Operands arguments) {
    const Domain domain = function_info(model.function()).domain;
    Type type = model.type();
    if (!is_known(type)) {
      type = arguments[0].type();
      for (const Expr argument : arguments) type = common_type(type, argument.type());
      if (domain == Domain::Float && !is_float(type)) type = Type::Float32;
    }
    if (domain == Domain::Integer) require_integer(type, "the operand of a bit operation");
    return context_.call(model.function(), type, arguments, model.text());
  }

  void require_integer(Type type, std::string_view what) const {
    if (!is_float(type)) return;
    throw Error(fmt::format("{} is {}, not an integer; give the types with --type", what, type_name(type)), location_);
  }

  Context& context_;
  const Declarations& names_;
  ScopedMap<std::string, Type> variables_;
  ScopedMap<std::string, Declaration> buffers_;
  Location location_;
};

}  // namespace

void apply_types(Context& context, Block& body, const Declarations& names) { Retyper(context, names).visit(body); }

}  // namespace tc
