#include <tc/ir/text/log.h>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <tc/ir/support/lines.h>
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

/// Keeps the dumps that parse, and what is wrong with the others.
class DumpReader {
 public:
  DumpReader(Context& context, const Declarations& declarations) : context_(context), declarations_(declarations) {}

  void read(const text::Dump& dump) {
    if (!dump.damage && !parse(dump.text, dump.first_line)) return;
    // A function stands even if what is next to it does not.
    int line = dump.first_line;
    for (std::size_t i = 0; i <= dump.seams.size(); ++i) {
      const bool is_last = i == dump.seams.size();
      const Part part = cut(dump, i == 0 ? 0 : dump.seams[i - 1], is_last ? dump.text.size() : dump.seams[i], line);
      if (is_last && dump.damage) {
        skip(*dump.damage);
      } else if (parse(part.text, part.line)) {
        read_around_fragments(dump, part);
      }
    }
  }

  std::vector<Program> programs;
  std::vector<text::Damage> skipped;

 private:
  struct Part {
    std::string text;
    std::size_t offset = 0;
    int line = 0;
  };

  /// `line` is that of `begin`, and becomes that of `end`.
  static Part cut(const text::Dump& dump, std::size_t begin, std::size_t end, int& line) {
    Part part{dump.text.substr(begin, end - begin), begin, line};
    line += static_cast<int>(std::ranges::count(part.text, '\n'));
    return part;
  }

  /// Skips each statement that is not IR even on its own, and reads the runs between those as dumps.
  void read_around_fragments(const text::Dump& dump, const Part& whole) {
    Part run{.line = whole.line};
    const auto read_run = [&] {
      if (const std::optional<text::Damage> damage = parse(run.text, run.line)) skip(*damage);
    };
    const std::size_t end = whole.offset + whole.text.size();
    int line = whole.line;
    for (std::size_t at = whole.offset; at < end;) {
      const auto next = std::ranges::upper_bound(dump.starts, at);
      const Part statement = cut(dump, at, next == dump.starts.end() ? end : std::min(*next, end), line);
      at += statement.text.size();
      if (const std::optional<text::Damage> damage =
              DumpReader(context_, declarations_).parse(statement.text, statement.line)) {
        read_run();
        skip(*damage);
        run = {.line = line};
      } else {
        run.text += statement.text;
      }
    }
    read_run();
  }

  std::optional<text::Damage> parse(const std::string& dump, int first_line) {
    try {
      const Source source{"", dump};
      text::TokenCursor tokens(source, first_line);
      text::SyntaxArena arena;
      const text::ProgramSyntax syntax = text::parse_statements(tokens, arena);
      if (!syntax.stmts.empty()) programs.push_back(text::type_program(context_, source, syntax, arena, declarations_));
      return std::nullopt;
    } catch (const Error& error) {
      return text::Damage{error.cause(), error.location()};
    }
  }

  /// The braces that end a damaged dump each report the same thing, on consecutive lines.
  void skip(const text::Damage& damage) {
    const bool repeats =
        !skipped.empty() && skipped.back().cause == damage.cause && damage.location.line <= last_line_ + 1;
    last_line_ = damage.location.line;
    if (!repeats) skipped.push_back(damage);
  }

  Context& context_;
  const Declarations& declarations_;
  int last_line_ = 0;
};

}  // namespace

std::vector<Program> parse_log(Context& context, const Source& log, const Declarations& declarations,
                               std::vector<std::string>* notes) {
  reject_wide_encoding(log.name, log.text);
  const Lines lines = text::split_log(log.text);
  const bool is_marked = has_marks(lines);
  const bool is_clean = !is_marked && text::has_ir_syntax(log);
  if (!is_clean && lines.size() > text::kMaxLogLines) {
    throw Error("the log has more than " + std::to_string(text::kMaxLogLines) + " lines, which is the limit", {}, log);
  }
  const text::LogContents found = is_clean ? text::LogContents() : text::find_dumps(lines);
  if (!is_marked && !found.has_prose) {
    std::vector<Program> whole;
    whole.push_back(parse_program(context, log, declarations));
    return whole;
  }
  if (found.excess) fail(found.excess->cause, found.excess->location, log, lines);
  DumpReader reader(context, declarations);
  for (const text::Dump& dump : found.dumps) reader.read(dump);
  for (const auto& [cause, location] : reader.skipped) {
    if (notes == nullptr || reader.programs.empty()) fail(cause, location, log, lines);
    notes->push_back(fmt::format("skipped a fragment that is not IR, at line {}: {}", location.line, cause));
  }
  if (reader.programs.empty())
    throw Error("the log holds no dump of IR; CINN prints them with GLOG_v=3 or more", {}, log);
  return std::move(reader.programs);
}

bool looks_like_log(const Source& source) {
  const Lines lines = text::split_log(source.text);
  if (has_marks(lines)) return true;
  const text::LogContents found = text::find_dumps(lines);
  return found.has_prose && !found.dumps.empty() && !text::has_ir_syntax(source);
}

}  // namespace tc
