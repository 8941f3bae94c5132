#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include <tc/ir/text/parser.h>
#include <tc/tools/common/input_names.h>
#include <tc/tools/common/option_texts.h>

namespace tc {

/// Finds the given types and assumptions that none of several inputs has a use for.
class OptionUse {
 public:
  /// The texts must outlive it.
  OptionUse(OptionTexts types, OptionTexts assumptions)
      : types_(std::move(types)), assumptions_(std::move(assumptions)) {}

  /// The input was read with `declarations`. Its `assumptions` begin with the given ones, in order.
  void add(const Program& input, const Declarations& declarations, std::span<const Expr> assumptions);
  void add(Expr input, const Declarations& declarations, std::span<const Expr> assumptions);

  /// Adds the inputs of another that has the same options.
  OptionUse& operator+=(const OptionUse& more);

  /// Throws Error for a type that applies to nothing.
  void require_types_applied() const;

  /// For types that may be a program's table of all its names. An unused `X` is a mistake there only beside an `x`
  /// without a type.
  void reject_misspelled_types() const;

  /// A warning for each assumption, from the `first` on, that bears on nothing.
  std::vector<std::string> idle_assumptions(std::size_t first = 0) const;

 private:
  void add_names(SortedNames names, const Declarations& declarations, std::span<const Expr> assumptions);
  [[noreturn]] void reject_type(const std::string& text) const;
  std::string suggestion_for(const std::string& name) const;

  OptionTexts types_;
  OptionTexts assumptions_;
  SortedNames free_;
  /// Those of them that were given no type.
  SortedNames untyped_;
  SortedNames local_;
  /// The names that a given type applies to.
  SortedNames applied_;
  /// By assumption: the names in it, and whether they lead to an input's.
  std::vector<SortedNames> assumed_ = std::vector<SortedNames>(assumptions_.texts.size());
  std::set<std::size_t> bearing_;
};

}  // namespace tc
