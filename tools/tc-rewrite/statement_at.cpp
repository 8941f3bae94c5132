#include <tc/tools/tc-rewrite/statement_at.h>

#include <algorithm>
#include <vector>

#include <fmt/core.h>

#include <tc/egraph/report/text.h>
#include <tc/ir/text/lexer.h>
#include <tc/ir/text/log/prefixes.h>

namespace tc::cli {
namespace {

using Lines = std::vector<text::LogLine>;

struct Start {
  int line;
  std::size_t dump;
  const Stmt* stmt;
};

bool is_operator(const text::Token& token) {
  if (token.kind == text::TokenKind::Name) return token.text == "and" || token.text == "or";
  return token.kind == text::TokenKind::Symbol && token.text.find_first_of("()[]{},;") == std::string_view::npos;
}

/// A statement records only where it starts. It ends at a brace, or at a line break that is outside brackets and not
/// beside an operator. A schedule block goes on through its bindings and annotations. `limit` is its last possible
/// line.
int last_line_of(const Start& start, int limit, const Lines& lines) {
  Source own;
  for (int line = start.line; line <= limit; ++line) own.text += lines[static_cast<std::size_t>(line) - 1].text + '\n';
  const bool has_bindings = start.stmt->as<ScheduleBlock>() != nullptr;
  int last = start.line;
  int depth = 0;
  for (text::TokenCursor tokens(own, start.line); !tokens.at_end(); tokens.next()) {
    const text::Token& token = tokens.peek();
    if (depth <= 0 && token.location.line > start.line) {
      const bool goes_on = !token.starts_line || is_operator(token) || is_operator(tokens.previous());
      if (token.text == "}" || !(has_bindings || goes_on)) break;
    }
    if (token.text == "(" || token.text == "[") ++depth;
    if (token.text == ")" || token.text == "]") --depth;
    if (token.text != "{") last = token.location.line;
  }
  return last;
}

std::string quoted(const Start& start, const Lines& lines) {
  constexpr std::size_t kWidth = 70;
  std::string_view text = lines[static_cast<std::size_t>(start.line) - 1].text;
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return fmt::format("\n  line {}: {}", start.line, report::elided(text, kWidth));
}

}  // namespace

ChosenStatement statement_at(int line, const Source& source, std::span<const Program* const> dumps) {
  const Lines lines = text::split_log(source.text);
  const int line_count = static_cast<int>(lines.size());
  std::vector<Start> starts;
  for (std::size_t dump = 0; dump < dumps.size(); ++dump) {
    walk(dumps[dump]->stmts, [&](const Stmt& stmt) {
      // These only hold others.
      if (stmt.as<Block>() != nullptr || stmt.as<Wrapper>() != nullptr || stmt.as<FunctionDef>() != nullptr) return;
      if (stmt.location.line > 0 && stmt.location.line <= line_count)
        starts.push_back({stmt.location.line, dump, &stmt});
    });
  }
  std::ranges::sort(starts, {}, [](const Start& start) { return std::pair(start.line, start.stmt->location.column); });

  const auto next = std::ranges::upper_bound(starts, line, {}, &Start::line);
  std::string nearest;
  int count = 0;
  if (next != starts.begin()) {
    const Start& start = next[-1];
    if (line == start.line || line <= last_line_of(start, next == starts.end() ? line_count : next->line - 1, lines))
      return {start.dump, start.line};
    nearest += quoted(start, lines);
    ++count;
  }
  if (next != starts.end()) {
    nearest += quoted(*next, lines);
    ++count;
  }
  const std::string cause = fmt::format("--at {}: {} has no statement on that line", line, source.name);
  throw Error(count == 0 ? cause : fmt::format("{}; the nearest {}:{}", cause, count == 1 ? "is" : "are", nearest));
}

}  // namespace tc::cli
