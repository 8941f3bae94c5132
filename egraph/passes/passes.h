#pragma once

#include <algorithm>
#include <unordered_map>
#include <utility>

#include <boost/unordered/unordered_flat_set.hpp>

#include <tc/egraph/scope/scoped_walk.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/transform/fresh_names.h>

// The passes. Each changes one function, or one list of statements, and returns whether it did. pass_list.cpp says what
// each is for, and pipeline.cpp when it runs. Those between `put_in_plain_form` and `write_portably` take a program in
// the plain form, and leave it so.
namespace tc::egraph {

/// What the passes know of one program, beyond its text.
struct PassContext : WalkContext {
  Target target;
  /// Without such rules, divisions keep their form.
  bool has_lowering_rules;
  /// Under `portable`, every expression as it was before the first pass.
  std::vector<Expr> input = {};

  /// What `simplify` has made, and whether it leaves that alone. That loses nothing while the facts stay the same.
  boost::unordered_flat_set<Expr> settled = {};
  bool keeps_settled = false;

  NamePool names = {};
  /// The outermost lets of a list of statements, which what follows the list may use.
  NameSet exported = {};
  /// The variables that splitting made.
  NameSet digits = {};
  /// The variables of loops that are not to be split.
  NameSet whole = {};
  /// By the variable of a loop within a tile: its most trips.
  std::unordered_map<std::string_view, std::int64_t> tile_widths = {};
  /// The variables of the loops over tiles whose last is yet to be peeled, and of those over blocks for the cache.
  NameSet unpeeled = {};
  NameSet blocks = {};
  /// Which loops within tiles are being moved inward: the rows, or the lanes.
  LoopKind jammed = LoopKind::Unroll;
  /// The operations that copying loops may still add.
  std::size_t growth_left = 12'000;
};

/// The base of a pass that needs the facts in scope.
class PassWalk : public ScopedWalk {
 public:
  explicit PassWalk(PassContext& pass) : ScopedWalk(pass), pass_(pass) {}

 protected:
  /// Returns whether that is a change, and notes it.
  bool replace(Expr& e, Expr by) {
    if (std::exchange(e, by) == by) return false;
    note_change();
    return true;
  }

  Expr simplified(Expr e, Role role = Role::Value) {
    return role == Role::Cell ? traced_.simplify_operands(e) : traced_.simplify(e, Width::Same);
  }

  /// For a term that the program does not have, so that `--explain` leaves it out.
  Expr tried(Expr e, Width width = Width::Same) { return untraced_.simplify(e, width); }

  /// Replaces the outermost operations of `e` for which `replacement` is not null, and does not look inside those.
  Expr with_outermost(Expr e, const auto& replacement, std::unordered_map<Expr, Expr>& done) {
    if (is_literal_or_var(e.op())) return e;
    if (const auto found = done.find(e); found != done.end()) return found->second;
    if (const Expr by = replacement(e)) {
      if (by != e) note_change();
      return done[e] = by;
    }
    std::vector<Expr> operands;
    for (const Expr operand : e.operands()) operands.push_back(with_outermost(operand, replacement, done));
    return done[e] = context_.with_operands(e, operands);
  }

  PassContext& pass_;

 private:
  ExprSimplifier traced_{context_, engine_, scope_, tracer_};
  ExprSimplifier untraced_{context_, engine_, scope_, nullptr};
};

inline std::ptrdiff_t count_divisions(Operands exprs) {
  return std::ranges::count_if(parts_of(exprs), is_division, &Expr::op);
}
inline std::ptrdiff_t count_divisions(Expr e) { return count_divisions({&e, 1}); }

/// Whether an expression that `stmt` itself evaluates `has_events`.
inline bool has_own_events(const Stmt& stmt) {
  bool found = false;
  for_each_expr(stmt, [&](Expr e) { found |= has_events(e); });
  return found;
}

bool simplify(PassContext& pass, Program& program);
bool merge_implied_branches(PassContext& pass, Program& program);
bool put_in_plain_form(PassContext& pass, Program& program);
bool remove_unused_lets(PassContext& pass, Program& program);
bool remove_idle(PassContext& pass, Program& program);
bool inline_lets(PassContext& pass, Program& program);
bool flatten_accesses(PassContext& pass, Program& program);
bool split_fused_loops(PassContext& pass, Program& program);
bool cancel_divisions(PassContext& pass, Program& program);
bool split_ranges(PassContext& pass, Program& program);
bool shift_pieces_to_zero(PassContext& pass, Program& program);
bool merge_branches(PassContext& pass, Program& program);
bool lower(PassContext& pass, Program& program);
bool extract_together(PassContext& pass, Program& program);
bool narrow(PassContext& pass, Program& program);
bool share_and_hoist(PassContext& pass, Program& program);
bool write_portably(PassContext& pass, Program& program);

}  // namespace tc::egraph
