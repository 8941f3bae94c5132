#include <tc/ir/error.h>

#include <algorithm>
#include <string_view>

#include <tc/ir/support/lines.h>

namespace tc {
namespace {

constexpr std::size_t kExcerptReach = 80;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

/// The line and a caret under the column. A long line is cut to the part around the column.
std::string excerpt(std::string_view line, int column) {
  const std::size_t at = std::min(static_cast<std::size_t>(std::max(column, 1)) - 1, line.size());
  std::size_t begin = at > kExcerptReach ? at - kExcerptReach : 0;
  std::size_t end = std::min(line.size(), at + kExcerptReach);
  while (begin < at && continues_character(line[begin])) ++begin;
  while (end < line.size() && continues_character(line[end])) ++end;

  std::string shown = begin > 0 ? "..." : "";
  std::string caret(shown.size(), ' ');
  for (std::size_t i = begin; i < end; ++i) {
    const bool is_control = static_cast<unsigned char>(line[i]) < ' ' && line[i] != '\t';
    shown += is_control ? '?' : line[i];
    if (i < at && !continues_character(line[i])) caret += line[i] == '\t' ? '\t' : ' ';
  }
  return shown + (end < line.size() ? "..." : "") + '\n' + caret + '^';
}

std::string describe(const std::string& cause, Location location, const Source& source) {
  if (location.line == 0) return source.name + ": error: " + cause;
  return source.name + ':' + std::to_string(location.line) + ':' + std::to_string(location.column) +
         ": error: " + cause + '\n' + excerpt(line_of(source.text, location.line), location.column);
}

}  // namespace

Error::Error(const std::string& cause, Location location)
    : std::runtime_error("error: " + cause), cause_(cause), location_(location) {}

Error::Error(const std::string& cause, Location location, const Source& source)
    : std::runtime_error(describe(cause, location, source)), cause_(cause), location_(location), has_source_(true) {}

}  // namespace tc
