#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include <tc/ir/context.h>

// Walks over the DAG of an expression, which meet a shared part once. They recurse to its depth.
namespace tc {

/// Each distinct part of `roots`, operands before their users.
std::vector<Expr> parts_of(Operands roots);
inline std::vector<Expr> parts_of(Expr root) { return parts_of({&root, 1}); }

/// The operations and leaves of `root` written out as a tree. A real number, since sharing makes it exponential.
double tree_size(Expr root);

/// Whether `e` holds an unknown call or a form without meaning here. Such a part must stay where it is.
inline bool has_events(Expr e) { return e && (e.has_extern() || e.has_verbatim() || e.has_opaque()); }

/// Rebuilds expressions from the leaves up.
class Rebuilder {
 public:
  /// Makes the new form of `original`, whose operands have become `operands`.
  using Make = std::function<Expr(Expr original, Operands operands)>;

  explicit Rebuilder(Make make) : make_(std::move(make)) {}

  Expr operator()(Expr e);

 private:
  Make make_;
  std::unordered_map<Expr, Expr> made_;
};

/// `e` with each key of `replacements` replaced by its value. Nothing is replaced inside a replacement.
Expr substitute(Context& context, Expr e, const std::unordered_map<Expr, Expr>& replacements);

/// The row-major offset of a cell, in int64.
Expr flat_offset(Context& context, Operands indices, Operands shape);

/// `e` in `type`: as it is if it has that type, else under a cast.
Expr converted(Context& context, Expr e, Type type);

}  // namespace tc
