#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/error.h>

namespace tc::text {

/// A name may hold `.` and `::`, and keywords are names. A number has no sign. `=>` and `<=>` are single symbols.
enum class TokenKind : std::uint8_t { Name, Number, String, Symbol, Invalid, End };

struct Token {
  TokenKind kind = TokenKind::End;
  bool starts_line = false;
  std::string_view text;
  Location location;
};

/// From `//` to the end of its line.
struct Comment {
  std::string_view text;
  Location location;
};

/// The tokens of a source, and a position among them. The source must outlive it and all that is parsed from it.
class TokenCursor {
 public:
  /// `first_line` is the number that locations give the first line. Throws Error if the text is in UTF-16 or UTF-32.
  explicit TokenCursor(const Source& source, int first_line = 1);

  const Source& source() const { return *source_; }

  /// Past the last token, the End token repeats.
  const Token& peek(std::size_t ahead = 0) const;
  const Token& previous() const { return tokens_[position_ == 0 ? 0 : position_ - 1]; }
  const Token& next();

  bool at(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  bool at_end() const { return peek().kind == TokenKind::End; }
  bool accept(std::string_view text);
  const Token& expect(std::string_view text);
  /// `what` completes "expected ...".
  const Token& expect_name(std::string_view what);

  /// The source from `first` through the last token that was consumed.
  std::string_view text_since(const Token& first) const;

  /// Whether the token `ahead` touches the one before it, as the halves of `+=` do. `ahead` is at least 1.
  bool is_joined(std::size_t ahead) const { return peek(ahead - 1).text.end() == peek(ahead).text.begin(); }

  /// What is left of the next token's line, whatever it holds, as written.
  std::string_view rest_of_line() const;
  /// Consumes that. Call `take_comments` first, or those above the line are dropped.
  void skip_line();

  /// Removes the ` * ` before each line, if the whole text was copied from a C comment. Call it before reading.
  void drop_comment_margin();

  /// For a text that cannot have comments, where `//` is more likely Python's division. Throws Error if it has one.
  void reject_comments() const;

  /// The comments before the next token that no earlier call has returned.
  std::vector<Comment> take_comments();

  [[noreturn]] void fail(const std::string& cause, Location location) const;
  /// Throws "expected WHAT, found ..." at the next token.
  [[noreturn]] void fail_expected(std::string_view what) const;

 private:
  const Source* source_;
  std::vector<Token> tokens_;
  std::vector<Comment> comments_;
  std::size_t position_ = 0;
  std::size_t next_comment_ = 0;
};

}  // namespace tc::text
