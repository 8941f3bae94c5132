#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tc/egraph/rule_set.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/syntax.h>

// A rule as written, before its types and operators are chosen. It points into its Source and its SyntaxArena.
namespace tc::rules {

struct VariableSyntax {
  std::string_view name;
  Location location;
  bool is_constant = false;
  /// The place of its type set in `RuleSyntax::type_sets`.
  std::size_t type_set = 0;
};

/// The variables that are written with the same set take the same member of it.
struct TypeSet {
  std::string spelling;
  std::vector<Type> members;
};

struct OperatorChoice {
  std::string_view spelling;
  Op op;
};

struct OperatorSyntax {
  std::string_view name;
  std::vector<OperatorChoice> choices;
};

/// `left => right if condition`. The condition may be null.
struct EquationSyntax {
  Location location;
  Location arrow;
  const text::Syntax* left = nullptr;
  const text::Syntax* right = nullptr;
  const text::Syntax* condition = nullptr;
};

/// Its right side may be null too.
struct ExampleSyntax : EquationSyntax {
  bool must_fire = true;
};

struct RuleSyntax {
  std::string_view name;
  Location location;
  Strategy strategy = Strategy::Plain;
  bool fast_math = false;
  bool trusted = false;
  bool two_way = false;
  std::vector<VariableSyntax> variables;
  std::vector<TypeSet> type_sets;
  /// All have equally many choices.
  std::vector<OperatorSyntax> operators;
  EquationSyntax equation;
  std::vector<const text::Syntax*> lemmas;
  std::vector<ExampleSyntax> examples;
  /// The functions that it may call, or null.
  const Declarations* functions = nullptr;
};

/// `function name(parameters): result = body  cost N`
struct FunctionSyntax {
  /// Has only the name and the parameters.
  RuleSyntax signature;
  /// The place of the result's type set in the signature.
  std::size_t result = 0;
  Location result_location;
  const text::Syntax* body = nullptr;
  std::optional<int> cost;
};

/// Reads what follows the word `function`. Throws Error.
FunctionSyntax parse_function_syntax(text::TokenCursor& tokens, text::SyntaxArena& arena);

/// Reads one rule, up to its `example` and `have` lines. Throws Error.
RuleSyntax parse_rule_head(text::TokenCursor& tokens, text::SyntaxArena& arena);

/// Reads one rule with its `example` and `have` lines. Throws Error.
RuleSyntax parse_rule_syntax(text::TokenCursor& tokens, text::SyntaxArena& arena);

}  // namespace tc::rules
