#pragma once

#include <charconv>
#include <string>

#include <tc/ir/text/lexer.h>

namespace tc::text {

/// Consumes decimal digits that spell at most `greatest`. Throws Error.
inline int take_whole_number(TokenCursor& tokens, int greatest) {
  const std::string digits(tokens.peek().text);
  const char* const last = digits.c_str() + digits.size();
  int number = 0;
  const auto [end, error] = std::from_chars(digits.c_str(), last, number);
  if (error != std::errc() || end != last || number < 0 || number > greatest) {
    tokens.fail_expected("a whole number from 0 to " + std::to_string(greatest));
  }
  tokens.next();
  return number;
}

}  // namespace tc::text
