#include <algorithm>

#include <tc/egraph/passes/passes.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {
namespace {

/// Sharing names a value again afterwards, but not under every guard, so the text must not be able to explode.
constexpr std::size_t kLargestValue = 64;

/// The rules take long over divisions that are multiplied with each other or stacked high, and gain nothing.
bool has_tangled_divisions(Expr value) {
  constexpr std::ptrdiff_t kMostDivisions = 3;
  return count_divisions(value) > kMostDivisions || std::ranges::any_of(parts_of(value), [&](Expr e) {
           return e.op() == Op::Mul && count_divisions(e[0]) > 0 && count_divisions(e[1]) > 0;
         });
}

/// The uses of a let from which sharing may not get its value back.
struct RemoteUses {
  bool is_in_inner_loop = false;
  /// How many statements use it under a guard, or beside an unknown call.
  int guarded = 0;
};

std::unordered_map<std::string_view, RemoteUses> remote_uses(const std::vector<Stmt>& stmts) {
  struct Depth {
    int loops = 0;
    int branches = 0;
  };
  std::unordered_map<std::string_view, RemoteUses> uses;
  std::unordered_map<std::string_view, Depth> lets;
  const std::function<void(const std::vector<Stmt>&, Depth)> visit = [&](const std::vector<Stmt>& list, Depth depth) {
    for (const Stmt& stmt : list) {
      const bool repeats = stmt.as<PolyFor>() != nullptr;
      std::vector<Expr> roots;
      for_each_expr(stmt, [&](Expr e) { roots.push_back(e); });
      const std::vector<Expr> parts = parts_of(roots);
      const bool has_guards = std::ranges::any_of(parts, [](Expr e) { return is_lazy(e.op()) || has_events(e); });
      for (const Expr part : parts) {
        const auto found = part.op() == Op::Var ? lets.find(part.text()) : lets.end();
        if (found == lets.end()) continue;
        RemoteUses& use = uses[part.text()];
        use.is_in_inner_loop |= repeats || found->second.loops < depth.loops;
        use.guarded += has_guards || found->second.branches < depth.branches ? 1 : 0;
      }
      if (const auto* let = stmt.as<Let>()) lets[let->var.text()] = depth;
      const Depth inside{.loops = depth.loops + (repeats || stmt.as<For>() != nullptr ? 1 : 0),
                         .branches = depth.branches + (stmt.as<If>() != nullptr ? 1 : 0)};
      for_each_block(stmt, [&](const Block& block) { visit(block.stmts, inside); });
    }
  };
  visit(stmts, {});
  return uses;
}

class Inliner : public PassWalk {
 public:
  Inliner(PassContext& pass, const Program& program) : PassWalk(pass), uses_(remote_uses(program.stmts)) {}

 private:
  void handle(Stmt stmt, StatementList& list) override {
    if (!values_.empty()) edit_exprs(stmt, [this](Expr& e) { e = substitute(context_, e, values_); });
    const auto* let = stmt.as<Let>();
    if (let == nullptr || !is_inlined(*let)) {
      PassWalk::handle(std::move(stmt), list);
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
    if (pass_.exported.contains(let.var.text())) return false;
    if (let.value.operands().empty() && let.value.type() == type) return true;
    if ((!is_index(type) && type != Type::Bool) || printed_size(let.value, kLargestValue) == kLargestValue)
      return false;
    if (has_tangled_divisions(let.value)) return false;
    const RemoteUses use = uses_[let.var.text()];
    // Each guard may get its own spelling of the division, and then the copies are never shared again.
    if (use.guarded > 1 && count_divisions(let.value) > 0) return false;
    // A value that is not safe by itself might never get out of the loop again.
    return !use.is_in_inner_loop || is_safe(converted(context_, let.value, type));
  }

  std::unordered_map<std::string_view, RemoteUses> uses_;
  std::unordered_map<Expr, Expr> values_;
};

}  // namespace

bool inline_lets(PassContext& pass, Program& program) { return Inliner(pass, program).run(program); }

}  // namespace tc::egraph
