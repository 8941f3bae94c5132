#pragma once

#include <functional>
#include <unordered_map>
#include <vector>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/context.h>

// Makes expressions from others. A shared part is rebuilt once, by recursion to its depth.
namespace tc {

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
