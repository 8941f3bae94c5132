#include <tc/ir/text/log/dumps.h>

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <tc/ir/text/log/heads.h>
#include <tc/ir/text/statement_syntax.h>

namespace tc::text {
namespace {

/// Each may be a dump that is padded out to its column.
constexpr int kMostStatementsInLine = 100;

/// The brackets that are open.
struct Nesting {
  int braces = 0;
  int others = 0;

  /// Reads `line` through the brace that closes the outermost one, and returns where that ends; or else all of it.
  std::size_t read(std::string_view line) {
    if (is_annotation(line)) return kNone;
    for (std::size_t at = 0; at < line.size() && !line.substr(at).starts_with("//"); ++at) {
      const char c = line[at];
      if (c == '"' && line.find('"', at + 1) != kNone) at = line.find('"', at + 1);
      if (c == '(' || c == '[') ++others;
      if (c == ')' || c == ']') --others;
      if (c == '{') ++braces;
      if (c == '}' && --braces <= 0) return at + 1;
    }
    return kNone;
  }
};

bool ends_in_operator(std::string_view code) {
  return (!code.empty() && code.find_last_of("+-*/%<>=&|^") == code.size() - 1) || code.ends_with(" and") ||
         code.ends_with(" or");
}

bool starts_with_operator(std::string_view code) {
  return code.find_first_of("+-*/%<>=&|^") == 0 || code.starts_with("!=") || code.starts_with("and ") ||
         code.starts_with("or ");
}

/// Markdown's bullets and its quotes, which are operators too.
bool starts_list_or_quote(std::string_view code) {
  return code.starts_with("- ") || code.starts_with("* ") || code.starts_with("+ ") || code.starts_with('>');
}

/// Whether `code` is plain words, which no line of IR with all its brackets closed could be.
bool is_plain_prose(std::string_view code) {
  return !code.empty() && code.find_first_of("()[]{}=") == kNone && !starts_with_operator(code) &&
         !ends_in_operator(code) && !code.starts_with("else") && !has_ir_syntax({"", std::string(code)});
}

std::size_t indent_of(std::string_view line) { return line.size() - without_indent(line).size(); }

/// Finds the dumps in what one program printed. It looks in each line for the head of a statement, and from there keeps
/// text until the brackets balance. Statements that follow each other make one dump, and prose or a new message ends
/// it. A dump's text is padded so that each character keeps its line and column, and errors point into the log.
///
/// For example, of `After fusion: for (i, 0, 8) {`, `  A[i] = 0`, `}` and `done in 3 ms`, it keeps the first line from
/// `for` on and the next two. Without the `}` the last line would cut the dump off, which is reported as damage.
class Finder {
 public:
  /// None of `lines` is blank.
  Finder(const std::vector<const LogLine*>& lines, LogContents& found) : lines_(lines), found_(found) {}

  void run() {
    while (!at_end() && !found_.excess) {
      if (starts_message()) is_in_c_ = follows_c_header_ = false;
      const std::optional<Head> head = rest().empty() || at_comment() ? std::nullopt : find_head(rest(), next_line());
      if (head && is_other_block(*head)) continue;
      if (head && is_statement(*head)) {
        read_statement(*head);
      } else if (at_commented_code()) {
        skip_commented_code();
      } else if (at_comment() || at_call_in_dump()) {
        if (!continues_dump()) begin_dump(false);
        if (!at_comment()) dump_.starts.push_back(dump_.text.size());
        has_code_ = has_code_ || !at_comment();
        keep(kNone);
      } else {
        skip_prose();
      }
    }
    end_dump();
  }

 private:
  bool at_end() const { return row_ == lines_.size(); }
  const LogLine& line() const { return *lines_[row_]; }
  std::string_view rest() const { return std::string_view(line().text).substr(column_); }
  bool at_comment() const { return without_indent(rest()).starts_with("//"); }
  bool starts_message() const { return column_ == 0 && !line().site.empty(); }
  bool continues_dump() const { return dump_.first_line != 0 && !starts_message(); }

  /// No blank line stands before this one. The lines of other tests may.
  bool is_adjacent() const {
    if (row_ == 0) return false;
    const auto is_own = [&](const LogLine& between) { return between.test == line().test; };
    return std::none_of(lines_[row_ - 1] + 1, lines_[row_], is_own);
  }
  /// Here a statement that ends with `;` is C's.
  bool is_within_c() const { return is_in_c_ || follows_c_header_; }

  /// Apart from a dump, a comment with a margin may quote one, and a comment of one line is prose.
  bool at_commented_code() const {
    if (!code_of(rest()).starts_with("/*")) return false;
    if (has_code_ && continues_dump()) return true;
    return !is_within_c() && rest().find("*/") == kNone && row_ + 1 < lines_.size() && !lines_[row_ + 1]->had_margin;
  }

  /// A call alone is a lone expression, but not next to other statements.
  bool at_call_in_dump() const {
    const bool leads = column_ == 0 && line().site.empty() && !is_within_c() && is_simple_statement(next_line());
    return (continues_dump() || leads) && is_call(rest()) && has_ir_syntax({"", std::string(rest())});
  }

  Location location() const {
    return {line().number, static_cast<int>(line().offset + line().text.size() - without_indent(rest()).size()) + 1};
  }

  std::string_view next_line() const {
    if (row_ + 1 == lines_.size()) return {};
    const LogLine& next = *lines_[row_ + 1];
    return next.site.empty() || next.site == line().site ? std::string_view(next.text) : std::string_view();
  }

  void advance(std::size_t length) {
    if (length < rest().size()) {
      column_ += length;
    } else {
      ++row_;
      column_ = 0;
    }
  }

  /// Adds the next `length` characters of the line to the dump, in the place that they have in the log.
  void keep(std::size_t length) {
    if (line().number > dump_.last_line) {
      dump_.text.append(static_cast<std::size_t>(line().number - dump_.last_line), '\n');
      dump_.last_line = line().number;
      line_start_ = dump_.text.size();
    }
    dump_.text.resize(line_start_ + line().offset + column_, ' ');
    dump_.text += rest().substr(0, length);
    advance(length);
  }

  void begin_dump(bool has_code) {
    end_dump();
    dump_ = {.first_line = line().number, .last_line = line().number, .has_test = !line().test.empty()};
    line_start_ = 0;
    has_code_ = has_code;
  }

  void end_dump() {
    if (has_code_) found_.dumps.push_back(std::move(dump_));
    dump_ = {};
    has_code_ = false;
  }

  /// Ends the dump, whose statements since the last function are not to be trusted.
  void abandon(std::string cause, Location where) {
    if (!has_code_) begin_dump(true);
    dump_.damage = {std::move(cause), where};
    end_dump();
  }

  /// Says why the line is no part of the dump above it.
  void note_skipped(std::string cause) {
    found_.dumps.push_back({.first_line = line().number,
                            .last_line = line().number,
                            .has_test = !line().test.empty(),
                            .damage = Damage{std::move(cause), location()}});
  }

  /// For the prose that ends a dump, which may have been meant as its next line.
  void note_if_code(std::string_view prose) {
    if (starts_with_operator(prose)) {
      const bool is_apart =
          code_of(lines_[row_ - 1]->text).ends_with('}') || (starts_list_or_quote(prose) && !is_adjacent());
      if (!is_apart && has_ir_syntax({"", "x " + std::string(prose)}))
        note_skipped("to continue the statement above, this line must come right below it, indented");
    } else if (is_adjacent() && prose.find('=') != kNone && has_ir_syntax({"", std::string(prose)})) {
      note_skipped("this line follows a dump, but stores to no buffer");
    }
  }

  void skip_commented_code() {
    note_skipped("this is a '/*' comment");
    found_.has_prose = true;
    do {
      const std::size_t end = rest().find("*/");
      advance(end == kNone ? kNone : end + 2);
      if (end != kNone) return;
    } while (!at_end() && !starts_message());
  }

  void skip_prose() {
    const std::string_view prose = is_annotation(rest()) ? std::string_view() : code_of(rest());
    const bool is_own_line = column_ == 0 && line().site.empty();
    if (prose.starts_with('}') && open_in_prose_ == 0) {
      abandon("this '}' closes nothing: a dump's beginning is missing or damaged", location());
    } else if (is_own_line && prose.ends_with(')') && code_of(next_line()) == "{" && resembles_code(prose) &&
               is_ir_block(row_ + 1, 0)) {
      end_dump();
      abandon("a dump's block follows this line, which is not a header that can be read", location());
      row_ = end_of_block(row_ + 1, 0);
      return;
    }
    if (is_own_line && has_code_) note_if_code(prose);
    const bool is_c = is_within_c() || is_c_header(prose);
    open_in_prose_ += static_cast<int>(std::ranges::count(prose, '{') - std::ranges::count(prose, '}'));
    open_in_prose_ = std::max(open_in_prose_, 0);
    is_in_c_ = is_c && open_in_prose_ > 0;
    follows_c_header_ = is_c_header(prose);
    found_.has_prose = found_.has_prose || !resembles_code(rest());
    end_dump();
    advance(kNone);
  }

  /// A message such as `shape[0] = 4 elements` is no store, but one with an open bracket was cut off.
  bool is_statement(const Head& head) const {
    if (head.kind != HeadKind::Simple) return true;
    const std::string_view text = rest().substr(head.position);
    if (is_within_c() && code_of(text).ends_with(';')) return false;
    if (line().site.empty() && without_indent(rest()).size() == text.size()) return true;
    Nesting nesting;
    nesting.read(text);
    return nesting.others > 0 || has_ir_syntax({"", std::string(text)});
  }

  /// The row after the braces that open at or after the given place. A new message ends them too.
  std::size_t end_of_block(std::size_t row, std::size_t column) const {
    Nesting nesting;
    while (nesting.read(std::string_view(lines_[row]->text).substr(column)) == kNone) {
      ++row;
      if (row == lines_.size() || !lines_[row]->site.empty()) return row;
      column = 0;
    }
    return row + 1;
  }

  /// Where in doubt it is IR, so that a damaged dump is an error.
  bool is_ir_block(std::size_t first, std::size_t column) const {
    bool is_other = false;
    Nesting nesting;
    for (std::size_t row = first; row < lines_.size() && (row == first || lines_[row]->site.empty()); ++row) {
      const std::string_view text = std::string_view(lines_[row]->text).substr(row == first ? column : 0);
      if (is_certainly_ir(text, row + 1 < lines_.size() ? std::string_view(lines_[row + 1]->text) : "")) return true;
      if (!is_within_c() && (is_simple_statement(text) || (is_call(text) && has_ir_syntax({"", std::string(text)}))))
        return true;
      is_other = is_other || is_other_language(text);
      if (nesting.read(text) != kNone) break;
    }
    return !is_other;
  }

  /// Skips the block if it is in another language, such as the CUDA that CINN logs.
  bool is_other_block(const Head& head) {
    if (head.kind != HeadKind::Block && head.kind != HeadKind::Branch) return false;
    const std::size_t start = column_ + head.position;
    if (is_ir_block(row_, start)) return false;
    end_dump();
    found_.has_prose = true;
    follows_c_header_ = false;
    // `} else {` ends one block and begins the next.
    for (row_ = end_of_block(row_, start); code_of(lines_[row_ - 1]->text).ends_with("else {") && !at_end();) {
      if (!line().site.empty()) break;
      row_ = end_of_block(row_ - 1, lines_[row_ - 1]->text.rfind("else"));
    }
    column_ = 0;
    return true;
  }

  void read_statement(const Head& head) {
    statements_in_line_ = column_ == 0 ? 1 : statements_in_line_ + 1;
    if (statements_in_line_ > kMostStatementsInLine) {
      found_.excess = {fmt::format("a line of a log cannot hold more than {} statements", kMostStatementsInLine),
                       location()};
    }
    const bool follows_prose = without_indent(rest()).size() > rest().size() - head.position;
    found_.has_prose = found_.has_prose || (follows_prose && (head.is_introduced || !resembles_code(rest())));
    if (follows_prose || !continues_dump()) begin_dump(true);
    has_code_ = true;
    follows_c_header_ = false;
    dump_.starts.push_back(dump_.text.size());
    // Some programs log each line as a message of its own.
    const std::string site = follows_prose ? "" : line().site;
    column_ += head.position;
    const Location start = location();
    const bool is_function = rest().starts_with("function ") || rest().starts_with("Module ");
    if (is_function) dump_.seams.push_back(dump_.text.size());
    const std::size_t indent = indent_of(line().text);
    nesting_ = {};
    last_indent_ = indent;
    ends_with_line_ = head.kind == HeadKind::Simple;
    while (!read_part()) {
      if (at_end()) return abandon("the log ends before the dump that begins here does", start);
      if (starts_message() && line().site != site) {
        return abandon(fmt::format("this message cuts off the dump that begins on line {}", start.line), location());
      }
      if (column_ == 0 && nesting_.others == 0 && indent_of(rest()) <= indent && is_plain_prose(code_of(rest()))) {
        return abandon(fmt::format("this text cuts off the dump that begins on line {}", start.line), location());
      }
      if (!ends_with_line_ && !look_at_bare_body())
        return abandon("expected the body of the statement above", location());
    }
    if (is_function) dump_.seams.push_back(dump_.text.size());
  }

  /// If the line follows a header without a brace, notes how it will end. False if it cannot follow one.
  bool look_at_bare_body() {
    const std::string_view code = code_of(rest());
    if (nesting_.braces != 0 || code.empty()) return true;
    if (is_annotation(code)) {
      // `Nesting` passes over this line, but not over those that it wraps onto.
      nesting_.others = std::max(0, static_cast<int>(std::ranges::count(code, '(') + std::ranges::count(code, '[') -
                                                     std::ranges::count(code, ')') - std::ranges::count(code, ']')));
      return true;
    }
    if (nesting_.others != 0 || code.starts_with("else") || code.find("= axis.bind(") != kNone) return true;
    const std::optional<Head> body = find_head(code, next_line());
    const bool has_head = body && body->position == 0;
    last_indent_ = indent_of(line().text);
    ends_with_line_ = !has_head || body->kind == HeadKind::Simple;
    return has_head || is_call(code);
  }

  /// Keeps a line, or what belongs to the statement of it. True if that completes the statement.
  bool read_part() {
    const std::string_view code = code_of(rest());
    const std::size_t closed = nesting_.read(rest());
    if (closed != kNone) return close(closed);
    keep(kNone);
    const bool is_whole = nesting_.braces == 0 && nesting_.others <= 0 && !code.empty() && !ends_in_operator(code);
    if (!is_whole || !ends_with_line_ || at_continuation()) return false;
    ends_with_line_ = false;
    return !at_else();
  }

  /// A bullet, a quote or a rule of dashes also starts with an operator. It is set apart by a blank line, is not
  /// indented beyond the statement, or is no operand.
  bool at_continuation() const {
    if (at_end() || starts_message()) return false;
    const std::string_view code = code_of(rest());
    if (!starts_with_operator(code) || !is_adjacent() || code.starts_with("/*") || code.starts_with("*/")) return false;
    const bool is_indented = indent_of(rest()) > last_indent_;
    if (!is_indented && starts_list_or_quote(code)) return false;
    const bool may_go_on = code.find_first_of("([") != kNone || ends_in_operator(code);
    return (is_indented && (may_go_on || !starts_list_or_quote(code))) || has_ir_syntax({"", "x " + std::string(code)});
  }

  /// Keeps the line through the brace that ends at `closed`, and a comma after it if a statement follows.
  bool close(std::size_t closed) {
    nesting_ = {};
    ends_with_line_ = false;
    if (rest().substr(closed).starts_with(';')) ++closed;
    const std::string_view after = without_indent(rest().substr(closed));
    const std::string_view listed = after.starts_with(',') ? without_indent(after.substr(1)) : std::string_view();
    const std::optional<Head> head = find_head(listed, next_line());
    keep(head && head->position == 0 ? rest().size() - listed.size() : closed);
    return !at_else();
  }

  bool at_else() const {
    if (at_end() || starts_message()) return false;
    const std::string_view code = code_of(rest());
    return code == "else" || code.starts_with("else {") || code.starts_with("else{") || code.starts_with("else if");
  }

  const std::vector<const LogLine*>& lines_;
  LogContents& found_;
  std::size_t row_ = 0;
  std::size_t column_ = 0;
  int open_in_prose_ = 0;
  /// The braces that are open in the prose are those of C code.
  bool is_in_c_ = false;
  bool follows_c_header_ = false;
  int statements_in_line_ = 0;

  /// The dump that the next statement would join. Comments alone make none.
  Dump dump_;
  bool has_code_ = false;
  std::size_t line_start_ = 0;

  Nesting nesting_;
  /// The statement that is being read has no braces to wait for.
  bool ends_with_line_ = false;
  /// That of the line where its innermost statement begins.
  std::size_t last_indent_ = 0;
};

/// A line that has lost its test's number would otherwise pass for a dump of its own, and be missing from its own.
void check_overlaps(LogContents& found) {
  std::vector<Dump*> numbered;
  for (Dump& dump : found.dumps) {
    std::erase_if(numbered, [&](const Dump* open) { return open->last_line <= dump.first_line; });
    if (dump.has_test) numbered.push_back(&dump);
    if (dump.has_test || numbered.empty()) continue;
    dump.damage = {"this line of a dump lacks the test's number that the others have", {dump.first_line, 1}};
    dump.seams.clear();
    for (Dump* open : numbered) {
      open->damage = dump.damage;
      open->seams.clear();
    }
  }
}

}  // namespace

LogContents find_dumps(const std::vector<LogLine>& lines) {
  // CTest interleaves the lines of tests that run at once.
  std::map<std::string_view, std::vector<const LogLine*>> tests;
  for (const LogLine& line : lines) {
    if (!line.text.empty()) tests[line.test].push_back(&line);
  }
  LogContents found;
  for (const auto& [number, printed] : tests) Finder(printed, found).run();
  std::ranges::sort(found.dumps, {},
                    [](const Dump& dump) { return std::pair(dump.first_line, dump.text.find_first_not_of(' ')); });
  check_overlaps(found);
  return found;
}

bool has_ir_syntax(const Source& source) {
  try {
    TokenCursor tokens(source);
    SyntaxArena arena;
    parse_statements(tokens, arena);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tc::text
