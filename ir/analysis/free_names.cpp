#include <tc/ir/analysis/free_names.h>

#include <algorithm>
#include <iterator>
#include <variant>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/conventions.h>
#include <tc/ir/support/scoped_map.h>

namespace tc {
namespace {

using Names = ScopedMap<std::string_view, std::monostate>;

class FreeNames {
 public:
  void visit(const std::vector<Stmt>& stmts) {
    const Names::Scope level(bound_);
    for (const Stmt& stmt : stmts) {
      visit(stmt);
      if (const auto* let = stmt.as<Let>()) bind(let->var.text());
      if (const auto* local = stmt.as<Allocate>()) bind(local->buffer.name);
    }
  }

  Declarations take(const Conventions& conventions) {
    // A bare parameter that is never used still has the type that its name implies.
    for (auto& [name, declaration] : names_) {
      if (declaration.type == Type::Unknown) declaration.type = conventions.type_of(name).value_or(Type::Unknown);
    }
    return std::move(names_);
  }

 private:
  void visit(const Stmt& stmt) {
    const Names::Scope level(bound_);
    if (const auto* function = stmt.as<FunctionDef>()) add_parameters(*function);
    if (const auto* poly = stmt.as<PolyFor>()) {
      visit(poly->begin);
      bind(poly->var.text());
    }
    for_each_expr(stmt, [&](Expr e) { visit(e); });
    if (const auto* loop = stmt.as<For>()) bind(loop->var.text());
    if (const auto* block = stmt.as<ScheduleBlock>()) {
      for (const Binding& binding : block->bindings) bind(binding.var.text());
    }
    for_each_block(stmt, [&](const Block& block) { visit(block.stmts); });
  }

  void visit(Expr root) {
    for (const Expr e : parts_of(root)) {
      if ((e.op() == Op::Var || e.op() == Op::Load) && bound_.find(e.text()) == nullptr) add(e.text(), {e.type(), {}});
      if (e.op() == Op::Extern) add(callee_key(e.text()), declaration_of(e));
    }
  }

  void add_parameters(const FunctionDef& function) {
    for (const Parameter& parameter : function.parameters) {
      add(parameter.name, {parameter.type, parameter.shape});
    }
  }

  /// The first known type of a name stands.
  void add(std::string_view name, const Declaration& declaration) {
    Declaration& entry = names_.try_emplace(std::string(name), declaration).first->second;
    if (entry.type == Type::Unknown) entry = declaration;
  }

  void bind(std::string_view name) { bound_.add(name, {}); }

  Names bound_;
  Declarations names_;
};

}  // namespace

Declarations free_names(const Program& program) {
  FreeNames names;
  names.visit(program.stmts);
  return names.take(conventions_of(dialect_of(program.stmts)));
}

Declaration declaration_of(Expr call) {
  Declaration declaration{call.type(), {}};
  if (!call.is_pure_call()) return declaration;
  std::ranges::transform(call.operands(), std::back_inserter(declaration.parameters.emplace()), &Expr::type);
  return declaration;
}

}  // namespace tc
