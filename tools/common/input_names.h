#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include <tc/ir/stmt.h>

namespace tc {

using SortedNames = std::set<std::string, std::less<>>;

/// The variables and buffers of `expr`.
SortedNames names_in(Expr expr);

/// The names by which an option can speak of an input.
struct InputNames {
  void add(const Program& program);

  /// Whether `name` is an `_A` that stands for the buffer `A`, and for nothing of its own.
  bool is_handle(std::string_view name) const;

  /// The parameters, and the variables and buffers that are used without a declaration.
  SortedNames free;
  /// What lets, loops, bindings and allocations declare.
  std::map<std::string, std::set<Type>, std::less<>> local;

 private:
  void add_declarations(const Stmt& stmt);
  void add_uses(Expr root);

  /// Those that are declared with a type, indexed, or computed with.
  SortedNames values_;
  /// Those that an unknown call gets, which may be values or handles.
  SortedNames arguments_;
};

}  // namespace tc
