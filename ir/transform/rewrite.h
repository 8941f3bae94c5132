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

  /// Parts that differ only in spelling become one, unless it `keeps_spellings`.
  explicit Rebuilder(Make make, bool keeps_spellings = false)
      : make_(std::move(make)), made_(0, std::hash<Expr>(), Same{keeps_spellings}) {}

  Expr operator()(Expr e);

 private:
  struct Same {
    bool by_spelling;
    bool operator()(Expr a, Expr b) const { return by_spelling ? is_identical(a, b) : a == b; }
  };

  Make make_;
  std::unordered_map<Expr, Expr, std::hash<Expr>, Same> made_;
};

/// Replaces each key of `replacements`, which must outlive it, by its value. Nothing is replaced inside a replacement.
Rebuilder substitution(Context& context, const std::unordered_map<Expr, Expr>& replacements);
Expr substitute(Context& context, Expr e, const std::unordered_map<Expr, Expr>& replacements);

/// The row-major offset of a cell, in int64.
Expr flat_offset(Context& context, Operands indices, Operands shape);

/// `e` in `type`: as it is if it has that type, else under a cast.
Expr converted(Context& context, Expr e, Type type);

}  // namespace tc
