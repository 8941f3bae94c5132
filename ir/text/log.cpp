#include <tc/ir/text/log.h>

#include <algorithm>

#include <tc/ir/lines.h>
#include <tc/ir/text/log/dumps.h>
#include <tc/ir/text/statement_typing.h>

namespace tc {
namespace {

using Lines = std::vector<text::LogLine>;

bool has_marks(const Lines& lines) { return std::ranges::any_of(lines, &text::LogLine::is_marked); }

[[noreturn]] void fail(const std::string& cause, Location location, const Source& log, const Lines& lines) {
  if (location.line > 0) {
    location.column = text::column_with_colours(
        line_of(log.text, location.line), lines[static_cast<std::size_t>(location.line) - 1].offset, location.column);
  }
  throw Error(cause, location, log);
}

Program parse_dump(Context& context, const text::Dump& dump, const Declarations& declarations) {
  const Source source{"", dump.text};
  text::TokenCursor tokens(source, dump.first_line);
  text::SyntaxArena arena;
  const text::ProgramSyntax syntax = text::parse_statements(tokens, arena);
  return text::type_program(context, source, syntax, arena, declarations);
}

}  // namespace

std::vector<Program> parse_log(Context& context, const Source& log, const Declarations& declarations) {
  reject_wide_encoding(log.name, log.text);
  const Lines lines = text::split_log(log.text);
  const bool is_marked = has_marks(lines);
  const bool is_clean = !is_marked && text::has_ir_syntax(log);
  if (!is_clean && lines.size() > text::kMaxLogLines) {
    throw Error("the log has more than " + std::to_string(text::kMaxLogLines) + " lines, which is the limit", {}, log);
  }
  const text::LogContents found = is_clean ? text::LogContents() : text::find_dumps(lines);
  std::vector<Program> programs;
  if (!is_marked && !found.has_prose) {
    programs.push_back(parse_program(context, log, declarations));
    return programs;
  }
  if (found.damage) fail(found.damage->cause, found.damage->location, log, lines);
  if (found.dumps.empty()) throw Error("the log holds no dump of IR; CINN prints them with GLOG_v=3 or more", {}, log);
  try {
    for (const text::Dump& dump : found.dumps) programs.push_back(parse_dump(context, dump, declarations));
  } catch (const Error& error) {
    fail(error.cause(), error.location(), log, lines);
  }
  return programs;
}

bool looks_like_log(const Source& source) {
  const Lines lines = text::split_log(source.text);
  if (has_marks(lines)) return true;
  const text::LogContents found = text::find_dumps(lines);
  return found.has_prose && !found.dumps.empty() && !text::has_ir_syntax(source);
}

}  // namespace tc
