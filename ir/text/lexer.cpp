#include <tc/ir/text/lexer.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include <tc/ir/expr.h>
#include <tc/ir/support/limits.h>
#include <tc/ir/support/lines.h>

namespace tc::text {
namespace {

constexpr std::string_view kSymbols = "+-*/%<>=!~&|^()[]{},:;";
constexpr std::array<std::string_view, 10> kLongSymbols = {"<=>", "=>", "<=", ">=", "==", "!=", "<<", ">>", "&&", "||"};
constexpr std::size_t kLongestQuote = 40;
constexpr const char* kNoFloorDivision = "'//' does not divide; write floordiv(a, b), or a / b to round toward zero";

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Printed at the start of a file, a string with zero bytes would pass for UTF-16 or UTF-32.
bool is_barred_from_strings(char c) { return c == '\0' || c == kHole; }

/// A web page indents with no-break spaces, and joining files leaves byte-order marks between them.
std::size_t blank_length(std::string_view rest) {
  if (rest.starts_with(kNoBreakSpace)) return kNoBreakSpace.size();
  if (rest.starts_with(kByteOrderMark)) return kByteOrderMark.size();
  return is_space(rest.front()) ? 1 : 0;
}

std::size_t name_length(std::string_view rest) {
  std::size_t n = 1;
  while (true) {
    while (n < rest.size() && is_word_part(rest[n])) ++n;
    if (n + 2 >= rest.size() || rest.substr(n, 2) != "::" || !is_letter(rest[n + 2])) return n;
    n += 2;
  }
}

/// Takes in any letters that follow, so that `12abc` is one bad number.
std::size_t number_length(std::string_view rest) {
  const bool is_hex = rest.starts_with("0x") || rest.starts_with("0X");
  const auto signs_exponent = [&](std::size_t i) {
    return !is_hex && (rest[i] == '+' || rest[i] == '-') && (rest[i - 1] == 'e' || rest[i - 1] == 'E');
  };
  std::size_t n = 1;
  while (n < rest.size() && (is_word_part(rest[n]) || signs_exponent(n))) ++n;
  return n;
}

/// The token that the non-empty `rest` starts with.
Token scan(std::string_view rest) {
  const auto token = [&](TokenKind kind, std::size_t length) { return Token{kind, false, rest.substr(0, length), {}}; };
  const char first = rest.front();
  if (is_letter(first)) return token(TokenKind::Name, name_length(rest));
  if (is_digit(first) || (first == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    return token(TokenKind::Number, number_length(rest));
  }
  if (first == '"') {
    const auto end = std::find_if(rest.begin() + 1, rest.end(), [](char c) {
      return c == '"' || is_barred_from_strings(c) || c == '\n' || c == '\r';
    });
    if (end != rest.end() && *end == '"') return token(TokenKind::String, end - rest.begin() + 1);
    if (end != rest.end() && is_barred_from_strings(*end)) return token(TokenKind::Invalid, end - rest.begin() + 1);
  }
  for (const std::string_view symbol : kLongSymbols) {
    if (symbol.front() == first && rest.starts_with(symbol)) return token(TokenKind::Symbol, symbol.size());
  }
  return token(kSymbols.find(first) == std::string_view::npos ? TokenKind::Invalid : TokenKind::Symbol, 1);
}

std::string_view trimmed_line(std::string_view rest) {
  rest = take_first_line(rest);
  while (!rest.empty() && is_space(rest.back())) rest.remove_suffix(1);
  return rest;
}

std::string describe(const Token& token) {
  if (token.kind == TokenKind::End) return "the end of the input";
  const auto first = static_cast<unsigned char>(token.text.front());
  if (token.text == "\"") return "a string that is not closed";
  if (token.kind == TokenKind::Invalid && first == '"') {
    return fmt::format("a string with the byte 0x{:02X}", static_cast<unsigned char>(token.text.back()));
  }
  if (first == 0x1B) return "a terminal's escape code";
  if (first < ' ' || first > '~') return fmt::format("the byte 0x{:02X}", first);
  // The cut does not fall inside a character.
  std::size_t length = std::min(token.text.size(), kLongestQuote);
  while (length < token.text.size() && (static_cast<unsigned char>(token.text[length]) & 0xC0) == 0x80) --length;
  return fmt::format("'{}{}'", token.text.substr(0, length), token.text.size() > kLongestQuote ? "..." : "");
}

/// As the `// 8]` of `A[i // 8]` does.
bool closes_bracket(const Comment& comment) {
  int open = 0;
  return std::ranges::any_of(comment.text, [&open](char c) {
    if (c == '(' || c == '[') ++open;
    return (c == ')' || c == ']') && --open < 0;
  });
}

}  // namespace

TokenCursor::TokenCursor(const Source& source, int first_line) : source_(&source) {
  reject_wide_encoding(source.name, source.text);
  const std::string_view text = source.text;
  std::size_t at = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  std::size_t line_start = at;
  Location end = {first_line, 1};
  for (int line = first_line; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (rest.front() == '\n' || rest.front() == '\r') {
      at += line_break_length(rest);
      line_start = at;
      ++line;
      continue;
    }
    if (const std::size_t length = blank_length(rest); length > 0) {
      at += length;
      continue;
    }
    const Location location = {line, static_cast<int>(at - line_start) + 1};
    if (rest.starts_with("//")) {
      comments_.push_back({trimmed_line(rest), location});
      at += comments_.back().text.size();
      continue;
    }
    Token token = scan(rest);
    token.starts_line = tokens_.empty() || end.line != line;
    token.location = location;
    if (tokens_.size() == kMaxTokens)
      fail(fmt::format("the text has more than {} tokens, which is the limit", kMaxTokens), location);
    tokens_.push_back(token);
    at += token.text.size();
    end = {line, location.column + static_cast<int>(token.text.size())};
  }
  tokens_.push_back({TokenKind::End, true, text.substr(text.size()), end});
}

const Token& TokenCursor::peek(std::size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& TokenCursor::next() {
  const Token& token = peek();
  if (!at_end()) ++position_;
  return token;
}

bool TokenCursor::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

const Token& TokenCursor::expect(std::string_view text) {
  if (!at(text)) fail_expected(fmt::format("'{}'", text));
  return next();
}

const Token& TokenCursor::expect_name(std::string_view what) {
  if (peek().kind != TokenKind::Name) fail_expected(what);
  return next();
}

std::string_view TokenCursor::text_since(const Token& first) const {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the view has an end, so it needs no terminator.
  return {first.text.data(), previous().text.data() + previous().text.size()};
}

std::string_view TokenCursor::rest_of_line() const {
  return trimmed_line(std::string_view(source_->text).substr(peek().text.data() - source_->text.data()));
}

void TokenCursor::skip_line() {
  const Token& first = next();
  while (!peek().starts_line) next();
  // What looks like a comment here is part of the line.
  while (next_comment_ < comments_.size() && comments_[next_comment_].location.line <= first.location.line)
    ++next_comment_;
}

void TokenCursor::drop_comment_margin() {
  std::size_t begin = 0;
  if (at("/") && at("*", 1) && is_joined(1)) begin = at("*", 2) && is_joined(2) ? 3 : 2;
  std::size_t end = tokens_.size() - 1;
  if (end >= begin + 2 && at("*", end - 2) && at("/", end - 1) && is_joined(end - 1)) end -= 2;
  // One line without the margin makes the others commented-out code, or the factors of a product.
  const auto lacks_margin = [](const Token& token) { return token.starts_line && token.text != "*"; };
  const auto has_own_line = [&](const Comment& comment) {
    return !std::ranges::binary_search(tokens_, comment.location.line, {},
                                       [](const Token& token) { return token.location.line; });
  };
  const std::span<const Token> inside = std::span(tokens_).subspan(begin, end - begin);
  if (inside.empty() || !inside.front().starts_line || std::ranges::any_of(inside, lacks_margin) ||
      std::ranges::any_of(comments_, has_own_line)) {
    return;
  }
  std::vector<Token> kept;
  for (std::size_t i = begin; i < end; ++i) {
    if (!tokens_[i].starts_line) kept.emplace_back(tokens_[i]).starts_line = tokens_[i - 1].starts_line;
  }
  kept.push_back(tokens_.back());
  tokens_ = std::move(kept);
}

void TokenCursor::reject_comments() const {
  if (!comments_.empty()) fail(kNoFloorDivision, comments_.front().location);
}

std::vector<Comment> TokenCursor::take_comments() {
  std::vector<Comment> taken;
  while (next_comment_ < comments_.size() && comments_[next_comment_].text.data() < peek().text.data()) {
    taken.push_back(comments_[next_comment_++]);
  }
  return taken;
}

void TokenCursor::fail(const std::string& cause, Location location) const { throw Error(cause, location, *source_); }

void TokenCursor::fail_expected(std::string_view what) const {
  for (const Token* token : {&previous(), &peek()}) {
    if (token->text == "/" && source_->text.compare(token->text.data() - source_->text.data(), 2, "/*") == 0)
      fail("a '/*' comment cannot be read; start each of its lines with '//'", token->location);
  }
  const auto comment = std::ranges::lower_bound(comments_, previous().location.line - 1, {},
                                                [](const Comment& each) { return each.location.line; });
  for (auto near = comment; near != comments_.end() && near->text.data() < peek().text.data(); ++near) {
    if (closes_bracket(*near) && what.starts_with('\'')) fail(kNoFloorDivision, near->location);
  }
  fail(fmt::format("expected {}, found {}", what, describe(peek())), peek().location);
}

}  // namespace tc::text
