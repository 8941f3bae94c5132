#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <tc/codegen/cuda/narrow/guards.h>
#include <tc/codegen/cuda/narrow/sizes.h>
#include <tc/ir/support/scoped_map.h>

namespace tc::cuda {

/// An expression's new form. It has the same value, and the same type unless it is an int32 for a 64-bit integer.
struct Term {
  Expr value;
  Range range;

  bool is_int32() const { return value.type() == Type::Int32; }
};

/// Rewrites expressions with as much 32-bit arithmetic as their ranges allow.
class Terms {
 public:
  Terms(Context& context, SizeTests& tests) : context_(context), tests_(tests) {}

  /// `expr`, converted to `type`.
  Term of(Expr expr, Type type);
  Expr value_of(Expr expr) { return of(expr, expr.type()).value; }

  /// Until the scope of `guards` ends, `condition` has the value `truth`.
  void assume(Expr condition, bool truth);

  /// `value` in `type`.
  Expr in_type(Expr value, Type type);

  ScopedMap<std::string_view, Term> variables;
  /// The int32 extents of each buffer whose offsets fit in int32 only under the tests; none for any other.
  ScopedMap<std::string, std::vector<Expr>> extents;
  Guards guards;
  /// How many operations and offsets have become 32-bit.
  std::size_t narrowed_count = 0;

 private:
  const Term& term(Expr expr);
  const Term& remember(Expr expr);
  Term make(Expr expr);
  /// `value` stands for a value of `type` in `range`.
  Term fitted(Expr value, Type type, Range range);
  void learn(Expr condition, bool truth);
  Term arm(Expr select, bool truth);
  Term convert(const Term& from, Type type);
  Term arithmetic(Op op, Expr expr);
  Term select(Expr expr);
  Expr comparison(Expr expr);
  Expr load(Expr expr);
  Expr as_it_was(Expr expr);
  Expr operation(Op op, Type type, const Term& a, const Term& b);

  Context& context_;
  SizeTests& tests_;
  /// For the parts of one expression, in which each name has one meaning.
  std::unordered_map<Expr, Term> made_;
  int open_selects_ = 0;
};

}  // namespace tc::cuda
