#include <tc/egraph/passes/passes.h>
#include <tc/ir/transform/edit.h>

namespace tc::egraph {
namespace {

/// Goes backward, so that a let whose only users are unused goes too.
void find_unused(const std::vector<Stmt>& stmts, NameSet& used, NameSet& unused) {
  for (auto stmt = stmts.rbegin(); stmt != stmts.rend(); ++stmt) {
    const auto* let = stmt->as<Let>();
    if (let != nullptr && let->value && is_known(let->var.type()) && !has_events(let->value) &&
        !used.contains(let->var.text())) {
      unused.insert(let->var.text());
      continue;
    }
    for_each_block(*stmt, [&](const Block& block) { find_unused(block.stmts, used, unused); });
    for_each_expr(*stmt, [&](Expr e) {
      for (const Expr part : parts_of(e)) used.insert(part.text());
    });
  }
}

void drop_lets(Block& block, const NameSet& names) {
  rebuild(block, [&](Stmt stmt, StatementList& list) {
    edit_blocks(stmt, [&](Block& inner) { drop_lets(inner, names); });
    if (const auto* let = stmt.as<Let>(); let != nullptr && names.contains(let->var.text())) {
      list.drop(std::move(stmt));
    } else {
      list.add(std::move(stmt));
    }
  });
}

}  // namespace

bool remove_unused_lets(PassContext& pass, Program& program) {
  NameSet used = pass.exported;
  NameSet unused;
  find_unused(program.stmts, used, unused);
  if (!unused.empty()) edit_as_block(program, [&](Block& block) { drop_lets(block, unused); });
  return !unused.empty();
}

}  // namespace tc::egraph
