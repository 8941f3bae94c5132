#pragma once

#include <cstddef>
#include <string_view>

#include <tc/ir/error.h>

// What every reader of text agrees on: what a word is made of, where a line ends, and which encodings are read.
namespace tc {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
inline constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
/// As in `threadIdx.x` and `1.5f`.
constexpr bool is_word_part(char c) { return is_letter(c) || is_digit(c) || c == '.'; }

/// Removes `prefix` from `text`, and says whether it was there.
constexpr bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

/// The length of the line break that `text` starts with, or 0. It is LF, CR, CRLF, or a CRLF that was converted twice.
std::size_t line_break_length(std::string_view text);

/// Removes the first line of `text` and its break, and returns the line.
std::string_view take_first_line(std::string_view& text);

/// The line with this number, counted from 1, or nothing. A byte-order mark is no part of the first.
std::string_view line_of(std::string_view text, int number);

/// Throws Error if a file that begins with `start` is in UTF-16 or UTF-32.
void reject_wide_encoding(const std::string& name, std::string_view start);

}  // namespace tc
