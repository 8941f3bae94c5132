#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

namespace tc {

/// Makes names that occur nowhere in a program.
class NamePool {
 public:
  NamePool() = default;

  /// `others` are more expressions over the program's names.
  NamePool(const Program& program, Operands others);

  /// `stem` with the first number after it that gives a new name.
  std::string fresh(std::string_view stem);

 private:
  std::unordered_set<std::string> used_;
  std::unordered_map<std::string, std::size_t> next_numbers_;
};

/// Replaces variables throughout `stmts`, none of which may declare a name that a key or a value uses.
void substitute(Context& context, std::vector<Stmt>& stmts, const std::unordered_map<Expr, Expr>& replacements);

/// A copy of `block`, in the plain form, whose lets have new names. It has no comments.
Block duplicate(Context& context, const Block& block, NamePool& names);

}  // namespace tc
