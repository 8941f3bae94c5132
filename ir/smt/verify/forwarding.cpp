#include <tc/ir/smt/verify/forwarding.h>

#include <algorithm>
#include <set>

#include <tc/ir/smt/verify/names.h>
#include <tc/ir/smt/verify/nest.h>
#include <tc/ir/transform/edit.h>

namespace tc::smt {
namespace {

constexpr std::uint32_t kDeepestValue = 100;

/// The lets and branches that load something which may have changed where their value is needed.
std::set<const Stmt*> stale_values(const Nest& nest) {
  const std::vector<Nest::Site>& sites = nest.sites();
  std::vector<std::unordered_set<Expr>> loads(sites.size());
  for (const Nest::Access& access : nest.accesses()) loads[access.site].insert(access.cell);
  std::unordered_map<Expr, std::vector<std::size_t>> users;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    for (const Expr part : parts_of(sites[i].terms)) {
      if (part.op() == Op::Var) users[part].push_back(i);
    }
  }

  std::set<const Stmt*> stale;
  for (std::size_t i = 0; i < sites.size(); ++i) {
    const bool is_let = sites[i].stmt->as<Let>() != nullptr;
    std::vector<std::size_t> needed = is_let ? users[sites[i].declared] : std::vector<std::size_t>();
    for (std::size_t under = i + 1; sites[i].stmt->as<If>() != nullptr && under < sites[i].end; ++under)
      needed.push_back(under);
    const auto has_changed = [&](std::size_t user) {
      return std::ranges::any_of(loads[i], [&](Expr cell) { return nest.may_write_between(cell, i, user); });
    };
    if (std::ranges::any_of(needed, has_changed)) {
      stale.insert(sites[i].stmt);
    } else if (is_let) {
      for (const std::size_t user : needed) loads[user].insert(loads[i].begin(), loads[i].end());
    }
  }
  return stale;
}

class Forwarder {
 public:
  Forwarder(Obligations& shared, std::set<const Stmt*> stale) : shared_(shared), stale_(std::move(stale)) {}

  std::vector<Stmt> forward(const std::vector<Stmt>& stmts) {
    std::vector<Stmt> result;
    for (auto stmt = stmts.begin(); stmt != stmts.end() && !is_too_deep; ++stmt) append(*stmt, result);
    return result;
  }

  bool is_too_deep = false;

 private:
  void append(const Stmt& source, std::vector<Stmt>& result) {
    Stmt stmt = source;
    edit_exprs(stmt, [&](Expr& e) { e = forwarded_(e); });
    if (const auto* let = source.as<Let>()) {
      const Expr value = converted(context_, stmt.as<Let>()->value, let->var.type());
      is_too_deep |= value.depth() > kDeepestValue;
      if (stale_.contains(&source)) {
        values_[let->var.text()] = keep(let->var.text(), value, source, result);
        return;
      }
      values_[let->var.text()] = value;
      stmt.node = Evaluate{value};
    } else if (auto* branch = stmt.as<If>()) {
      if (stale_.contains(&source)) {
        branch->condition = keep(numbered("(condition)", shared_.memory.tick()),
                                 converted(context_, branch->condition, Type::Bool), source, result);
      }
      branch->then.stmts = forward(source.as<If>()->then.stmts);
      branch->otherwise->stmts = forward(source.as<If>()->otherwise->stmts);
    } else if (auto* loop = stmt.as<For>()) {
      loop->body.stmts = forward(source.as<For>()->body.stmts);
    }
    result.push_back(std::move(stmt));
  }

  /// Stores `value` in a new local, and returns its cell.
  Expr keep(std::string_view name, Expr value, const Stmt& source, std::vector<Stmt>& result) {
    const Expr zero = context_.integer(Type::Int32, 0);
    const Expr cell = context_.load(name, value.type(), {&zero, 1});
    const Buffer local{std::string(name), value.type(), {context_.integer(Type::Int32, 1)}};
    result.push_back({.node = Allocate{local}, .location = source.location});
    result.push_back({.node = Store{cell, value}, .location = source.location});
    return cell;
  }

  Obligations& shared_;
  Context& context_ = shared_.context;
  std::set<const Stmt*> stale_;
  std::unordered_map<std::string_view, Expr> values_;
  Rebuilder forwarded_{[this](Expr e, Operands operands) {
    const auto found = e.op() == Op::Var ? values_.find(e.text()) : values_.end();
    return found != values_.end() ? converted(context_, found->second, e.type()) : context_.with_operands(e, operands);
  }};
};

}  // namespace

std::optional<std::vector<Stmt>> forward_lets(Obligations& shared, const Lowering& lowering,
                                              const std::vector<Stmt>& stmts) {
  Forwarder forwarder(shared, stale_values(Nest(shared, lowering, stmts)));
  std::vector<Stmt> result = forwarder.forward(stmts);
  return forwarder.is_too_deep ? std::nullopt : std::optional(std::move(result));
}

}  // namespace tc::smt
