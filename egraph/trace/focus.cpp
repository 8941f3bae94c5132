#include <tc/egraph/trace/focus.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/edit.h>

namespace tc::egraph {
namespace {

bool uses_any(const Stmt& stmt, const NameSet& names) {
  bool found = false;
  for_each_expr(stmt, [&](Expr e) { found = found || mentions_any(e, names); });
  return found;
}

template <class Kind>
std::size_t count_in(const Focus& focus, const Program& program) {
  std::size_t count = 0;
  walk(program.stmts, [&](const Stmt& stmt) { count += stmt.as<Kind>() != nullptr && focus.has(stmt.location); });
  return count;
}

/// What is on the statement's own lines.
std::string heading_of(const Stmt& stmt) {
  Program alone{{Stmt{.node = stmt.node}}};
  edit_blocks(alone.stmts.front(), [](Block& body) { body = {}; });
  const std::string text = to_string(alone);
  std::string heading;
  for (const auto line : std::views::split(text, '\n')) {
    const std::string_view own(line.begin(), line.end());
    if (own.find_first_not_of(" {}") != std::string_view::npos) heading.append(own) += '\n';
  }
  return heading;
}

}  // namespace

Focus::Focus(int line) {
  if (line != 0) lines_.insert(line);
}

void Focus::follow(const Program& before, const Program& after) {
  // The counts tell a statement that went from one that was renamed or rewritten.
  const bool has_lost_lets = count_in<Let>(*this, after) < count_in<Let>(*this, before);
  if (count_in<If>(*this, after) < count_in<If>(*this, before)) follow_conditions(before, after);
  if (has_lost_lets) follow_lets(before, after);
}

void Focus::follow_lets(const Program& before, const Program& after) {
  const NameSet kept = names_declared_in(after.stmts);
  NameSet inlined;
  walk(before.stmts, [&](const Stmt& stmt) {
    const bool is_user = uses_any(stmt, inlined);
    const auto* let = stmt.as<Let>();
    if (let != nullptr && !kept.contains(let->var.text()) && (is_user || has(stmt.location)))
      inlined.insert(let->var.text());
    if (is_user) lines_.insert(stmt.location.line);
  });
}

void Focus::follow_conditions(const Program& before, const Program& after) {
  std::set<std::pair<int, std::uint32_t>> unchanged;
  std::vector<Expr> conditions;
  walk(before.stmts, [&](const Stmt& stmt) {
    const auto* branch = stmt.as<If>();
    if (branch == nullptr) return;
    unchanged.emplace(stmt.location.line, branch->condition.id());
    if (has(stmt.location)) conditions.push_back(branch->condition);
  });
  walk(after.stmts, [&](const Stmt& stmt) {
    const auto* branch = stmt.as<If>();
    if (branch == nullptr || unchanged.contains({stmt.location.line, branch->condition.id()})) return;
    for (Expr rest = branch->condition; rest.op() == Op::And; rest = rest[0]) {
      if (std::ranges::count(conditions, rest[1]) > 0) lines_.insert(stmt.location.line);
    }
  });
}

std::string Focus::excerpt(const Program& program, const Program& earlier) const {
  const NameSet old_names = names_declared_in(earlier.stmts);
  std::vector<const Stmt*> all;
  walk(program.stmts, [&](const Stmt& stmt) { all.push_back(&stmt); });
  NameSet used;
  std::vector<const Stmt*> shown;
  for (const Stmt* stmt : std::views::reverse(all)) {
    const auto* let = stmt->as<Let>();
    const bool is_new_part = let != nullptr && used.contains(let->var.text()) && !old_names.contains(let->var.text());
    if (!is_new_part && !has(stmt->location)) continue;
    shown.push_back(stmt);
    for_each_expr(*stmt, [&](Expr e) {
      for (const Expr part : parts_of(e)) used.insert(part.text());
    });
  }
  std::string text;
  for (const Stmt* stmt : std::views::reverse(shown)) text += heading_of(*stmt);
  return text;
}

}  // namespace tc::egraph
