#include <tc/ir/transform/fresh_names.h>

#include <utility>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/conventions.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {

NamePool::NamePool(const Program& program, Operands others) {
  std::vector<Expr> roots = exprs_in(program.stmts);
  roots.insert(roots.end(), others.begin(), others.end());
  for (const Expr part : parts_of(roots)) used_.insert({std::string(part.text()), std::string(memory_of(part))});
  for (const std::string_view name : names_declared_in(program.stmts)) used_.emplace(name);
  for (const Stmt& stmt : program.stmts) {
    const auto* function = stmt.as<FunctionDef>();
    if (function == nullptr) continue;
    for (const Parameter& parameter : function->parameters) {
      used_.insert(parameter.name);
      // An untyped header's `_A` is the buffer `A`.
      if (parameter.name.starts_with('_')) used_.insert(parameter.name.substr(1));
    }
  }
}

std::string NamePool::fresh(std::string_view stem) {
  std::size_t& number = next_numbers_[std::string(stem)];
  for (;;) {
    std::string name = std::string(stem) + std::to_string(number++);
    if (used_.insert(name).second) return name;
  }
}

void substitute(Context& context, std::vector<Stmt>& stmts, const std::unordered_map<Expr, Expr>& replacements) {
  Rebuilder replace = substitution(context, replacements);
  edit_all(stmts, [&](Stmt& stmt) { edit_exprs(stmt, [&](Expr& e) { e = replace(e); }); });
}

Block duplicate(Context& context, const Block& block, NamePool& names) {
  Block copy{block.stmts};
  std::unordered_map<Expr, Expr> renamed;
  edit_all(copy.stmts, [&](Stmt& stmt) {
    stmt.comments.clear();
    stmt.trailing_comment.clear();
    edit_blocks(stmt, [](Block& inner) { inner.closing_comments.clear(); });
    if (auto* let = stmt.as<Let>()) {
      const Expr var = context.var(names.fresh(std::string(let->var.text()) + '_'), let->var.type());
      renamed.emplace(std::exchange(let->var, var), var);
    }
  });
  substitute(context, copy.stmts, renamed);
  return copy;
}

}  // namespace tc
