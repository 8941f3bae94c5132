#include <tc/ir/analysis/free_names.h>

#include <algorithm>
#include <iterator>

#include <tc/ir/analysis/name_walk.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/conventions.h>

namespace tc {
namespace {

class FreeNames : public NameWalk<Expr> {
 public:
  Declarations take(const Conventions& conventions) {
    // A bare parameter that is never used still has the type that its name implies.
    for (auto& [name, declaration] : names_) {
      if (declaration.type == Type::Unknown) declaration.type = conventions.type_of(name).value_or(Type::Unknown);
    }
    return std::move(names_);
  }

 private:
  void visit(Stmt& stmt) override {
    if (const auto* function = stmt.as<FunctionDef>()) {
      for (const Parameter& parameter : function->parameters) add(parameter.name, {parameter.type, parameter.shape});
    }
    NameWalk::visit(stmt);
  }

  void use(Expr& root, Stmt& /*stmt*/) override {
    for (const Expr e : parts_of(root)) {
      if (e.op() == Op::Extern) add(callee_key(e.text()), declaration_of(e));
      if (e.op() != Op::Var && e.op() != Op::Load) continue;
      if (variable(e.text()) == nullptr && local(e.text()) == nullptr) add(e.text(), {e.type(), {}});
    }
  }

  Expr meaning_of(Expr& var, Expr /*value*/, Stmt& /*stmt*/) override { return var; }

  /// The first known type of a name stands.
  void add(std::string_view name, const Declaration& declaration) {
    Declaration& entry = names_.try_emplace(std::string(name), declaration).first->second;
    if (entry.type == Type::Unknown) entry = declaration;
  }

  Declarations names_;
};

}  // namespace

Declarations free_names(const Program& program) {
  FreeNames names;
  names.read(program.stmts);
  return names.take(conventions_of(dialect_of(program.stmts)));
}

std::vector<Expr> variables_in(std::vector<Expr> roots) {
  std::erase(roots, Expr());
  std::vector<Expr> parts = parts_of(roots);
  std::erase_if(parts, [](Expr e) { return e.op() != Op::Var; });
  return parts;
}

Declaration declaration_of(Expr call) {
  Declaration declaration{call.type(), {}};
  if (!call.is_pure_call()) return declaration;
  std::ranges::transform(call.operands(), std::back_inserter(declaration.parameters.emplace()), &Expr::type);
  return declaration;
}

}  // namespace tc
