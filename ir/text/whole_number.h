#pragma once

#include <string>

#include <tc/ir/support/numerals.h>
#include <tc/ir/text/lexer.h>

namespace tc::text {

/// Consumes decimal digits that spell at most `greatest`. Throws Error.
inline int take_whole_number(TokenCursor& tokens, int greatest) {
  const int number = parse_number<int>(tokens.peek().text).value_or(-1);
  if (number < 0 || number > greatest) {
    tokens.fail_expected("a whole number from 0 to " + std::to_string(greatest));
  }
  tokens.next();
  return number;
}

}  // namespace tc::text
