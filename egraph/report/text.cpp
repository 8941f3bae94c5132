#include <tc/egraph/report/text.h>

#include <algorithm>
#include <bit>

#include <fmt/core.h>

namespace tc::report {
namespace {

constexpr std::size_t kMostListed = 12;
/// A bracket this short says more than `...` does, for little more room.
constexpr std::size_t kShortBracket = 10;

bool opens(char c) { return c == '(' || c == '['; }
bool closes(char c) { return c == ')' || c == ']'; }

/// Where the bracket at `open` closes.
std::size_t end_of_bracket(std::string_view term, std::size_t open) {
  std::size_t depth = 0;
  for (std::size_t at = open; at < term.size(); ++at) {
    if (opens(term[at])) ++depth;
    if (closes(term[at]) && --depth == 0) return at;
  }
  return term.size();
}

/// Empties the brackets that lie inside `kept` others.
std::string cut_below(std::string_view term, std::size_t kept) {
  std::string text;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < term.size(); ++at) {
    text += term[at];
    if (closes(term[at]) && depth > 0) --depth;
    if (!opens(term[at]) || depth++ != kept) continue;
    const std::size_t end = end_of_bracket(term, at);
    if (end - at <= kShortBracket) continue;
    text += "...";
    at = end - 1;
  }
  return text;
}

/// The length of the printable UTF-8 character that `text` begins with, or 0.
std::size_t character_length(std::string_view text) {
  const auto byte = [text](std::size_t at) { return static_cast<unsigned char>(text[at]); };
  if (byte(0) < 0x80) return byte(0) >= ' ' && byte(0) != 0x7F ? 1 : 0;
  const auto length = static_cast<std::size_t>(std::countl_one(byte(0)));
  if (length < 2 || length > 4 || length > text.size()) return 0;
  std::uint32_t code = byte(0) & (0x7FU >> length);
  for (std::size_t at = 1; at < length; ++at) {
    if ((byte(at) & 0xC0) != 0x80) return 0;
    code = (code << 6U) | (byte(at) & 0x3FU);
  }
  const std::uint32_t least = length == 2 ? 0xA0 : length == 3 ? 0x800 : 0x10000;
  return code >= least && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

}  // namespace

std::string elided(std::string_view term, std::size_t width) {
  if (term.size() <= width) return printable(term);
  std::string best = cut_below(term, 1);
  if (best.size() > width) {
    return printable(best.substr(0, width / 2) + " ... " + best.substr(best.size() - (width / 2)));
  }
  // This ends, as the whole term is too long.
  for (std::size_t kept = 2;; ++kept) {
    std::string deeper = cut_below(term, kept);
    if (deeper.size() > width) return printable(best);
    best = std::move(deeper);
  }
}

std::string listed(const std::vector<std::string>& terms) {
  std::string text;
  for (std::size_t i = 0; i < std::min(terms.size(), kMostListed); ++i) text += (i > 0 ? ", " : "") + elided(terms[i]);
  return terms.size() > kMostListed ? fmt::format("{}, and {} more", text, terms.size() - kMostListed) : text;
}

std::string place(std::string_view name, Location location) {
  return location.line == 0 ? std::string(name) : fmt::format("{}:{}:{}", name, location.line, location.column);
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = character_length(text);
    result += length == 0 ? "?" : text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string in_quotes(std::string_view text) {
  std::string result = "\"";
  for (const char c : printable(text)) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

}  // namespace tc::report
