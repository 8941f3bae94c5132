#include <tc/ir/text/log/prefixes.h>

#include <algorithm>

#include <tc/ir/support/lines.h>

namespace tc::text {
namespace {

constexpr std::string_view kDigits = "0123456789";

// Each `skip` removes what it names from the front of `rest`, and says whether that was there.

/// In `pattern`, `#` stands for one digit or more.
bool skip(std::string_view& rest, std::string_view pattern) {
  std::string_view left = rest;
  for (const char wanted : pattern) {
    const std::size_t length = wanted == '#' ? std::min(left.find_first_not_of(kDigits), left.size())
                                             : static_cast<std::size_t>(left.starts_with(wanted));
    if (length == 0) return false;
    left.remove_prefix(length);
  }
  rest = left;
  return true;
}

void skip_any(std::string_view& rest, std::string_view characters) {
  rest.remove_prefix(std::min(rest.find_first_not_of(characters), rest.size()));
}

/// A terminal's control sequence, such as `ESC[0;31m`.
bool skip_colour(std::string_view& rest) {
  if (skip(rest, "\x1b(B")) return true;
  if (!skip(rest, "\x1b[")) return false;
  skip_any(rest, "0123456789;:?");
  if (!rest.empty()) rest.remove_prefix(1);
  return true;
}

/// The blank after a prefix, which an empty line may have lost.
bool skip_gap(std::string_view& rest) {
  return rest.empty() || skip(rest, " ") || skip(rest, "\t") || skip(rest, kNoBreakSpace) || skip_colour(rest);
}

/// `2024-04-03T08:41:25.53Z`, `[08:41:25]` and the like, and TeamCity's `[08:41:25]W: [Step 1/2]`.
bool skip_timestamp(std::string_view& rest) {
  const bool is_bracketed = skip(rest, "[");
  const bool has_date = skip(rest, "#-#-#") || skip(rest, "#/#/#");
  if (has_date && !skip(rest, "T") && !skip(rest, " ")) return false;
  if (!skip(rest, "#:#:#")) return false;
  for (const std::string_view part : {".#", ",#", "Z", "+#", "-#", ":#"}) skip(rest, part);
  if (is_bracketed && !skip(rest, "]")) return false;
  if (skip(rest, " :") || skip(rest, "W:") || skip(rest, "i:") || skip(rest, "E:") || skip(rest, ":")) {
    std::string_view step = rest;
    skip_any(step, " \t");
    if (skip(step, "[Step #/#]")) rest = step;
  }
  return skip_gap(rest);
}

/// `I0403 08:41:25.537708 1147173 op_lowering.cc:120] `.
bool skip_glog(std::string_view& rest, std::string& site) {
  if (rest.find_first_of("IWEF") != 0) return false;
  rest.remove_prefix(1);
  if (!skip(rest, "# #:#:#")) return false;
  const std::size_t end = rest.find(']');
  if (end == std::string_view::npos) return false;
  site = rest.substr(0, end + 1);
  site.erase(0, site.rfind(' ') + 1);
  rest.remove_prefix(end + 1);
  skip(rest, " ");
  return true;
}

bool skip_test_number(std::string_view& rest, std::string_view& test) {
  const std::string_view number = rest.substr(0, rest.find(':'));
  if (!skip(rest, "#:") || !skip_gap(rest)) return false;
  test = number;
  return true;
}

bool skip_prefix(std::string_view& rest, LogLine& line) {
  const auto attempt = [&rest](const auto& skip_one) {
    std::string_view left = rest;
    if (!skip_one(left)) return false;
    rest = left;
    return true;
  };
  if (skip_colour(rest) || skip(rest, kByteOrderMark)) return true;
  // What follows glog's prefix is the program's own.
  if (!line.site.empty()) return false;
  return skip(rest, "[rank#]:") || attempt(skip_timestamp) ||
         attempt([&line](std::string_view& left) { return skip_glog(left, line.site); }) ||
         (line.test.empty() && attempt([&line](std::string_view& left) { return skip_test_number(left, line.test); }));
}

LogLine read_line(std::string_view written, int number) {
  LogLine line{.number = number};
  std::string_view rest = written;
  while (skip_prefix(rest, line)) {
  }
  line.offset = written.size() - rest.size();
  line.is_marked = line.offset > 0 && written.substr(0, line.offset) != kByteOrderMark;
  // A comment, a string or an annotation of a clean file may hold anything.
  const std::size_t quoted = rest.size() - std::min({rest.size(), rest.find("//"), rest.find('"'), rest.find("attrs("),
                                                     rest.find("_buffers(")});
  while (!rest.empty()) {
    const bool is_code = rest.size() > quoted;
    if (rest.front() == '\x1b' && skip_colour(rest)) {
      line.is_marked = line.is_marked || is_code;
    } else if (is_code && skip(rest, kNoBreakSpace)) {
      line.text.append(kNoBreakSpace.size(), ' ');
    } else {
      line.text += rest.front();
      rest.remove_prefix(1);
    }
  }
  line.text.erase(line.text.find_last_not_of(" \t") + 1);
  return line;
}

/// The width of the ` *` that begins a line of a C comment, or 0.
std::size_t margin_of(const LogLine& line) {
  const std::size_t star = line.text.find_first_not_of(" \t");
  return star != std::string::npos && line.text[star] == '*' && line.text[star + 1] != '/' ? star + 1 : 0;
}

/// A run of such lines that opens no brace may be a list, or the factors of a product.
void drop_comment_margins(std::vector<LogLine>& lines) {
  const auto has_margin = [](const LogLine& line) { return margin_of(line) > 0; };
  const auto has_brace = [](const LogLine& line) { return line.text.find('{') != std::string::npos; };
  for (auto first = lines.begin(); (first = std::find_if(first, lines.end(), has_margin)) != lines.end();) {
    const auto last = std::find_if_not(first, lines.end(), has_margin);
    const bool is_comment = std::any_of(first, last, has_brace);
    for (; first != last; ++first) {
      const std::size_t margin = is_comment ? margin_of(*first) : 0;
      first->text.erase(0, margin);
      first->offset += margin;
      first->had_margin = is_comment;
    }
  }
}

}  // namespace

std::vector<LogLine> split_log(std::string_view log) {
  if (log.starts_with(kByteOrderMark)) log.remove_prefix(kByteOrderMark.size());
  std::vector<LogLine> lines;
  for (int number = 1; !log.empty() && lines.size() <= kMaxLogLines; ++number)
    lines.push_back(read_line(take_first_line(log), number));
  drop_comment_margins(lines);
  return lines;
}

int column_with_colours(std::string_view line, std::size_t offset, int column) {
  std::string_view rest = line.substr(offset);
  for (int at = static_cast<int>(offset) + 1; !rest.empty();) {
    if (skip_colour(rest)) continue;
    if (at++ >= column) break;
    rest.remove_prefix(1);
  }
  return static_cast<int>(line.size() - rest.size()) + 1;
}

}  // namespace tc::text
