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

/// Consumes the literal at the cursor, with its sign and prefix, if there is one. Throws Error for a bad number.
std::optional<Literal> accept_literal(TokenCursor& tokens);

}  // namespace tc::text
