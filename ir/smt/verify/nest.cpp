#include <tc/ir/smt/verify/nest.h>

#include <algorithm>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/transform/conditions.h>

namespace tc::smt {

bool only_computes(const std::vector<Stmt>& stmts) {
  bool is_plain = true;
  walk(stmts, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](Expr e) { is_plain &= !has_events(e); });
    if (const auto* loop = stmt.as<For>()) {
      is_plain &= loop->kind != LoopKind::ThreadBind && is_integer(loop->var.type());
    } else if (const auto* let = stmt.as<Let>()) {
      is_plain &= let->value && let->var.type() != Type::Opaque;
    } else {
      is_plain &= stmt.as<PolyFor>() == nullptr && stmt.as<FunctionDef>() == nullptr && !is_shared_buffer(stmt);
    }
  });
  return is_plain;
}

bool has_loops(const std::vector<Stmt>& stmts) {
  return any_statement({stmts}, [](const Stmt& stmt) { return stmt.as<For>() != nullptr; });
}

bool mentions(const Stmt& outer, std::string_view name) {
  bool is_found = false;
  walk(outer, [&](const Stmt& stmt) { for_each_expr(stmt, [&](Expr e) { is_found |= mentions_any(e, {name}); }); });
  return is_found;
}

Nest::Nest(Obligations& shared, Lowering lowering, const std::vector<Stmt>& stmts, const Nest* model)
    : shared_(shared),
      context_(shared.context),
      lowering_(std::move(lowering)),
      model_(model),
      memory_(shared.memory),
      written_(shared.buffers, shared.givens.no_alias) {
  // No load in here is taken for one that an earlier let has made.
  memory_.change_all();
  lowering_.apply_effects(stmts, written_);
  add(stmts, {}, context_.boolean(true));
}

const Nest::Site* Nest::site_from(std::uint32_t origin) const {
  const auto found = by_origin_.find(origin);
  return found == by_origin_.end() ? nullptr : &sites_[found->second];
}

const Nest::Site* Nest::declaration_of(Expr cell) const {
  const auto found = locals_.find(without_version(cell.text()));
  return found == locals_.end() ? nullptr : &sites_[found->second];
}

std::vector<Expr> Nest::counters_of(const Site& site) const {
  std::vector<Expr> counters;
  for (const Enclosure& enclosure : site.around) {
    if (const Expr counter = sites_[enclosure.site].declared) counters.push_back(counter);
  }
  return counters;
}

std::vector<Expr> Nest::owners_of(Expr cell) const {
  const Site* declaration = declaration_of(cell);
  return declaration != nullptr ? counters_of(*declaration) : std::vector<Expr>();
}

bool Nest::may_write(Expr cell) const {
  return declaration_of(cell) != nullptr || written_.has_changed(without_version(cell.text()));
}

bool Nest::reads_written(Expr term) const {
  return term.has_load() &&
         std::ranges::any_of(parts_of(term), [&](Expr e) { return e.op() == Op::Load && may_write(e); });
}

bool Nest::may_write_between(Expr cell, std::size_t from, std::size_t to) const {
  // In a loop that starts after `from`, a store further down runs before the next trip's `to`.
  std::size_t end = to;
  for (const Enclosure& enclosure : sites_[to].around) {
    const Site& site = sites_[enclosure.site];
    if (enclosure.site > from && site.stmt->as<For>() != nullptr) end = std::max(end, site.end);
  }
  return std::ranges::any_of(accesses_, [&](const Access& access) {
    return access.is_store && from < access.site && access.site < end && may_alias(access.cell, cell);
  });
}

bool Nest::may_alias(Expr a, Expr b) const {
  const std::string_view first = without_version(a.text());
  const std::string_view second = without_version(b.text());
  if (first == second) return true;
  if (declaration_of(a) != nullptr || declaration_of(b) != nullptr) return false;
  return written_.may_overlap(first) || written_.may_overlap(second);
}

void Nest::add(const std::vector<Stmt>& stmts, const std::vector<Enclosure>& around, Expr domain) {
  for (const Stmt& stmt : stmts) {
    const std::size_t number = sites_.size();
    Site site{&stmt, around, domain};
    add_expressions(site);
    declare(site);
    by_origin_.emplace(stmt.origin, number);
    sites_.push_back(site);

    const auto enter = [&](const Block& block, bool is_else, Expr condition) {
      std::vector<Enclosure> inner = around;
      inner.push_back({number, is_else});
      add(block.stmts, inner, conjoin(context_, domain, condition));
    };
    if (const auto* loop = stmt.as<For>()) {
      const auto bound = [&](std::size_t i) { return converted(context_, site.values[i], loop->var.type()); };
      enter(loop->body, false, is_between(context_, bound(0), site.declared, bound(1)));
    } else if (const auto* branch = stmt.as<If>()) {
      const Expr truth = converted(context_, site.values[0], Type::Bool);
      enter(branch->then, false, truth);
      enter(*branch->otherwise, true, context_.unary(Op::Not, truth));
    }
    sites_[number].end = sites_.size();
  }
}

void Nest::add_expressions(Site& site) {
  Rebuilder value_of([&](Expr e, Operands operands) {
    if (const auto let = lets_.find(e); let != lets_.end()) return let->second;
    if (e.op() != Op::Load || !may_write(e)) return context_.with_operands(e, operands);
    return *variables_.insert(context_.var("loaded " + std::to_string(variables_.size()), e.type())).first;
  });
  const auto add_access = [&](Expr load, bool is_store) {
    const Expr term = lowering_.lower(load, memory_);
    std::vector<Expr> indices;
    for (const Expr index : term.operands()) indices.push_back(value_of(index));
    accesses_.push_back({sites_.size(), context_.with_operands(term, indices), is_store});
  };
  std::vector<Expr> sources;
  for_each_expr(*site.stmt, [&](Expr e) {
    sources.push_back(e);
    site.terms.push_back(lowering_.lower(e, memory_));
    site.values.push_back(value_of(site.terms.back()));
  });
  // A store stands for the loads of its own cell too, since it conflicts with all that they do.
  const auto* store = site.stmt->as<Store>();
  for (const Expr part : parts_of(sources)) {
    if (part.op() == Op::Load) add_access(part, store != nullptr && part == store->target);
  }
}

void Nest::declare(Site& site) {
  constexpr std::uint32_t kDeepestValue = 48;
  const Site* counterpart = model_ != nullptr ? model_->site_from(site.stmt->origin) : nullptr;
  const auto named = [&](std::string_view own, Type type) {
    return context_.var(counterpart != nullptr && counterpart->declared ? counterpart->declared.text() : own, type);
  };
  const auto* loop = site.stmt->as<For>();
  const auto* let = site.stmt->as<Let>();
  if (loop != nullptr || let != nullptr) {
    const Expr var = loop != nullptr ? loop->var : let->var;
    site.declared = named(var.text(), var.type());
    lowering_.bind(var, site.declared);
    variables_.insert(site.declared);
    if (let != nullptr && site.values[0].depth() <= kDeepestValue)
      lets_[site.declared] = converted(context_, site.values[0], var.type());
  } else if (const auto* local = site.stmt->as<Allocate>()) {
    site.declared = named(local->buffer.name, local->buffer.element);
    lowering_.bind_buffer(local->buffer.name, std::string(site.declared.text()));
    locals_[site.declared.text()] = sites_.size();
    if (model_ == nullptr) shared_.buffers[local->buffer.name] = {site.values, true};
  }
}

}  // namespace tc::smt
