#pragma once

#include <string>

#include <tc/ir/stmt.h>

namespace tc {

// The printed form, in the dialect of the Context. Reading the text back gives the same IR. Throws Error past the limit
// on its length.
TC_EXPORT std::string to_string(Value value);
TC_EXPORT std::string to_string(Expr expr);
TC_EXPORT std::string to_string(const Program& program);

/// For a message or a comment: the first `longest` characters, and ` ...` if there are more.
std::string abridged(Expr expr, std::size_t longest = 2000);

/// As a user writes them in an option: `32` for `32ll`, and `float32[S0,32]`.
std::string spelling_of(Expr extent);
std::string spelling_of(Type type, const std::optional<std::vector<Expr>>& shape);

}  // namespace tc
