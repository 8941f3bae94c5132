#include <tc/rules/language/rule_syntax.h>

#include <algorithm>
#include <array>
#include <optional>

#include <tc/ir/definition.h>
#include <tc/ir/support/suggestion.h>
#include <tc/ir/text/whole_number.h>

namespace tc::rules {
namespace {

constexpr auto kMarks =
    std::to_array<std::string_view>({"fast_math", "trusted", "final", "explore", "late", "lowering"});
constexpr auto kKeywords = std::to_array<std::string_view>(
    {"rule", "example", "have", "include", "function", "fast_math", "trusted", "final", "explore", "late", "lowering"});

/// The binary operator with the longest spelling that `text` starts with. One without a symbol goes by its name.
std::optional<OperatorChoice> operator_starting(std::string_view text) {
  std::optional<OperatorChoice> longest;
  for (const OpInfo& info : op_traits::kTable) {
    const std::string_view spelling = info.symbol.empty() ? info.name : info.symbol;
    if (info.arity != 2 || !text.starts_with(spelling)) continue;
    if (!longest || spelling.size() > longest->spelling.size()) longest = {spelling, info.op};
  }
  return longest;
}

bool is_member(Type type, std::string_view set) {
  if (set == "int") return is_index(type);
  if (set == "uint") return is_unsigned(type);
  if (set == "float") return is_float(type);
  return set == "any" || set == type_name(type);
}

class RuleReader {
 public:
  RuleReader(text::TokenCursor& tokens, text::SyntaxArena& arena) : tokens_(tokens), arena_(arena) {}

  RuleSyntax read_head() && {
    read_statement();
    return std::move(rule_);
  }

  RuleSyntax read() && {
    read_statement();
    while (tokens_.at("example") || tokens_.at("have")) {
      if (tokens_.next().text == "have") {
        rule_.lemmas.push_back(&text::parse_expression(tokens_, arena_));
      } else {
        rule_.examples.push_back(read_example());
      }
    }
    return std::move(rule_);
  }

  FunctionSyntax read_function() && {
    const text::Token& name = tokens_.expect_name("the name of the function");
    rule_.name = name.text;
    rule_.location = name.location;
    read_parameters();
    tokens_.expect(":");
    FunctionSyntax function;
    function.result_location = tokens_.peek().location;
    function.result = read_type_set();
    tokens_.expect("=");
    function.body = &text::parse_expression(tokens_, arena_);
    if (tokens_.accept("cost")) function.cost = text::take_whole_number(tokens_, kGreatestCost);
    function.signature = std::move(rule_);
    return function;
  }

 private:
  void read_statement() {
    read_marks();
    expect_rule();
    const text::Token& name = tokens_.expect_name("the name of the rule");
    rule_.name = name.text;
    rule_.location = name.location;
    read_parameters();
    tokens_.expect(":");
    rule_.equation = read_equation();
  }

  void expect_rule() {
    if (tokens_.accept("rule")) return;
    const text::Token& word = tokens_.peek();
    const std::string hint = word.kind == text::TokenKind::Name ? did_you_mean(word.text, kKeywords) : "";
    if (hint.empty() || std::ranges::count(kKeywords, word.text) != 0) tokens_.fail_expected("'rule'");
    tokens_.fail("expected 'rule', found '" + std::string(word.text) + "'" + hint, word.location);
  }

  void read_marks() {
    while (std::ranges::count(kMarks, tokens_.peek().text) != 0) {
      const text::Token& mark = tokens_.next();
      if (mark.text == "fast_math" || mark.text == "trusted") {
        (mark.text == "trusted" ? rule_.trusted : rule_.fast_math) = true;
        continue;
      }
      if (rule_.strategy != Strategy::Plain)
        tokens_.fail("a rule takes only one of 'final', 'explore', 'late' and 'lowering'", mark.location);
      rule_.strategy = mark.text == "final"      ? Strategy::Final
                       : mark.text == "late"     ? Strategy::Late
                       : mark.text == "lowering" ? Strategy::Lowering
                                                 : Strategy::Explore;
    }
  }

  void read_parameters() {
    tokens_.expect("(");
    if (tokens_.accept(")")) return;
    do {
      read_parameter();
    } while (tokens_.accept(","));
    tokens_.expect(")");
  }

  void read_parameter() {
    const text::Token& name = tokens_.expect_name("the name of a variable");
    const auto has_name = [&](const auto& earlier) { return earlier.name == name.text; };
    if (std::ranges::any_of(rule_.variables, has_name) || std::ranges::any_of(rule_.operators, has_name)) {
      tokens_.fail("'" + std::string(name.text) + "' is declared twice", name.location);
    }
    tokens_.expect(":");
    if (operator_starting(tokens_.peek().text)) {
      rule_.operators.push_back({name.text, read_operators()});
    } else {
      const bool is_constant = tokens_.accept("const");
      rule_.variables.push_back({name.text, name.location, is_constant, read_type_set()});
    }
  }

  /// Works on characters, as the tokens of `&|||^` do not end where its operators do.
  std::vector<OperatorChoice> read_operators() {
    const Location location = tokens_.peek().location;
    std::string list = "|";
    while (!tokens_.at_end() && !tokens_.at(",") && !tokens_.at(")")) list += tokens_.next().text;

    std::vector<OperatorChoice> choices;
    for (std::string_view rest = list; !rest.empty();) {
      const auto choice = rest.starts_with('|') ? operator_starting(rest.substr(1)) : std::nullopt;
      if (!choice) tokens_.fail("expected operators separated by '|', such as min|max", location);
      choices.push_back(*choice);
      rest.remove_prefix(1 + choice->spelling.size());
    }
    if (!rule_.operators.empty() && rule_.operators.front().choices.size() != choices.size()) {
      tokens_.fail("operator lists vary together, so this one must be as long as that of '" +
                       std::string(rule_.operators.front().name) + "'",
                   location);
    }
    return choices;
  }

  std::size_t read_type_set() {
    TypeSet set;
    do {
      if (!set.spelling.empty()) set.spelling += '|';
      add_types(tokens_.expect_name("a type"), set);
    } while (tokens_.accept("|"));

    const auto same = std::ranges::find(rule_.type_sets, set.spelling, &TypeSet::spelling);
    const auto place = static_cast<std::size_t>(same - rule_.type_sets.begin());
    if (same == rule_.type_sets.end()) rule_.type_sets.push_back(std::move(set));
    return place;
  }

  void add_types(const text::Token& name, TypeSet& set) const {
    bool is_type = false;
    for (int i = 0; is_known(static_cast<Type>(i)); ++i) {
      const auto type = static_cast<Type>(i);
      if (!is_member(type, name.text)) continue;
      is_type = true;
      if (std::ranges::find(set.members, type) == set.members.end()) set.members.push_back(type);
    }
    if (!is_type) {
      tokens_.fail(
          "unknown type '" + std::string(name.text) +
              "'; use int, uint, float, bool, any, a single type such as float32, or operators such as min|max",
          name.location);
    }
    set.spelling += name.text;
  }

  EquationSyntax read_equation() {
    EquationSyntax equation;
    equation.location = tokens_.peek().location;
    equation.left = &text::parse_expression(tokens_, arena_);
    rule_.two_way = tokens_.at("<=>");
    equation.arrow = (rule_.two_way ? tokens_.next() : tokens_.expect("=>")).location;
    if (rule_.two_way && rule_.strategy == Strategy::Final) {
      tokens_.fail("a two-way rule cannot be 'final', as each side would replace the other; write =>", equation.arrow);
    }
    equation.right = &text::parse_expression(tokens_, arena_);
    if (tokens_.accept("if")) equation.condition = &text::parse_expression(tokens_, arena_);
    return equation;
  }

  ExampleSyntax read_example() {
    ExampleSyntax example;
    const bool is_variable = std::ranges::count(rule_.variables, tokens_.peek().text, &VariableSyntax::name) != 0;
    example.must_fire = is_variable || !(tokens_.accept("not") || tokens_.accept("never"));
    example.location = tokens_.peek().location;
    const text::Token& first = tokens_.peek();
    example.left = &text::parse_expression(tokens_, arena_);
    const std::string_view input = tokens_.text_since(first);
    if (tokens_.at("=>") || tokens_.at("<=>")) {
      example.arrow = tokens_.next().location;
      const text::Token& result = tokens_.peek();
      example.right = &text::parse_expression(tokens_, arena_);
      // `example A => A` says that A stays as it is.
      if (tokens_.text_since(result) == input) example.must_fire = false;
    }
    if (tokens_.accept("if")) example.condition = &text::parse_expression(tokens_, arena_);
    return example;
  }

  text::TokenCursor& tokens_;
  text::SyntaxArena& arena_;
  RuleSyntax rule_;
};

}  // namespace

FunctionSyntax parse_function_syntax(text::TokenCursor& tokens, text::SyntaxArena& arena) {
  return RuleReader(tokens, arena).read_function();
}

RuleSyntax parse_rule_head(text::TokenCursor& tokens, text::SyntaxArena& arena) {
  return RuleReader(tokens, arena).read_head();
}

RuleSyntax parse_rule_syntax(text::TokenCursor& tokens, text::SyntaxArena& arena) {
  return RuleReader(tokens, arena).read();
}

}  // namespace tc::rules
