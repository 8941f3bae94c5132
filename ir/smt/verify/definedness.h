#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <utility>
#include <vector>

#include <tc/ir/smt/verify/memory.h>
#include <tc/ir/transform/conditions.h>

namespace tc::smt {

/// A predicate in the total meaning.
struct Condition {
  enum class Kind : std::uint8_t { Domain, Overflow, Memory };

  Kind kind;
  Expr holds;
};

/// Says where terms are defined, as docs/semantics.md has it.
class Definedness {
 public:
  /// If `is_unbounded`, int32 and int64 have no width to overflow or to shift past. `rivals` holds the stores that may
  /// happen meanwhile, with which any new load may race.
  Definedness(Context& context, const Buffers& buffers, bool is_unbounded = false, const Memory* rivals = nullptr)
      : context_(context), buffers_(buffers), is_unbounded_(is_unbounded), rivals_(rivals) {}

  /// What follows from `term` being defined. It leaves out what it has said before.
  std::vector<Condition> consequences(Expr term) { return conditions(term, false); }

  /// What makes `term` defined, given all that was said before. A term that is too large requires `false`.
  std::vector<Condition> requirements(Expr term) { return conditions(term, true); }

  /// That the indices of `load` lie in its buffer's declared shape. Null if it has none.
  Expr in_bounds(Expr load);

 private:
  std::vector<Condition> conditions(Expr term, bool are_required);
  void visit(Expr e, Expr guard);
  void add(Condition::Kind kind, Expr holds);
  void add_for_load(Expr load);
  void add_for_integer(Expr e);
  void add_for_long_shift(Expr shift, Expr count);
  void add_for_conversion(Expr operand, Type type);
  void add_fit(Expr value, Type type);
  Expr unknown_predicate(const std::string& name, Operands operands);
  Expr both(Expr a, Expr b) { return conjoin(context_, a, b); }

  Context& context_;
  const Buffers& buffers_;
  bool is_unbounded_;
  const Memory* rivals_;
  /// Terms, each with the guard that it was met under: null for none.
  boost::unordered_flat_set<std::pair<Expr, Expr>> seen_;
  std::vector<Condition> found_;
  Expr guard_;
  bool are_required_ = false;
  std::size_t visits_left_ = 0;
};

}  // namespace tc::smt
