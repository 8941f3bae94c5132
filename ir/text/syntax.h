#pragma once

#include <cstdint>
#include <deque>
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

/// Whether a type can start with `name`: a scalar type, or one of CINN's, such as `void` or `cinn_buffer_t`.
bool is_base_type(std::string_view name);

/// The number of tokens that spell a type, such as `const float32<4>*`, starting `ahead` of the cursor. 0 for no type.
std::size_t type_length(const TokenCursor& tokens, std::size_t ahead = 0);

/// Consumes the type at the cursor and returns its printed form.
std::string take_type(TokenCursor& tokens);

/// Reads one expression, and stops at the first token that cannot continue it. Throws Error.
const Syntax& parse_expression(TokenCursor& tokens, SyntaxArena& arena, LineBreaks line_breaks = LineBreaks::AreSpace);

}  // namespace tc::text
