#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/error.h>

// Pieces of text that the reports share.
namespace tc::report {

inline constexpr std::size_t kTermWidth = 160;

/// `term` in at most about `width` characters. Its deepest brackets give way to `...` first, and then its middle.
std::string elided(std::string_view term, std::size_t width = kTermWidth);

/// The terms, each elided, between commas. Of a long list only the first are shown.
std::string listed(const std::vector<std::string>& terms);

/// `name:line:column`, or the name alone.
std::string place(std::string_view name, Location location);

/// `1 place`, `2 places`.
std::string counted(std::int64_t count, std::string_view noun);

/// `text` with `?` for each control character, and for each byte that is not part of a UTF-8 character.
std::string printable(std::string_view text);

/// A JSON string of the printable text.
std::string in_quotes(std::string_view text);

}  // namespace tc::report
