#include <tc/ir/text/parser.h>

#include <tc/ir/text/expr_typing.h>
#include <tc/ir/text/statement_typing.h>
#include <tc/ir/text/type_names.h>

// A text becomes tokens (lexer.h), then trees without types (syntax.h, statement_syntax.h), and then the IR
// (expr_typing.h, statement_typing.h). inference.h guesses the types that a dump leaves out.
namespace tc {
namespace {

std::vector<Expr> parse_shape(Context& context, text::TokenCursor& tokens, const Declarations& declarations) {
  // As in the dumps that it describes, a name in an extent is an int32, unless the dialect takes it for a size.
  text::InferredTypes integers;
  const text::Environment environment{.declarations = &declarations, .inferred = &integers};
  std::vector<Expr> shape;
  while (!tokens.accept("]")) {
    if (!shape.empty() && !tokens.accept(",")) tokens.fail_expected("',' or ']'");
    text::SyntaxArena arena;
    const text::Syntax& syntax = text::parse_expression(tokens, arena);
    integers.variables.clear();
    for (const text::Syntax& node : arena.nodes) {
      if (node.kind == text::SyntaxKind::Name) integers.variables.emplace(node.text, Type::Int32);
    }
    shape.push_back(text::type_extent(context, tokens.source(), environment, syntax));
  }
  return shape;
}

/// C reads `010` as octal, and Python refuses it.
void reject_leading_zeros(const text::TokenCursor& tokens) {
  for (std::size_t ahead = 0; tokens.peek(ahead).kind != text::TokenKind::End; ++ahead) {
    const text::Token& token = tokens.peek(ahead);
    const std::string_view digits = token.text.substr(0, token.text.find_first_of("uUlL"));
    const bool is_whole = digits.find_first_not_of("0123456789") == std::string_view::npos;
    if (!is_whole || digits.size() < 2 || digits.front() != '0') continue;
    tokens.fail(
        "'" + std::string(token.text) + "' starts with 0, which C reads as octal; write it in decimal or with 0x",
        token.location);
  }
}

}  // namespace

Program parse_program(Context& context, const Source& source, const Declarations& declarations) {
  text::TokenCursor tokens(source);
  text::SyntaxArena arena;
  const text::ProgramSyntax syntax = text::parse_statements(tokens, arena);
  return text::type_program(context, source, syntax, arena, declarations);
}

Expr parse_expr(Context& context, const Source& source, const Declarations& declarations) {
  text::TokenCursor tokens(source);
  tokens.reject_comments();
  reject_leading_zeros(tokens);
  text::SyntaxArena arena;
  const text::Syntax& syntax = text::parse_expression(tokens, arena);
  tokens.accept(";");
  if (!tokens.at_end()) tokens.fail_expected("the end of the expression");
  text::Environment environment{.kind = text::TextKind::Expression, .declarations = &declarations};
  // How the first typing uses undeclared buffers and calls suggests their types, which the second then has.
  const Expr survey = text::type_expr(context, source, environment, syntax);
  if (!survey.has_load() && !survey.has_extern()) return survey;
  const text::InferredTypes inferred = text::infer_types(survey);
  environment.inferred = &inferred;
  return text::type_expr(context, source, environment, syntax);
}

void parse_declaration(Context& context, const Source& source, Declarations& declarations) {
  text::TokenCursor tokens(source);
  tokens.reject_comments();
  const text::Token& name = tokens.expect_name("a name");
  tokens.expect("=");
  const bool is_pure = tokens.accept("pure");
  const std::optional<Type> type = text::scalar_type_spelled(tokens.peek().text);
  if (!type) tokens.fail_expected("a type such as int32 or float32");
  tokens.next();
  Declaration declaration{*type, std::nullopt};
  if (is_pure) declaration.parameters = text::parse_parameter_types(tokens);
  if (!is_pure && tokens.accept("[")) declaration.shape = parse_shape(context, tokens, declarations);
  if (!tokens.at_end()) tokens.fail_expected("the end of the declaration");
  declarations.insert_or_assign(std::string(name.text), std::move(declaration));
}

}  // namespace tc
