#pragma once

#include <tc/rules/language/rule_syntax.h>

namespace tc::rules {

/// Calls `visit` on `syntax` and all below it, in the order of the text. `syntax` may be null.
template <class Visit>
void for_each_node(const text::Syntax* syntax, const Visit& visit) {
  if (syntax == nullptr) return;
  visit(*syntax);
  for (const text::Syntax* operand : syntax->operands) for_each_node(operand, visit);
}

/// `cast_like(value, variable)` converts to the type that the variable has in the instance.
inline constexpr std::string_view kCastLike = "cast_like";

/// The variable of `rule` that `syntax` names, or null.
const VariableSyntax* variable_named(const RuleSyntax& rule, const text::Syntax& syntax);

/// The operator variable of `rule` that is called `name`, or null.
const OperatorSyntax* operator_named(const RuleSyntax& rule, std::string_view name);

/// Whether `syntax` calls `name`, which neither a function nor an operator variable hides.
bool calls_built_in(const RuleSyntax& rule, const text::Syntax& syntax, std::string_view name);

/// The graph has one sort for int32 and int64, so a variable of either type stands for both.
inline Type graph_type(Type type) { return is_index(type) ? Type::Int64 : type; }

/// Whether the outermost operation of `e` tells int32 from int64, as `clz` does.
bool sees_width(Expr e);

/// One type for each of a rule's type sets.
using TypeChoice = std::vector<Type>;

std::vector<TypeChoice> all_choices(const std::vector<TypeSet>& sets);

/// Throws Error for the faults that do not depend on the choice of types. Afterwards the rule is shallow enough to
/// recurse through, and has few enough instances to list.
void check_rule(const RuleSyntax& rule, const Source& source);

/// Throws Error if the calls in a part of a rule expand past what the matcher and the prover, which walk it as a tree
/// on an ordinary stack, can take.
void check_expansion(Expr expr, Location location, const Source& source);

}  // namespace tc::rules
