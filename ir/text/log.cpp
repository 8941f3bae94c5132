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
      const std::size_t begin = i == 0 ? 0 : dump.seams[i - 1];
      const std::string part = dump.text.substr(begin, is_last ? std::string::npos : dump.seams[i] - begin);
      const std::optional<text::Damage> damage = is_last && dump.damage ? dump.damage : parse(part, line);
      if (damage) skip(*damage);
      line += static_cast<int>(std::ranges::count(part, '\n'));
    }
  }

  std::vector<Program> programs;
  std::vector<text::Damage> skipped;

 private:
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
