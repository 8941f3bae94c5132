#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/expr.h>
#include <tc/ir/text/lexer.h>

namespace tc::text {

/// The deepest expression that is read. Each operator of `a + b + c` is one level.
inline constexpr std::uint32_t kMaxExpressionDepth = 50'000;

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
  /// `bit_cast<T>(operands[0])`, where T is `value.type`.
  BitCast,
  /// `text[operands]`.
  Index,
  /// `get_addr(operands[0])`.
  Address,
  /// A form without meaning. `text` has kHole for each operand.
  Form,
};

/// An expression as written, before it has types.
struct Syntax {
  SyntaxKind kind = SyntaxKind::Literal;
  Op op = Op::Literal;
  /// Its value is made only of numbers whose spelling names no type.
  bool untyped = false;
  bool parenthesized = false;
  /// It holds no operand that is evaluated twice already.
  bool repeatable = true;
  /// A comparison whose first operand is also the last of the one before it, as in `a < b < c`.
  bool continues_chain = false;
  std::uint32_t depth = 1;
  /// For an operator, that of its symbol.
  Location location;
  std::string_view text;
  Value value;
  std::vector<const Syntax*> operands;
};

/// Whether `node` is an operation whose value is made only of operands that pass `is_untyped`.
bool keeps_untyped(const Syntax& node, const std::function<bool(const Syntax&)>& is_untyped);

/// Owns syntax trees. Nodes stay where they are as it grows or moves.
struct SyntaxArena {
  std::deque<Syntax> nodes;
  std::deque<std::string> texts;
};

enum class LineBreaks : std::uint8_t {
  AreSpace,
  /// Outside brackets, a line continues a complete expression only if it starts with an infix operator.
  EndExpression,
};

/// Reads one expression, and stops at the first token that cannot continue it. Throws Error.
const Syntax& parse_expression(TokenCursor& tokens, SyntaxArena& arena, LineBreaks line_breaks = LineBreaks::AreSpace);

/// Whether the cursor is at `+=` or one of its kin.
bool at_compound_assignment(const TokenCursor& tokens);

/// Reads the `+= v` that follows `target`, and returns `target + v`. Throws Error.
const Syntax& parse_compound_value(TokenCursor& tokens, SyntaxArena& arena, const Syntax& target);

}  // namespace tc::text
