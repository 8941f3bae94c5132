#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/expr.h>
#include <tc/ir/text/lexer.h>

namespace tc::text {

enum class SyntaxKind : std::uint8_t {
  /// `value` is the literal in the type that it has alone, and `text` its spelling.
  Literal,
  Name,
  /// `op` on one or two operands. `text` is the symbol.
  Operator,
  /// `text(operands)`.
  Call,
  /// To the scalar type `value.type`.
  Cast,
  /// `text[operands]`.
  Index,
  /// A form without meaning. `text` has kHole for each operand.
  Form,
};

/// An expression as written, before it has types.
struct Syntax {
  SyntaxKind kind = SyntaxKind::Literal;
  Op op = Op::Literal;
  std::uint32_t depth = 1;
  /// For an operator, that of its symbol.
  Location location;
  std::string_view text;
  Value value;
  std::vector<const Syntax*> operands;
};

/// Owns syntax trees. Nodes stay where they are as it grows or moves.
struct SyntaxArena {
  std::deque<Syntax> nodes;
  std::deque<std::string> texts;
};

enum class LineBreaks : std::uint8_t {
  AreSpace,
  /// Outside brackets, a token that starts a line does not continue a complete expression.
  EndExpression,
};

/// Reads one expression, and stops at the first token that cannot continue it. Throws Error.
const Syntax& parse_expression(TokenCursor& tokens, SyntaxArena& arena, LineBreaks line_breaks = LineBreaks::AreSpace);

}  // namespace tc::text
