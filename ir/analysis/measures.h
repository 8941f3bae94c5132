#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <tc/ir/analysis/walk.h>

// Questions about statements and expressions that their text alone answers.
namespace tc {

using NameSet = std::unordered_set<std::string_view>;

/// The variables and buffers that `stmts` declare, at any depth. Those of buffers view the statements.
NameSet names_declared_in(const std::vector<Stmt>& stmts);

/// Whether `e` uses a variable or buffer among `names`.
bool mentions_any(Expr e, const NameSet& names);

/// The operations and leaves of `e` as it prints, or `limit` if there are more.
std::size_t printed_size(Expr e, std::size_t limit);

/// The same for statements, with one more for each.
std::size_t printed_size(const std::vector<Stmt>& stmts, std::size_t limit);

/// Whether `stmts` may be duplicated and put in other loops: they hold no unknown call, shared buffer or thread-bound
/// loop.
bool is_rearrangeable(const std::vector<Stmt>& stmts);

/// Whether `outer` is `inner`, or a signed integer that holds each value of the integer or bool `inner`.
constexpr bool holds_all_of(Type outer, Type inner) {
  return outer == inner ||
         (is_signed(outer) && (is_integer(inner) || inner == Type::Bool) && bit_width(outer) > bit_width(inner));
}

/// Whether the variable of `loop` is an int32 or int64 that holds both bounds as they are.
bool holds_its_bounds(const For& loop);

/// The value of an int32 or int64 literal.
std::optional<std::int64_t> constant_in(Expr e);

/// `e` without the casts from int32 to int64 around it.
Expr without_widening(Expr e);

}  // namespace tc
