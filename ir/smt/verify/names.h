#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include <tc/ir/expr.h>

// The verifier tells apart the meanings of one name by marks that no source can spell.
namespace tc::smt {

/// One of several declarations of `name`.
std::string numbered(std::string_view name, std::size_t number);

/// One state of a buffer's contents.
std::string versioned(std::string_view buffer, std::size_t version);
std::string_view without_version(std::string_view name);

/// `text` as the user wrote it.
std::string unmarked(std::string_view text);

/// `e` for a message: unmarked, and cut if it is long.
std::string shown(Expr e);

}  // namespace tc::smt
