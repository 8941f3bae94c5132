#pragma once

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
  /// The operations that copying loops may still add.
  std::size_t growth_left = 12'000;
};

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
bool narrow(PassContext& pass, Program& program);
bool share_and_hoist(PassContext& pass, Program& program);
bool write_portably(PassContext& pass, Program& program);

}  // namespace tc::egraph
