// Follows values that have moved to a new local buffer: an accumulator, a panel, or a local with a cell for each lane.
//
// Each check shows that one program may stand for a rewritten copy of itself, in which the two programs keep their
// values in the same places again. The comparison then goes on with that copy, and proves the rest.
//
//   T a[1]; a[0] = 0; for (k, ..) a[0] = a[0] + x[k]; y[i] = a[0]      does what  y[i] = 0; for (k, ..) y[i] = y[i] +
//   x[k] T p[4]; for (k, 0, 4) p[k] = x[2 * k]; for (j, 0, 4) f(p[j])       does what  for (j, 0, 4) f(x[2 * j]) T
//   v[8]; for (l, 0, 8) { v[l] = x[l]; f(v[l]) }                     does what  for (l, 0, 8) { T v = x[l]; f(v) }
//
// A condition that is not shown ends the check in a divergence, since the change may be right for another reason.
#include <algorithm>
#include <iterator>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/smt/verify/comparison.h>
#include <tc/ir/smt/verify/definedness.h>
#include <tc/ir/smt/verify/lookahead.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/smt/verify/nest.h>
#include <tc/ir/transform/conditions.h>
#include <tc/ir/transform/edit.h>

namespace tc::smt {
namespace {

bool is_cell_of(Expr e, std::string_view buffer) { return e.op() == Op::Load && without_version(e.text()) == buffer; }

bool is_first_cell_of(Expr e, std::string_view buffer) {
  return is_cell_of(e, buffer) && e.operands().size() == 1 && constant_in(e[0]) == 0;
}

/// The first statement in or under `stmts` that passes `test`, or null.
const Stmt* find_statement(const std::vector<Stmt>& stmts, const std::function<bool(const Stmt&)>& test) {
  const Stmt* found = nullptr;
  walk(stmts, [&](const Stmt& stmt) { found = found == nullptr && test(stmt) ? &stmt : found; });
  return found;
}

/// Replaces each variable or cell of `name` by what `make` gives for its indices.
void replace(Context& context, std::vector<Stmt>& stmts, std::string_view name,
             const std::function<Expr(Operands)>& make) {
  Rebuilder replaced([&](Expr e, Operands operands) {
    const bool is_named = (e.op() == Op::Load || e.op() == Op::Var) && e.text() == name;
    return is_named ? make(operands) : context.with_operands(e, operands);
  });
  edit_all(stmts, [&](Stmt& stmt) { edit_exprs(stmt, [&](Expr& e) { e = replaced(e); }); });
}

/// The checks on one new local. Each gets the statements from its first use to its last.
class NewLocal {
 public:
  NewLocal(Obligations& shared, const Buffer& buffer) : shared_(shared), context_(shared.context), buffer_(buffer) {
    DeclaredBuffer declared{.is_local = true};
    for (const Expr extent : buffer.shape) {
      insist(!has_events(extent) && is_index(extent.type()));
      const Expr term = lower(extent);
      insist(constant_in(term) >= 0 ||
             (shared_.proves({}, term) && shared_.is_impossible(context_.binary(Op::Lt, term, zero()))));
      declared.shape.push_back(term);
    }
    shared_.buffers[buffer.name] = std::move(declared);
  }

  /// An accumulator whose last use is `T next[1]; next[0] = this[0]` can go on in place of that one.
  bool absorb_successor(std::vector<Stmt>& uses, std::vector<Stmt>& later) {
    if (uses.size() < 3 || uses.front().as<Store>() == nullptr) return false;
    const auto* next = uses[uses.size() - 2].as<Allocate>();
    const auto* copy = uses.back().as<Store>();
    if (next == nullptr || copy == nullptr || next->shared || next->buffer.element != buffer_.element ||
        next->buffer.shape != buffer_.shape || !is_first_cell_of(copy->target, next->buffer.name) ||
        !is_first_cell_of(copy->value, buffer_.name)) {
      return false;
    }
    replace(context_, later, next->buffer.name,
            [&](Operands indices) { return context_.load(buffer_.name, buffer_.element, indices); });
    uses.resize(uses.size() - 2);
    return true;
  }

  /// Nothing else touches the cell that the accumulator is written back to, so that cell can take its place.
  void undo_accumulator(std::vector<Stmt>& uses, const Cursor& before) {
    const Store write_back = *uses.back().as<Store>();
    const Expr home = write_back.target;
    uses.pop_back();
    insist(buffer_.shape.size() == 1 && constant_in(buffer_.shape[0]) == 1 && home.type() == buffer_.element);
    insist(is_first_cell_of(write_back.value, buffer_.name) && !uses.empty() && !is_cell_of(home, buffer_.name));
    const NameSet declared = names_declared_in(uses);
    for (const Expr index : home.operands()) insist(!index.has_load());
    insist(!mentions_any(home, declared));

    const auto* start = uses.front().as<Store>();
    insist(start != nullptr && is_first_cell_of(start->target, buffer_.name));
    insist(!mentions_any(start->value, {buffer_.name}));
    const bool is_loaded = uses.front().origin == 0 && start->value == home;
    if (is_loaded) uses.erase(uses.begin());

    const Nest nest(shared_, shared_.second, uses);
    const Expr cell = lower(home);
    for (const Nest::Access& access : nest.accesses())
      insist(is_cell_of(access.cell, buffer_.name) ? is_first_cell_of(access.cell, buffer_.name)
                                                   : !nest.may_alias(access.cell, cell));
    // A cell that is stored to anyway is in bounds, and no other trip of a parallel loop touches it.
    insist(std::ranges::any_of(nest.accesses(), [&](const Nest::Access& access) {
      return access.is_store && is_cell_of(access.cell, buffer_.name) && is_certain(nest, nest.sites()[access.site]);
    }));
    if (is_loaded) insist(is_written(cell, before));
    replace(context_, uses, buffer_.name, [&](Operands) { return home; });
  }

  /// The copy is defined, and each cell that is read still holds what was copied there, so the source can be read.
  void undo_panel(std::vector<Stmt>& uses) {
    const std::vector<Stmt> copying = {std::move(uses.front())};
    uses.erase(uses.begin());
    const Nest copy(shared_, shared_.second, copying);
    const Nest::Site& last = copy.sites().back();
    const auto* store = last.stmt->as<Store>();
    insist(store != nullptr && is_cell_of(store->target, buffer_.name) && store->value.type() == buffer_.element);
    const Operands counters = store->target.operands();
    // A perfect nest, with one index for each loop.
    insist(counters.size() == buffer_.shape.size() && last.around.size() == counters.size());
    insist(copy.sites().size() == counters.size() + 1);
    for (const Nest::Site& site : copy.sites()) {
      const auto* loop = site.stmt->as<For>();
      insist(&site == &last || (loop != nullptr && std::ranges::count(counters, loop->var) == 1));
      insist_defined(site);
    }

    const Nest readers(shared_, shared_.second, uses);
    for (const Nest::Access& access : copy.accesses()) {
      insist(access.is_store || (access.site == counters.size() && !readers.may_write(access.cell)));
    }
    insist(!mentions_any(store->value, {buffer_.name}));
    const auto at = [&](Expr e, Operands indices) {
      std::unordered_map<Expr, Expr> values;
      insist(indices.size() == counters.size());
      for (std::size_t i = 0; i < indices.size(); ++i) {
        insist(indices[i].type() == counters[i].type());
        values[counters[i]] = indices[i];
      }
      return substitute(context_, e, values);
    };
    for (const Nest::Access& access : readers.accesses()) {
      if (!is_cell_of(access.cell, buffer_.name)) continue;
      const Expr was_not_copied = context_.unary(Op::Not, at(last.domain, access.cell.operands()));
      insist(!access.is_store &&
             shared_.is_impossible(conjoin(context_, readers.sites()[access.site].domain, was_not_copied)));
    }
    replace(context_, uses, buffer_.name, [&](Operands indices) {
      // The source need not use each index, so nothing later would show that they are defined.
      insist(std::ranges::all_of(indices, is_literal_or_var, &Expr::op));
      return at(store->value, indices);
    });
  }

  /// Gives the first program's `lanes` the new buffer in place of a let or a local of theirs. One of those lives at a
  /// time, within one trip, and is written before it is read. So any cells of the buffer can hold it.
  void expand(std::vector<Stmt>& lanes, const std::vector<Stmt>& uses) {
    const For& loop = *lanes.front().as<For>();
    insist(only_computes(lanes) && find_statement(lanes, is_parallel_loop) == nullptr && !buffer_.shape.empty());
    const Nest nest(shared_, shared_.first, lanes);
    const Expr width = shared_.buffers[buffer_.name].shape.back();
    const Expr is_outside = context_.unary(Op::Not, is_between(context_, zero(), loop.var, width));
    insist(is_index(loop.var.type()) && nest.sites().size() > 1 &&
           shared_.is_impossible(conjoin(context_, nest.sites()[1].domain, is_outside)));

    const Stmt* store = find_statement(uses, [&](const Stmt& stmt) {
      return stmt.as<Store>() != nullptr && is_cell_of(stmt.as<Store>()->target, buffer_.name);
    });
    const Nest::Site* source = store != nullptr ? nest.site_from(store->origin) : nullptr;
    if (source != nullptr && source->stmt->as<Store>() != nullptr) source = nest.declaration_of(source->terms[0]);
    insist(source != nullptr && source->stmt->as<For>() == nullptr && source->declared);
    const Expr old = source->declared;
    const std::vector<Expr> shape = source->stmt->as<Let>() != nullptr ? std::vector<Expr>() : source->terms;
    const auto is_same_number = [](Expr a, Expr b) { return constant_in(a) && constant_in(a) == constant_in(b); };
    insist(old.type() == buffer_.element &&
           std::ranges::equal(shape, std::span(buffer_.shape).first(buffer_.shape.size() - 1), is_same_number));

    const auto cell_at = [&](Operands indices) {
      insist(indices.size() == shape.size());
      std::vector<Expr> all(indices.begin(), indices.end());
      all.push_back(loop.var);
      return context_.load(buffer_.name, buffer_.element, all);
    };
    replace(context_, lanes, old.text(), cell_at);
    const auto is_old_buffer = [&](const Stmt& stmt) {
      return stmt.as<Allocate>() != nullptr && stmt.as<Allocate>()->buffer.name == old.text();
    };
    edit_all(lanes, [&](Stmt& stmt) {
      if (const auto* let = stmt.as<Let>(); let != nullptr && let->var == old)
        stmt.node = Store{cell_at({}), let->value};
      edit_blocks(stmt, [&](Block& block) { std::erase_if(block.stmts, is_old_buffer); });
    });
  }

 private:
  void insist(bool is_shown) {
    if (!is_shown) shared_.diverge();
  }

  Expr lower(Expr e) { return shared_.second.lower(e, shared_.memory); }
  Expr zero() { return context_.integer(Type::Int64, 0); }

  /// Whether `site` is under no guard, and only in loops that have a trip.
  bool is_certain(const Nest& nest, const Nest::Site& site) {
    return std::ranges::all_of(site.around, [&](const Nest::Enclosure& enclosure) {
      const Nest::Site& loop = nest.sites()[enclosure.site];
      if (loop.stmt->as<For>() == nullptr) return false;
      const auto bound = [&](std::size_t i) { return converted(context_, loop.values[i], loop.declared.type()); };
      return shared_.is_impossible(conjoin(context_, loop.domain, context_.binary(Op::Ge, bound(0), bound(1))));
    });
  }

  /// A cell of a local is known to hold a value only if the first program is about to read it.
  bool is_written(Expr cell, const Cursor& before) {
    const bool is_local = unmarked(cell.text()) != without_version(cell.text());
    if (!is_local) return true;
    const Facts::Nested nested(shared_.facts);
    for (const Expr term : certain_terms(context_, before, shared_.first, shared_.memory, EvaluatedBy::ThisThread))
      shared_.facts.add({Fact::Kind::Evaluated, term});
    return shared_.proves({}, cell);
  }

  /// For a loop or the store of a copy.
  void insist_defined(const Nest::Site& site) {
    const Facts::Nested nested(shared_.facts);
    shared_.facts.add({Fact::Kind::Given, site.domain});
    const bool is_store = site.stmt->as<Store>() != nullptr;
    if (is_store) {
      const Expr inside = Definedness(context_, shared_.buffers).in_bounds(site.terms[0]);
      insist(shared_.is_impossible(context_.unary(Op::Not, inside)));
    }
    for (const Expr term : std::span(site.terms).subspan(is_store ? 1 : 0))
      insist(is_literal_or_var(term.op()) || shared_.proves({}, term));
  }

  Obligations& shared_;
  Context& context_;
  const Buffer& buffer_;
};

/// Whether the local that comes next has no counterpart, or has left the loop that comes next.
bool is_new_local(const Cursor& before, Cursor after) {
  const std::uint32_t origin = after.peek()->origin;
  const For* loop = before.peek_as<For>();
  if (origin == 0 || loop == nullptr) return origin == 0;
  while (after.peek_as<Allocate>() != nullptr) after.advance();
  return after.peek() != nullptr && after.peek()->origin == before.peek()->origin &&
         any_statement(loop->body, [&](const Stmt& stmt) { return stmt.origin == origin; });
}

}  // namespace

bool Comparison::follow_new_local(Cursor& before, Cursor& after) {
  const auto* local = after.peek_as<Allocate>();
  if (local == nullptr || !is_new_local(before, after)) return false;
  if (local->shared || has_threads_) shared_.diverge();
  after.advance();
  NewLocal check(shared_, local->buffer);

  std::vector<Stmt> later;
  for (Cursor ahead = after; ahead.peek() != nullptr; ahead.advance()) later.push_back(*ahead.peek());
  const auto is_use = [&](const Stmt& stmt) { return mentions(stmt, local->buffer.name); };
  const auto take_until = [&](std::vector<Stmt>::iterator end, std::vector<Stmt>& taken) {
    std::move(later.begin(), end, std::back_inserter(taken));
    later.erase(later.begin(), end);
  };
  std::vector<Stmt> earlier;
  take_until(std::ranges::find_if(later, is_use), earlier);
  if (later.empty()) return true;
  std::vector<Stmt> uses;
  do {
    take_until(std::find_if(later.rbegin(), later.rend(), is_use).base(), uses);
  } while (check.absorb_successor(uses, later));
  if (!only_computes(uses)) shared_.diverge();

  if (uses.back().as<Store>() != nullptr && uses.front().as<For>() == nullptr) {
    check.undo_accumulator(uses, before);
  } else if (uses.front().origin == 0) {
    check.undo_panel(uses);
  } else {
    if (before.peek_as<For>() == nullptr) shared_.diverge();
    std::vector<Stmt>& lanes = rewritten_.emplace_back(1, *before.peek());
    check.expand(lanes, uses);
    before.advance();
    before.enter(lanes);
    shared_.count(true);
    return true;
  }
  after = Cursor({});
  for (std::vector<Stmt>* part : {&later, &uses, &earlier}) after.enter(rewritten_.emplace_back(std::move(*part)));
  shared_.count(true);
  return true;
}

}  // namespace tc::smt
