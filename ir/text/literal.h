#pragma once

#include <optional>
#include <string>

#include <tc/ir/text/lexer.h>
#include <tc/ir/value.h>

namespace tc::text {

struct Literal {
  Value value;
  std::string spelling;
  /// A number whose spelling names no type.
  bool untyped = false;
};

/// The type of a C-style prefix such as `(int8_t)` or `(float16)` at the cursor. It is three tokens long.
std::optional<Type> peek_type_prefix(const TokenCursor& tokens);

/// Consumes the literal at the cursor, with its sign and prefix, if there is one. Throws Error for a bad number.
std::optional<Literal> accept_literal(TokenCursor& tokens);

}  // namespace tc::text
