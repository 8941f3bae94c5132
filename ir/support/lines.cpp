#include <tc/ir/support/lines.h>

#include <algorithm>

namespace tc {

std::size_t line_break_length(std::string_view text) {
  for (const std::string_view ending : {"\n", "\r\n", "\r\r\n", "\r"}) {
    if (text.starts_with(ending)) return ending.size();
  }
  return 0;
}

std::string_view take_first_line(std::string_view& text) {
  const std::string_view line(text.begin(), std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }));
  text.remove_prefix(line.size());
  text.remove_prefix(line_break_length(text));
  return line;
}

std::string_view line_of(std::string_view text, int number) {
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  for (; number > 1 && !text.empty(); --number) take_first_line(text);
  return take_first_line(text);
}

void reject_wide_encoding(const std::string& name, std::string_view start) {
  using namespace std::string_view_literals;
  // Without a byte-order mark, the zero bytes of the first ASCII characters tell.
  std::string zeros;
  for (const char c : start.substr(0, 4)) zeros += c == '\0' ? '0' : 'x';
  std::string encoding;
  if (start.starts_with("\xFF\xFE\0\0"sv) || start.starts_with("\0\0\xFE\xFF"sv)) {
    encoding = "UTF-32";
  } else if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF")) {
    encoding = "UTF-16";
  } else if (zeros == "x0x0" || zeros == "0x0x") {
    encoding = zeros[0] == 'x' ? "UTF-16LE" : "UTF-16BE";
  } else if (zeros == "x000" || zeros == "000x") {
    encoding = zeros[0] == 'x' ? "UTF-32LE" : "UTF-32BE";
  } else {
    return;
  }
  throw Error("the text is in " + encoding + "; convert it with 'iconv -f " + encoding + " -t UTF-8'", {}, {name, ""});
}

}  // namespace tc
