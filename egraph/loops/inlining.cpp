#include <algorithm>

#include <tc/egraph/loops/passes.h>
#include <tc/ir/edit.h>
#include <tc/ir/rewrite.h>

namespace tc::egraph {
namespace {

/// Sharing names a value again afterwards, but not under every guard, so the text must not be able to explode.
constexpr std::size_t kLargestValue = 64;

/// The rules take long over divisions that are multiplied with each other or stacked high, and gain nothing.
bool is_knotted(Expr value) {
  constexpr std::ptrdiff_t kMostDivisions = 3;
  const auto divisions = [](Expr e) { return std::ranges::count_if(parts_of(e), is_division, &Expr::op); };
  return divisions(value) > kMostDivisions || std::ranges::any_of(parts_of(value), [&](Expr e) {
           return e.op() == Op::Mul && divisions(e[0]) > 0 && divisions(e[1]) > 0;
         });
}

/// The lets that a loop inside their scope uses.
NameSet used_in_inner_loops(const std::vector<Stmt>& stmts) {
  NameSet used;
  std::unordered_map<std::string_view, int> depths;
  const std::function<void(const std::vector<Stmt>&, int)> visit = [&](const std::vector<Stmt>& list, int depth) {
    for (const Stmt& stmt : list) {
      const bool repeats = stmt.as<PolyFor>() != nullptr;
      for_each_expr(stmt, [&](Expr e) {
        for (const Expr part : parts_of(e)) {
          const auto found = part.op() == Op::Var ? depths.find(part.text()) : depths.end();
          if (found != depths.end() && (repeats || found->second < depth)) used.insert(part.text());
        }
      });
      if (const auto* let = stmt.as<Let>()) depths[let->var.text()] = depth;
      const bool is_loop = repeats || stmt.as<For>() != nullptr;
      for_each_block(stmt, [&](const Block& block) { visit(block.stmts, depth + (is_loop ? 1 : 0)); });
    }
  };
  visit(stmts, 0);
  return used;
}

class Inliner : public ScopedWalk {
 public:
  Inliner(const Workshop& workshop, const Program& program, const Plan& plan)
      : ScopedWalk(workshop), plan_(plan), used_in_loops_(used_in_inner_loops(program.stmts)) {}

 private:
  void handle(Stmt stmt, StatementList& list) override {
    if (!values_.empty()) edit_exprs(stmt, [this](Expr& e) { e = substitute(context_, e, values_); });
    const auto* let = stmt.as<Let>();
    if (let == nullptr || !is_inlined(*let)) {
      ScopedWalk::handle(std::move(stmt), list);
      return;
    }
    values_.emplace(let->var, converted(context_, let->value, let->var.type()));
    list.drop(std::move(stmt));
    note_change();
  }

  bool is_inlined(const Let& let) {
    const Type type = let.var.type();
    if (!let.value || let.value.has_load() || has_events(let.value) || !is_known(type) || !is_known(let.value.type())) {
      return false;
    }
    if (plan_.exported.contains(let.var.text())) return false;
    if (let.value.operands().empty() && let.value.type() == type) return true;
    if ((!is_index(type) && type != Type::Bool) || printed_size(let.value, kLargestValue) == kLargestValue)
      return false;
    if (is_knotted(let.value)) return false;
    // A value that is not safe by itself might never get out of the loop again.
    return !used_in_loops_.contains(let.var.text()) || is_safe(converted(context_, let.value, type));
  }

  const Plan& plan_;
  NameSet used_in_loops_;
  std::unordered_map<Expr, Expr> values_;
};

}  // namespace

bool inline_lets(const Workshop& workshop, Program& program, const Plan& plan) {
  return Inliner(workshop, program, plan).run(program);
}

}  // namespace tc::egraph
