#include <tc/ir/text/annotation.h>

#include <fmt/format.h>

namespace tc::text {
namespace {

/// The number of tokens through the closing parenthesis. 0 if a statement comes first, or garbage closes it early.
std::size_t balanced_length(const TokenCursor& tokens) {
  int open = 1;
  std::size_t at = 2;
  for (; open > 0; ++at) {
    const bool is_statement = tokens.at("=", at) || tokens.at("{", at) || tokens.at("}", at);
    if (is_statement || at_annotation(tokens, at) || tokens.peek(at).kind == TokenKind::End) return 0;
    if (tokens.at("(", at)) ++open;
    if (tokens.at(")", at)) --open;
  }
  return at == 3 || tokens.at("]", at - 2) || tokens.at("attrs") ? at : 0;
}

/// A line is wrapped after a comma, where it loses a blank, or at any other place, where it loses nothing.
std::string take_joined(TokenCursor& tokens, std::size_t length) {
  std::string text;
  while (length > 0) {
    const Token& first = tokens.peek();
    do {
      tokens.next();
    } while (--length > 0 && !tokens.peek().starts_line);
    text.append(text.ends_with(',') ? " " : "").append(tokens.text_since(first));
  }
  return text;
}

}  // namespace

bool at_annotation(const TokenCursor& tokens, std::size_t ahead) {
  return (tokens.at("read_buffers", ahead) || tokens.at("write_buffers", ahead) || tokens.at("attrs", ahead)) &&
         tokens.at("(", ahead + 1);
}

std::string take_annotation(TokenCursor& tokens) {
  const Token& first = tokens.peek();
  const std::size_t length = balanced_length(tokens);
  const std::string_view line = tokens.rest_of_line();
  // The values of attributes are not quoted, so a line of them that looks whole is whole.
  if (length > 0 && !(first.text == "attrs" && line.ends_with(')'))) {
    const bool fills_line =
        tokens.peek(length - 1).location.line == first.location.line && tokens.peek(length).starts_line;
    if (!fills_line) return take_joined(tokens, length);
  }
  tokens.skip_line();
  if (!line.ends_with(')') && tokens.previous().text != ")") {
    tokens.fail(fmt::format("'{}' must end with ')'", first.text), first.location);
  }
  return std::string(line);
}

}  // namespace tc::text
