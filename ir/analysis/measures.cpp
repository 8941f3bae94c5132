#include <tc/ir/analysis/measures.h>
#include <tc/ir/transform/edit.h>

#include <algorithm>

namespace tc {

NameSet names_declared_in(const std::vector<Stmt>& stmts) {
  NameSet names;
  walk(stmts, [&](const Stmt& stmt) {
    for_each_declared(stmt, [&](Expr var) { names.insert(var.text()); });
    if (const auto* local = stmt.as<Allocate>()) names.insert(local->buffer.name);
  });
  return names;
}

bool mentions_any(Expr e, const NameSet& names) {
  return std::ranges::any_of(parts_of(e), [&](Expr part) {
    return (part.op() == Op::Var || part.op() == Op::Load) && names.contains(part.text());
  });
}

std::size_t printed_size(Expr e, std::size_t limit) {
  if (e.depth() >= limit) return limit;
  std::size_t size = 1;
  for (const Expr operand : e.operands()) {
    if (size < limit) size += printed_size(operand, limit - size);
  }
  return size;
}

std::size_t printed_size(const std::vector<Stmt>& stmts, std::size_t limit) {
  std::size_t size = 0;
  for (const Expr e : exprs_in(stmts)) {
    if (size < limit) size += 1 + printed_size(e, limit - size);
  }
  return std::min(size, limit);
}

bool is_rearrangeable(const std::vector<Stmt>& stmts) {
  bool has_threads = false;
  walk(stmts, [&](const Stmt& stmt) { has_threads |= is_shared_buffer(stmt) || as_bound_loop(stmt) != nullptr; });
  return !has_threads && std::ranges::none_of(exprs_in(stmts), has_events);
}

bool holds_its_bounds(const For& loop) {
  const auto fits = [&](Expr bound) { return is_index(bound.type()) && holds_all_of(loop.var.type(), bound.type()); };
  return is_index(loop.var.type()) && fits(loop.begin) && fits(loop.end);
}

std::optional<std::int64_t> constant_in(Expr e) {
  e = without_widening(e);
  return e.op() == Op::Literal && is_index(e.type()) ? std::optional(e.value().as_int()) : std::nullopt;
}

Expr without_widening(Expr e) {
  while (e.op() == Op::Cast && is_index(e.type()) && is_index(e[0].type()) && e[0].type() <= e.type()) e = e[0];
  return e;
}

}  // namespace tc
