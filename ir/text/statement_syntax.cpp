#include <tc/ir/text/statement_syntax.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <limits>
#include <utility>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/text/annotation.h>
#include <tc/ir/text/loop_kinds.h>
#include <tc/ir/text/type_names.h>

namespace tc::text {
namespace {

using Body = std::vector<StmtSyntax>;

bool is_reserved(std::string_view name) {
  constexpr std::array kWords = {"true", "false", "True", "False", "inf", "nan", "and", "or", "not", "else", "const"};
  return std::ranges::count(kWords, name) > 0 || is_scalar_type_word(name) || is_struct_type(name);
}

Type take_scalar_type(TokenCursor& tokens) {
  const Location location = tokens.peek().location;
  const std::optional<Type> type = type_length(tokens) > 0 ? type_named(take_type(tokens)) : std::nullopt;
  if (!type) tokens.fail("expected a scalar type, such as int32 or float32", location);
  return *type;
}

class StatementParser {
 public:
  StatementParser(TokenCursor& tokens, SyntaxArena& arena) : tokens_(tokens), arena_(arena) {}

  ProgramSyntax program() {
    ProgramSyntax program{sequence(), {}, std::move(pure_functions_)};
    if (!tokens_.at_end()) tokens_.fail("this '}' closes nothing", tokens_.peek().location);
    program.closing_comments = comments_before(kLastLine);
    return program;
  }

 private:
  static constexpr int kLastLine = std::numeric_limits<int>::max();

  /// Reads to a closing brace, or to a statement that starts no further right than the column `margin`.
  Body sequence(int margin = 0) {
    Body body;
    while (!tokens_.at_end() && !tokens_.at("}") && tokens_.peek().location.column > margin) {
      if (depth_ == 0 && at_pure_function()) {
        pure_function();
        continue;
      }
      const bool blank_line_before = !body.empty() && follows_blank_line();
      Stmt& stmt = body.emplace_back(statement()).stmt;
      stmt.blank_line_before = blank_line_before;
      stmt.comma_after = tokens_.accept(",");
      const std::string_view last = tokens_.previous().text;
      const bool is_ended = last == "," || last == ";" || last == "}" || tokens_.peek().starts_line || tokens_.at("}");
      if (!is_ended) tokens_.fail_expected("the end of the line");
    }
    return body;
  }

  bool at_pure_function() const {
    return tokens_.at("pure") && is_name_in_line(1) && is_name_in_line(2) && !tokens_.at("and", 1) &&
           !tokens_.at("or", 1);
  }

  void pure_function() {
    tokens_.next();
    const Type result = take_scalar_type(tokens_);
    const Token& name = tokens_.expect_name("a name");
    const Declaration declared{.type = result, .parameters = parse_parameter_types(tokens_)};
    const Declaration& first = pure_functions_.try_emplace(callee_key(name.text), declared).first->second;
    if (first.type != result || first.parameters != declared.parameters) {
      tokens_.fail(fmt::format("'{}' is declared twice, with different types", name.text), name.location);
    }
    if (tokens_.at("{")) tokens_.fail("a pure function has no body", tokens_.peek().location);
    skip_semicolons();
  }

  StmtSyntax statement() {
    if (++depth_ > kMaxStatementDepth) {
      tokens_.fail(fmt::format("statements nest more than {} levels deep", kMaxStatementDepth),
                   tokens_.peek().location);
    }
    StmtSyntax out;
    out.stmt.location = tokens_.peek().location;
    out.stmt.comments = comments_before(kLastLine);
    if (!compound(out)) simple(out);
    skip_semicolons();
    attach_last_comments(out.stmt);
    if (out.stmt.as<Evaluate>() != nullptr && out.stmt.trailing_comment.starts_with("//=")) {
      tokens_.fail("'//=' starts a comment; write 'A[i] = floordiv(A[i], b)'", out.stmt.location);
    }
    --depth_;
    return out;
  }

  void skip_semicolons() {
    while (tokens_.accept(";")) {
    }
  }

  bool compound(StmtSyntax& out) {
    if (tokens_.at("{")) {
      out.stmt.node = body(out);
    } else if (tokens_.at("if") && !tokens_.at("[", 1)) {
      out.stmt.node = branch(out);
    } else if ((tokens_.at("ScheduleBlock") || tokens_.at("Schedule")) && tokens_.at("(", 1)) {
      out.stmt.node = schedule_block(out);
    } else if (tokens_.at("function") && is_name_in_line(1)) {
      out.stmt.node = function(out);
    } else if ((tokens_.at("Module") && is_name_in_line(1)) || (tokens_.at("Expr") && tokens_.at("{", 2))) {
      out.stmt.node = wrapper(out);
    } else if (tokens_.at("poly_for") || (tokens_.at("parallel") && tokens_.at("poly_for", 1))) {
      out.stmt.node = poly_loop(out);
    } else if (at_loop()) {
      out.stmt.node = loop(out);
    } else {
      return false;
    }
    return true;
  }

  void simple(StmtSyntax& out) {
    if (at_pure_function()) tokens_.fail("a pure function is declared outside all statements", tokens_.peek().location);
    const std::size_t qualifier = tokens_.at("shared") ? 1 : 0;
    if (at_declaration(qualifier)) {
      declaration(out);
    } else if ((tokens_.at("assume") || tokens_.at("__builtin_assume")) && tokens_.at("(", 1)) {
      out.stmt.node = Assume{{}, tokens_.next().text != "assume"};
      condition(out);
    } else {
      reject_misplaced();
      out.exprs.push_back(expression(LineBreaks::EndExpression));
      reject_false_keyword(*out.exprs.back());
      out.stmt.node = Store{};
      if (at_compound_assignment(tokens_)) {
        out.exprs.push_back(&parse_compound_value(tokens_, arena_, *out.exprs.back()));
      } else if (tokens_.accept("=")) {
        out.exprs.push_back(expression(LineBreaks::EndExpression));
      } else {
        out.stmt.node = Evaluate{};
      }
    }
  }

  /// `half * x` is a product, and `half and x` a conjunction, since `half` may be a variable.
  bool at_declaration(std::size_t ahead) const {
    const std::size_t length = type_length(tokens_, ahead);
    if (length == 0 || !is_name_in_line(ahead + length)) return false;
    const std::string_view first = tokens_.peek(ahead).text;
    return first == "const" || is_base_type(first) || tokens_.at("=", ahead + length + 1) ||
           (length == 1 && !is_reserved(tokens_.peek(ahead + 1).text));
  }

  /// A statement such as `(if)` prints without its parentheses, and would then read as another kind.
  void reject_false_keyword(const Syntax& whole) const {
    constexpr std::array kTakeParentheses = {"assume", "__builtin_assume", "ScheduleBlock", "Schedule",
                                             "attrs",  "read_buffers",     "write_buffers"};
    constexpr std::array kTakeAName = {"function", "Module", "Expr", "parallel", "shared", "const"};
    const Syntax* head = &whole;
    while (head->kind == SyntaxKind::Form && head->text.starts_with(kHole)) head = head->operands[0];
    const std::string_view word = head->text;
    const bool always = word == "else" || word == "poly_for";
    const bool unless_indexed = word == "if" || word == "for";
    const bool if_called = std::ranges::count(kTakeParentheses, word) > 0;
    // Alone, it would join the statement or the `else` after it.
    const bool if_alone =
        if_called || std::ranges::count(kTakeAName, word) > 0 || is_base_type(word) || scalar_type_spelled(word);
    if (always || (unless_indexed && head->kind != SyntaxKind::Index) ||
        (if_called && head->kind == SyntaxKind::Call) || (if_alone && head->kind == SyntaxKind::Name)) {
      tokens_.fail(fmt::format("'{}' cannot begin a statement as a name", word), head->location);
    }
  }

  /// Names the mistakes that would otherwise show as a puzzling token further on.
  void reject_misplaced() const {
    const Token& first = tokens_.peek();
    if (tokens_.at("else")) tokens_.fail("this 'else' follows no 'if'", first.location);
    if (at_binding()) tokens_.fail("'axis.bind' must come first in a schedule block", first.location);
    if (first.kind != TokenKind::Name || !is_name_in_line(1) || is_reserved(tokens_.peek(1).text)) return;
    if (tokens_.at("for", 1)) tokens_.fail(fmt::format("'{}' is not a kind of loop", first.text), first.location);
    if (tokens_.at("=", 2) || tokens_.at("[", 2))
      tokens_.fail(fmt::format("'{}' is not a type", first.text), first.location);
  }

  void declaration(StmtSyntax& out) {
    const bool shared = tokens_.accept("shared");
    const Location type_location = tokens_.peek().location;
    std::string spelling = take_type(tokens_);
    const Token& name = declared_name(out);
    if (shared || (tokens_.at("[") && !tokens_.peek().starts_line)) {
      const Type element = scalar_type(spelling, type_location);
      out.stmt.node = Allocate{{std::string(name.text), element, std::vector<Expr>(list(out, "[", "]"))}, shared};
      return;
    }
    out.type = type_of_spelling(spelling);
    out.stmt.node = Let{{}, {}, type_named(spelling) ? std::string() : std::move(spelling)};
    if (tokens_.accept("=")) out.exprs.push_back(expression(LineBreaks::EndExpression));
  }

  Type scalar_type(const std::string& spelling, Location location) const {
    const std::optional<Type> type = type_named(spelling);
    if (!type) tokens_.fail(fmt::format("expected a scalar type, found '{}'", spelling), location);
    return *type;
  }

  If branch(StmtSyntax& out) {
    tokens_.next();
    condition(out);
    If node{{}, body(out), {}};
    if (tokens_.accept("else")) node.otherwise = body(out);
    return node;
  }

  bool at_loop() const {
    if (tokens_.at("for")) return !tokens_.at("[", 1);
    if (!loop_kind_named(tokens_.peek().text)) return false;
    std::size_t at = 1;
    if (tokens_.at("[", at)) {
      while (!tokens_.at("]", at) && !tokens_.peek(at).starts_line) ++at;
      ++at;
    }
    return tokens_.at("for", at) && !tokens_.peek(at).starts_line;
  }

  For loop(StmtSyntax& out) {
    For node;
    node.kind = tokens_.at("for") ? LoopKind::Plain : loop_kind_named(tokens_.next().text).value_or(LoopKind::Plain);
    if (tokens_.accept("[")) node.argument = text_until("]");
    tokens_.expect("for");
    loop_header(out, 2);
    node.brace_on_same_line = tokens_.at("{") && !tokens_.peek().starts_line;
    node.body = body(out);
    return node;
  }

  PolyFor poly_loop(StmtSyntax& out) {
    PolyFor node;
    node.parallel = tokens_.accept("parallel");
    tokens_.next();
    loop_header(out, 3);
    node.body = body(out);
    return node;
  }

  void loop_header(StmtSyntax& out, int expressions) {
    tokens_.expect("(");
    declared_name(out);
    for (int i = 0; i < expressions; ++i) {
      tokens_.expect(",");
      out.exprs.push_back(expression());
    }
    tokens_.expect(")");
  }

  ScheduleBlock schedule_block(StmtSyntax& out) {
    ScheduleBlock node;
    const Token& keyword = tokens_.next();
    node.statement_form = keyword.text == "Schedule";
    tokens_.expect("(");
    node.name = text_until(")");
    const Token& first = tokens_.peek();
    const bool is_braced = tokens_.accept("{");
    if (at_binding()) bindings(out);
    for (skip_semicolons(); at_annotation(tokens_); skip_semicolons()) {
      gather_comments();
      node.annotations.push_back(take_annotation(tokens_));
    }
    // The first header of a dump may stand after a log's message, to the right of its body.
    const int margin = depth_ == 1 && first.location.column < keyword.location.column ? first.location.column - 1
                                                                                      : keyword.location.column;
    if (is_braced) {
      node.body = rest_of_block(out, first);
    } else if (first.starts_line && std::min(first.location.column, tokens_.peek().location.column) > margin &&
               !tokens_.at_end() && !tokens_.at("}")) {
      out.bodies.push_back(sequence(margin));
    } else {
      out.bodies.emplace_back().push_back(bare_body());
    }
    if (!is_braced) note_loose_bindings(out);
    return node;
  }

  /// `i = axis.bind(i)` means the same inside the block and after it.
  static void note_loose_bindings(StmtSyntax& block) {
    block.loose_bindings = block.bodies.back().back().loose_bindings;
    for (std::size_t i = 0; i < block.names.size(); ++i) {
      const Syntax& value = *block.exprs[i];
      if (value.kind != SyntaxKind::Name || value.text != block.names[i].text)
        block.loose_bindings.push_back(block.names[i].text);
    }
  }

  bool at_binding() const {
    std::size_t at = 0;
    while (tokens_.peek(at).kind == TokenKind::Name && tokens_.at(",", at + 1) && at < binding_reach()) at += 2;
    return tokens_.at("=", at + 1) && tokens_.at("axis.bind", at + 2);
  }

  /// A statement that follows a comma has been looked through already, as part of the one before it.
  std::size_t binding_reach() const {
    return tokens_.previous().text == "," ? 0 : std::numeric_limits<std::size_t>::max();
  }

  void bindings(StmtSyntax& out) {
    do {
      declared_name(out);
    } while (tokens_.accept(","));
    tokens_.expect("=");
    const Token& bind = tokens_.next();
    const std::size_t values = list(out, "(", ")");
    if (values == out.names.size()) return;
    tokens_.fail(
        fmt::format("'axis.bind' needs one value for each name: expected {}, found {}", out.names.size(), values),
        bind.location);
  }

  FunctionDef function(StmtSyntax& out) {
    FunctionDef node;
    tokens_.next();
    node.name = tokens_.next().text;
    tokens_.expect("(");
    if (!tokens_.at(")")) {
      do {
        node.parameters.push_back(parameter(out));
      } while (tokens_.accept(","));
    }
    tokens_.expect(")");
    node.body = body(out);
    return node;
  }

  Parameter parameter(StmtSyntax& out) {
    Parameter parameter;
    const Token& first = tokens_.peek();
    if (type_length(tokens_) > 0 && !tokens_.at(",", 1) && !tokens_.at(")", 1)) {
      parameter.type = scalar_type(take_type(tokens_), first.location);
    } else if (first.kind == TokenKind::Name && is_name_in_line(1)) {
      tokens_.fail(fmt::format("'{}' is not a type", first.text), first.location);
    }
    parameter.name = declared_name(out).text;
    if (is_known(parameter.type) && tokens_.at("[")) parameter.shape.emplace(list(out, "[", "]"));
    return parameter;
  }

  Wrapper wrapper(StmtSyntax& out) {
    Wrapper node;
    node.heading = text_until("{");
    node.body = rest_of_block(out, tokens_.previous());
    return node;
  }

  // Parts

  Block body(StmtSyntax& out) {
    if (tokens_.at("{")) return rest_of_block(out, tokens_.next());
    out.loose_bindings = out.bodies.emplace_back().emplace_back(bare_body()).loose_bindings;
    return Block{.braced = false};
  }

  StmtSyntax bare_body() {
    if (tokens_.at_end() || tokens_.at("}")) tokens_.fail_expected("'{' or a statement");
    return statement();
  }

  Block rest_of_block(StmtSyntax& out, const Token& brace) {
    out.bodies.push_back(sequence());
    if (tokens_.at_end()) tokens_.fail("this '{' is never closed", brace.location);
    Block block{.closing_comments = comments_before(kLastLine)};
    tokens_.next();
    return block;
  }

  const Syntax* expression(LineBreaks line_breaks = LineBreaks::AreSpace) {
    return &parse_expression(tokens_, arena_, line_breaks);
  }

  void condition(StmtSyntax& out) {
    tokens_.expect("(");
    out.exprs.push_back(expression());
    tokens_.expect(")");
  }

  /// Returns how many expressions it added to `out`.
  std::size_t list(StmtSyntax& out, std::string_view opening, std::string_view closing) {
    const std::size_t before = out.exprs.size();
    tokens_.expect(opening);
    if (!tokens_.at(closing)) {
      do {
        out.exprs.push_back(expression());
      } while (tokens_.accept(","));
    }
    tokens_.expect(closing);
    return out.exprs.size() - before;
  }

  const Token& declared_name(StmtSyntax& out) {
    const Token& name = tokens_.expect_name("a name");
    if (is_reserved(name.text)) tokens_.fail(fmt::format("'{}' cannot be used as a name", name.text), name.location);
    return out.names.emplace_back(name);
  }

  /// The text up to `closing`, on one line. Consumes `closing` too.
  std::string text_until(std::string_view closing) {
    const Token& first = tokens_.peek();
    if (tokens_.accept(closing)) return {};
    do {
      tokens_.next();
    } while (!tokens_.at(closing) && !tokens_.peek().starts_line && tokens_.peek().kind != TokenKind::Invalid);
    std::string text(tokens_.at(closing) ? tokens_.text_since(first) : std::string_view());
    tokens_.expect(closing);
    return text;
  }

  bool is_name_in_line(std::size_t ahead) const {
    return tokens_.peek(ahead).kind == TokenKind::Name && !tokens_.peek(ahead).starts_line;
  }

  // Comments and blank lines

  void gather_comments() {
    for (const Comment& comment : tokens_.take_comments()) comments_.push_back(comment);
  }

  /// Takes the comments that the cursor has reached and that lie above `line`.
  std::vector<std::string> comments_before(int line) {
    gather_comments();
    std::vector<std::string> taken;
    for (; !comments_.empty() && comments_.front().location.line < line; comments_.pop_front()) {
      taken.emplace_back(comments_.front().text);
    }
    return taken;
  }

  /// Comments within the statement move above it, and one that ends its last line stays there.
  void attach_last_comments(Stmt& stmt) {
    const int last_line = tokens_.previous().location.line;
    for (std::string& comment : comments_before(last_line)) stmt.comments.push_back(std::move(comment));
    for (std::string& comment : comments_before(last_line + 1)) {
      auto* wrapper = stmt.as<Wrapper>();
      (wrapper != nullptr ? wrapper->closing_comment : stmt.trailing_comment) = std::move(comment);
    }
  }

  bool follows_blank_line() {
    gather_comments();
    const Location next = comments_.empty() ? tokens_.peek().location : comments_.front().location;
    return next.line > tokens_.previous().location.line + 1;
  }

  TokenCursor& tokens_;
  SyntaxArena& arena_;
  std::deque<Comment> comments_;
  Declarations pure_functions_;
  int depth_ = 0;
};

}  // namespace

std::vector<Type> parse_parameter_types(TokenCursor& tokens) {
  std::vector<Type> types;
  tokens.expect("(");
  while (!tokens.accept(")")) {
    if (!types.empty() && !tokens.accept(",")) tokens.fail_expected("',' or ')'");
    types.push_back(take_scalar_type(tokens));
    if (tokens.peek().kind == TokenKind::Name) tokens.next();
  }
  return types;
}

ProgramSyntax parse_statements(TokenCursor& tokens, SyntaxArena& arena) {
  tokens.drop_comment_margin();
  return StatementParser(tokens, arena).program();
}

}  // namespace tc::text
