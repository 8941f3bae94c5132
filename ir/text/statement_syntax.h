#pragma once

#include <vector>

#include <tc/ir/declaration.h>
#include <tc/ir/stmt.h>
#include <tc/ir/text/syntax.h>

namespace tc::text {

/// The deepest nesting of statements that is read.
inline constexpr int kMaxStatementDepth = 200;

/// A statement as written, before it has types.
struct StmtSyntax {
  /// Complete but for its expressions and the statements under it, which the other members give in source order.
  Stmt stmt;
  /// The type that a let declares.
  Type type = Type::Unknown;
  /// The names that it declares.
  std::vector<Token> names;
  std::vector<const Syntax*> exprs;
  std::vector<std::vector<StmtSyntax>> bodies;
  /// The bindings of the schedule blocks that end with it, where no brace shows that they do.
  std::vector<std::string_view> loose_bindings;
};

struct ProgramSyntax {
  std::vector<StmtSyntax> stmts;
  std::vector<std::string> closing_comments;
  /// By their `callee_key`.
  Declarations pure_functions;
};

/// Reads `(float32 x, int32)`. Throws Error.
std::vector<Type> parse_parameter_types(TokenCursor& tokens);

/// Reads to the end of the input. Throws Error.
ProgramSyntax parse_statements(TokenCursor& tokens, SyntaxArena& arena);

}  // namespace tc::text
