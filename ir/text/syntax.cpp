#include <tc/ir/text/syntax.h>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <tc/ir/support/deep_stack.h>
#include <tc/ir/text/literal.h>
#include <tc/ir/text/operators.h>
#include <tc/ir/text/type_names.h>

namespace tc::text {
namespace {

// In the printed form one level takes up to two of the parser's: a parenthesis and an operand.
constexpr std::size_t kMaxRecursion = (2 * std::size_t{kMaxExpressionDepth}) + 2;

using Children = std::vector<const Syntax*>;

/// `count` holes with `separator` between them.
std::string holes(std::size_t count, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < count; ++i) text.append(i == 0 ? "" : separator).push_back(kHole);
  return text;
}

const OpInfo* infix_at(const TokenCursor& tokens) { return infix_operator(tokens.peek().text); }

/// Whether `a first b second c` is a chain such as `0 <= i < n`, which nobody means as C reads it.
bool runs_on(Op first, Op second) {
  const auto ascends = [](Op op) { return op == Op::Lt || op == Op::Le; };
  const auto descends = [](Op op) { return op == Op::Gt || op == Op::Ge; };
  return (ascends(first) && ascends(second)) || (descends(first) && descends(second));
}

/// Precedence climbing over the table of operators: `chain` reads an operand, and then takes each operator that binds
/// at least as tightly as its caller allows, with a right side that binds more tightly still.
///
/// In `a - b * c - d`, the right side of the first `-` takes `b * c` and stops at the second, which so gets all that
/// comes before it as its left side.
class ExpressionParser {
 public:
  ExpressionParser(TokenCursor& tokens, SyntaxArena& arena, LineBreaks line_breaks)
      : tokens_(tokens), arena_(arena), line_breaks_(line_breaks) {}

  /// Operators that bind less tightly than `precedence` end the expression.
  Syntax* expression(int precedence = 0) {
    if (++recursion_ > kMaxRecursion) fail_depth(tokens_.peek().location);
    Syntax* result = nullptr;
    if (recursion_ == stack_end_) {
      // The depth is not known ahead, and a stack for the greatest would take 300 MB of address space.
      stack_end_ *= 4;
      run_on_own_stack((std::min(stack_end_, kMaxRecursion) - recursion_) / 2, [&] { result = chain(precedence); });
      stack_end_ /= 4;
    } else {
      result = chain(precedence);
    }
    --recursion_;
    return result;
  }

  const Syntax* compound_value(const Syntax& target) {
    const Op op = infix_at(tokens_)->op;
    const Token& symbol = tokens_.next();
    tokens_.next();
    Syntax* value = expression();
    value->parenthesized = true;
    return make(SyntaxKind::Operator, symbol, symbol.text, {&target, value}, op);
  }

 private:
  static constexpr int kUnaryPrecedence = 11;
  /// As in Python, `not` takes in all that binds tighter than `and`.
  static constexpr int kNotPrecedence = 3;

  Syntax* chain(int precedence) {
    Syntax* left = unary();
    // The comparison that `left` ends with, if it ends with one.
    Syntax* link = nullptr;
    while (const OpInfo* infix = infix_at(tokens_)) {
      if (infix->precedence < precedence || at_compound_assignment(tokens_)) break;
      reject_doubled_symbol();
      const Token& symbol = tokens_.next();
      const Syntax* right = expression(infix->precedence + 1);
      if (link != nullptr && runs_on(link->op, infix->op)) {
        if (!link->operands[1]->repeatable) {
          tokens_.fail("this chain would repeat a call or another chain; write its comparisons with 'and'",
                       symbol.location);
        }
        link = make(SyntaxKind::Operator, symbol, symbol.text, {link->operands[1], right}, infix->op);
        link->continues_chain = true;
        left = make(SyntaxKind::Operator, symbol, "and", {left, link}, Op::And);
        left->repeatable = false;
      } else {
        link = left = make(SyntaxKind::Operator, symbol, symbol.text, {left, right}, infix->op);
        reject_false_cast(*left);
      }
    }
    return left;
  }

  /// `a ** b`, `i++` and `i--` have no meaning here. `a--b` has only one, since C refuses it.
  void reject_doubled_symbol() const {
    const Token& first = tokens_.peek();
    if (!tokens_.at(first.text, 1) || !tokens_.is_joined(1)) return;
    if (first.text == "*") tokens_.fail("'**' is not an operator; write pow(a, b)", first.location);
    if (first.text == "+" || (first.text == "-" && (!starts_operand(2) || tokens_.peek(2).starts_line))) {
      tokens_.fail(fmt::format("'{0}{0}' is not an operator; write 'A[i] {0}= 1' or 'x {0} 1'", first.text),
                   first.location);
    }
  }

  /// Whether the token `ahead` can only begin an operand. A sign can also be an infix operator.
  bool starts_operand(std::size_t ahead) const {
    const Token& token = tokens_.peek(ahead);
    if (token.kind == TokenKind::Name) return token.text != "and" && token.text != "or" && token.text != "else";
    return token.kind == TokenKind::Number || token.text == "(" || token.text == "!" || token.text == "~";
  }

  /// `(void) * (a + b)` would print as a cast to `void*`.
  void reject_false_cast(const Syntax& node) const {
    const Syntax& name = *node.operands[0];
    const Syntax& factor = *node.operands[1];
    if (node.op != Op::Mul || name.kind != SyntaxKind::Name || !is_base_type(name.text)) return;
    if (factor.kind != SyntaxKind::Operator || factor.operands.size() != 2) return;
    tokens_.fail(fmt::format("'{}' is a type here, and cannot be multiplied", name.text), name.location);
  }

  Syntax* unary() {
    const Token& first = tokens_.peek();
    if (Syntax* number = literal()) return number;
    if (at_c_cast()) {
      tokens_.next();
      const std::string spelling = take_type(tokens_);
      tokens_.next();
      return cast(first, spelling, expression(kUnaryPrecedence));
    }
    if (tokens_.accept("not")) return make(SyntaxKind::Operator, first, "!", {expression(kNotPrecedence)}, Op::Not);
    if (tokens_.at("+")) {
      reject_doubled_symbol();
      tokens_.next();
      return expression(kUnaryPrecedence);
    }
    for (const auto& [symbol, op] : {std::pair("-", Op::Neg), std::pair("!", Op::Not), std::pair("~", Op::BitNot)}) {
      if (tokens_.accept(symbol))
        return make(SyntaxKind::Operator, first, first.text, {expression(kUnaryPrecedence)}, op);
    }
    Syntax* base = primary();
    while (continues() && tokens_.at("[")) base = indexed(first, base);
    return base;
  }

  /// A name that can also be a variable, such as `half` or `void`, is a type where no variable could stand.
  bool at_c_cast() const {
    if (!tokens_.at("(")) return false;
    const std::size_t length = type_length(tokens_, 1);
    if (!tokens_.at(")", std::max<std::size_t>(length, 1) + 1)) return false;
    const Token& name = tokens_.peek(1);
    if (length > 1 || is_scalar_type_word(name.text) || is_struct_type(name.text)) return true;
    if (name.kind != TokenKind::Name || !continues(3)) return false;
    if ((tokens_.at("-", 3) || tokens_.at("+", 3)) && tokens_.is_joined(4) && resembles_type(name.text)) {
      tokens_.fail(fmt::format("'{}' may be a type or a variable here; write a cast as {}(x), or drop the parentheses",
                               name.text, scalar_type_spelled(name.text) ? name.text : "int32"),
                   name.location);
    }
    return scalar_type_spelled(name.text) && starts_operand(3);
  }

  Syntax* literal() {
    const Token& first = tokens_.peek();
    std::optional<Literal> literal = accept_literal(tokens_);
    if (!literal) return nullptr;
    const std::string_view spelling = literal->spelling == first.text ? first.text : keep(std::move(literal->spelling));
    Syntax* node = make(SyntaxKind::Literal, first, spelling, {});
    node->value = literal->value;
    node->untyped = literal->untyped;
    return node;
  }

  Syntax* primary() {
    const Token& first = tokens_.peek();
    if (tokens_.at("(")) return parenthesized();
    if (first.kind == TokenKind::String) return make(SyntaxKind::Form, first, tokens_.next().text, {});
    if (first.kind != TokenKind::Name || first.text == "and" || first.text == "or") {
      tokens_.fail_expected("an expression");
    }
    if (at_written_cast()) return written_cast();
    if (first.text == "static_cast" && tokens_.at("<", 1)) return named_cast();
    if (at_bit_cast()) return bit_cast();
    tokens_.next();
    if (Syntax* form = irregular_form(first)) return form;
    if (continues() && tokens_.at("(")) return call(first);
    if (!(continues() && tokens_.at("["))) reject_false_variable(first);
    return make(SyntaxKind::Name, first, first.text, {});
  }

  /// Among the printer's parentheses and operators, these would read as a cast or an irregular form.
  void reject_false_variable(const Token& name) const {
    if (is_scalar_type_word(name.text) || is_struct_type(name.text)) {
      tokens_.fail(fmt::format("expected an expression, found the type '{}'", name.text), name.location);
    }
    if (name.text == "_Buffer_" || name.text == "static_cast" || name.text.starts_with("pod_value_to_")) {
      tokens_.fail(fmt::format("'{}' cannot be used as a variable", name.text), name.location);
    }
  }

  Syntax* parenthesized() {
    open("(");
    Syntax* inner = expression();
    close(")");
    inner->parenthesized = true;
    return inner;
  }

  /// A type that can also be a name, such as `void`, ends its statement at a line break as any name does.
  bool at_written_cast() const {
    const std::size_t length = type_length(tokens_);
    if (length == 0 || !tokens_.at("(", length)) return false;
    // `double(x)` and `half(x)` may call a defined function, which only typing can tell.
    const std::string_view name = tokens_.peek().text;
    if (!type_named(name) && scalar_type_spelled(name) && (length == 1 || !is_scalar_type_word(name))) return false;
    return type_named(name) || continues(1);
  }

  Syntax* named_cast() {
    const Token& first = tokens_.next();
    tokens_.next();
    if (type_length(tokens_) == 0) tokens_.fail_expected("a type");
    const std::string spelling = take_type(tokens_);
    tokens_.expect(">");
    return cast(first, spelling, parenthesized());
  }

  /// A variable may be called `bit_cast` too, and be compared with a cast.
  bool at_bit_cast() const {
    if (!tokens_.at("bit_cast") || !tokens_.at("<", 1)) return false;
    std::size_t end = 2;
    while (tokens_.peek(end).kind == TokenKind::Name && is_scalar_type_word(tokens_.peek(end).text)) ++end;
    return end > 2 && tokens_.at(">", end);
  }

  Syntax* bit_cast() {
    const Token& first = tokens_.peek();
    Syntax* node = named_cast();
    if (node->kind != SyntaxKind::Cast) tokens_.fail("bit_cast needs a scalar type", first.location);
    node->kind = SyntaxKind::BitCast;
    return node;
  }

  Syntax* written_cast() {
    const Token& first = tokens_.peek();
    const std::string spelling = take_type(tokens_);
    if (!is_struct_type(spelling)) return cast(first, spelling, parenthesized());
    Children members = list("(", ")");
    std::string text = fmt::format("{}({})", spelling, holes(members.size(), ", "));
    return form(first, std::move(text), std::move(members));
  }

  Syntax* indexed(const Token& first, const Syntax* base) {
    Children indices = list("[", "]");
    if (base->kind == SyntaxKind::Name) return make(SyntaxKind::Index, first, base->text, std::move(indices));
    if (base->kind == SyntaxKind::Literal || base->kind == SyntaxKind::Operator) {
      tokens_.fail("only a buffer, a variable or a cast can be indexed", first.location);
    }
    std::string text = fmt::format("{}[{}]", kHole, holes(indices.size(), ", "));
    indices.insert(indices.begin(), base);
    return form(first, std::move(text), std::move(indices));
  }

  Syntax* call(const Token& name) {
    if (name.text == "Tensor") return tensor(name);
    if (name.text == "Reduce") return reduction(name);
    if (name.text == "get_addr") return make(SyntaxKind::Address, name, name.text, {parenthesized()});
    if (name.text == "IterSplit" || name.text == "IterSum" || name.text == "Dim") {
      tokens_.next();
      return unparsed(name);
    }
    Children arguments = list("(", ")");
    if (name.text != "Ramp" && name.text != "Broadcast" && name.text != "IterMark") {
      return make(SyntaxKind::Call, name, name.text, std::move(arguments));
    }
    std::string text = fmt::format("{}({})", name.text, holes(arguments.size(), ","));
    return form(name, std::move(text), std::move(arguments));
  }

  Syntax* tensor(const Token& first) {
    open("(");
    const Token& name = tokens_.expect_name("a tensor's name");
    tokens_.expect(",");
    Children shape = list("[", "]");
    close(")");
    std::string text = fmt::format("Tensor({}, [{}])", name.text, holes(shape.size(), ","));
    return form(first, std::move(text), std::move(shape));
  }

  Syntax* reduction(const Token& first) {
    open("(");
    if (!tokens_.accept("&&") && !tokens_.accept("||")) tokens_.expect_name("a reduction's operator");
    const std::string_view kind = tokens_.previous().text;
    Children operands;
    while (tokens_.accept(",")) operands.push_back(expression());
    if (operands.empty()) tokens_.fail_expected("','");
    close(")");
    std::string text = fmt::format("Reduce({}, {})", kind, holes(operands.size(), ","));
    return form(first, std::move(text), std::move(operands));
  }

  /// The forms that CINN prints outside the grammar of calls, or null. `name` has been consumed.
  Syntax* irregular_form(const Token& name) {
    const bool takes_handle = name.text.starts_with("cinn_buffer_get_data_handle") ||
                              name.text.starts_with("cinn_buffer_get_data_const_handle");
    // These lack their opening parenthesis.
    if (takes_handle && !(continues() && tokens_.at("("))) return unparsed(name);
    if (name.text == "_Buffer_" && tokens_.accept("<")) {
      while (!tokens_.at(">") || !tokens_.at("(", 1)) skip_within_line("'>'");
      tokens_.next();
      tokens_.next();
      return unparsed(name);
    }
    if (name.text.starts_with("pod_value_to_") && tokens_.at("*")) {
      std::string callee(name.text);
      while (tokens_.accept("*")) callee += '*';
      return make(SyntaxKind::Call, name, keep(std::move(callee)), list("(", ")"));
    }
    return nullptr;
  }

  /// The text from `first` through the parenthesis that closes the one that is open.
  Syntax* unparsed(const Token& first) {
    for (int open = 1; open > 0; skip_within_line("')'")) {
      if (tokens_.at("(")) ++open;
      if (tokens_.at(")")) --open;
    }
    return make(SyntaxKind::Form, first, tokens_.text_since(first), {});
  }

  void skip_within_line(std::string_view wanted) {
    if (tokens_.peek().starts_line || tokens_.peek().kind == TokenKind::Invalid) tokens_.fail_expected(wanted);
    tokens_.next();
  }

  Children list(std::string_view opening, std::string_view closing) {
    Children items;
    open(opening);
    if (!tokens_.at(closing)) {
      do {
        items.push_back(expression());
      } while (tokens_.accept(","));
    }
    close(closing);
    return items;
  }

  void open(std::string_view bracket) {
    tokens_.expect(bracket);
    ++open_brackets_;
  }

  void close(std::string_view bracket) {
    tokens_.expect(bracket);
    --open_brackets_;
  }

  bool continues(std::size_t ahead = 0) const {
    return line_breaks_ == LineBreaks::AreSpace || open_brackets_ > 0 || !tokens_.peek(ahead).starts_line;
  }

  std::string_view keep(std::string text) { return arena_.texts.emplace_back(std::move(text)); }

  Syntax* form(const Token& first, std::string text, Children operands) {
    return make(SyntaxKind::Form, first, keep(std::move(text)), std::move(operands));
  }

  Syntax* cast(const Token& first, const std::string& spelling, const Syntax* operand) {
    const Type type = type_of_spelling(spelling);
    if (type == Type::Opaque) return form(first, spelling + '(' + kHole + ')', {operand});
    Syntax* node = make(SyntaxKind::Cast, first, type_name(type), {operand});
    node->value.type = type;
    return node;
  }

  Syntax* make(SyntaxKind kind, const Token& token, std::string_view text, Children operands, Op op = Op::Literal) {
    Syntax& node = arena_.nodes.emplace_back(
        Syntax{.kind = kind, .op = op, .location = token.location, .text = text, .operands = std::move(operands)});
    for (const Syntax* operand : node.operands) {
      node.depth = std::max(node.depth, operand->depth + 1);
      node.repeatable = node.repeatable && operand->repeatable;
    }
    if (node.depth > kMaxExpressionDepth) fail_depth(token.location);
    node.untyped = keeps_untyped(node, &Syntax::untyped);
    return &node;
  }

  [[noreturn]] void fail_depth(Location location) const {
    tokens_.fail(fmt::format("the expression nests more than {} levels deep", kMaxExpressionDepth), location);
  }

  TokenCursor& tokens_;
  SyntaxArena& arena_;
  LineBreaks line_breaks_;
  std::size_t recursion_ = 0;
  /// The recursion that the present stack has room for.
  std::size_t stack_end_ = kShallowDepth;
  std::size_t open_brackets_ = 0;
};

}  // namespace

bool keeps_untyped(const Syntax& node, const std::function<bool(const Syntax&)>& is_untyped) {
  if (node.kind != SyntaxKind::Operator && node.kind != SyntaxKind::Call) return false;
  if (node.operands.empty() || is_comparison(node.op) || is_logical(node.op)) return false;
  const auto values = node.operands.begin() + (node.text == "select" ? 1 : 0);
  return std::all_of(values, node.operands.end(), [&](const Syntax* operand) { return is_untyped(*operand); });
}

bool at_compound_assignment(const TokenCursor& tokens) {
  if (!tokens.at("=", 1) || !tokens.is_joined(1)) return false;
  const OpInfo* infix = infix_at(tokens);
  return infix != nullptr && is_numeric(infix->op);
}

const Syntax& parse_compound_value(TokenCursor& tokens, SyntaxArena& arena, const Syntax& target) {
  return *ExpressionParser(tokens, arena, LineBreaks::EndExpression).compound_value(target);
}

const Syntax& parse_expression(TokenCursor& tokens, SyntaxArena& arena, LineBreaks line_breaks) {
  return *ExpressionParser(tokens, arena, line_breaks).expression();
}

}  // namespace tc::text
