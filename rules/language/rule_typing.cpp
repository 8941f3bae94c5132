#include <tc/rules/language/rule_typing.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/text/rule_typing.h>
#include <tc/ir/transform/conditions.h>
#include <tc/rules/language/rule_checks.h>

namespace tc::rules {
namespace {

using text::Syntax;
using text::SyntaxKind;
using text::TypedName;

/// An int64 stands for the int32 of its set too.
std::vector<TypeChoice> graph_choices(const RuleSyntax& rule) {
  std::vector<TypeSet> sets = rule.type_sets;
  for (TypeSet& set : sets) {
    if (std::ranges::count(set.members, Type::Int64) != 0) std::erase(set.members, Type::Int32);
  }
  return all_choices(sets);
}

/// The choice for loads of undeclared type, if nothing in the rule could tell one type from another.
std::optional<TypeChoice> unknown_choice(const RuleSyntax& rule) {
  TypeChoice choice;
  for (const TypeSet& set : rule.type_sets) {
    if (set.spelling != "any" && set.spelling != "bool") return std::nullopt;
    choice.push_back(set.spelling == "any" ? Type::Unknown : Type::Bool);
  }
  bool is_generic = std::ranges::count(choice, Type::Unknown) != 0;
  for (const Syntax* part : {rule.equation.left, rule.equation.right, rule.equation.condition}) {
    for_each_node(part, [&](const Syntax& node) {
      if (node.kind == SyntaxKind::Literal && node.value.type != Type::Bool) is_generic = false;
      if (node.kind == SyntaxKind::Call && node.text == kCastLike) is_generic = false;
    });
  }
  return is_generic ? std::optional(choice) : std::nullopt;
}

std::string name_of(Type type) { return std::string(is_index(type) ? "int" : type_name(type)); }

bool depends_on_width(Expr expr) { return expr && std::ranges::any_of(parts_of(expr), sees_width); }

/// Whether the rule has a call that typing replaces by what suits its argument's width.
bool asks_for_width(const RuleSyntax& rule) {
  bool asks = false;
  for (const Syntax* part : {rule.equation.left, rule.equation.right, rule.equation.condition}) {
    for_each_node(part, [&](const Syntax& node) {
      for (const std::string_view name : {text::kWidth, text::kBits, text::kBitCastLike})
        asks |= calls_built_in(rule, node, name);
    });
  }
  return asks;
}

/// Types the expressions of one equation, whose variables are settled.
class EquationTyper {
 public:
  EquationTyper(Context& context, const Source& source, std::vector<TypedName> variables, const Declarations* functions)
      : context_(context), source_(source), variables_(std::move(variables)), functions_(functions) {}

  std::pair<Expr, Expr> sides(const EquationSyntax& equation) const {
    const Expr left = type(*equation.left, {});
    if (equation.right == nullptr) return {left, Expr()};
    const Expr right = type(*equation.right, left.type());
    if (graph_type(left.type()) != graph_type(right.type())) {
      throw Error("type mismatch: the left side is " + name_of(left.type()) + " and the right side is " +
                      name_of(right.type()) + "; write the right side as " + std::string(type_name(left.type())) +
                      "(...), or declare its variables with another type",
                  equation.arrow, source_);
    }
    return {left, right};
  }

  Expr predicate(const Syntax* syntax) const {
    if (syntax == nullptr) return {};
    const Expr typed = type(*syntax, {});
    if (typed.type() == Type::Bool) return typed;
    throw Error("type mismatch: a condition must be bool, and this is " + name_of(typed.type()) +
                    "; write a comparison, such as " + to_string(typed) + " != 0",
                syntax->location, source_);
  }

 private:
  Expr type(const Syntax& syntax, std::optional<Type> expected) const {
    const Expr typed = text::type_rule_expr(context_, source_, syntax, variables_, expected, functions_);
    if (functions_ != nullptr && !functions_->empty()) check_expansion(typed, syntax.location, source_);
    return typed;
  }

  Context& context_;
  const Source& source_;
  std::vector<TypedName> variables_;
  const Declarations* functions_;
};

/// Makes the instance of a rule for one choice of types and operators.
class InstanceBuilder {
 public:
  InstanceBuilder(Context& context, const Source& source, const RuleSyntax& rule, const TypeChoice& types,
                  std::size_t operator_choice)
      : context_(context), source_(source), rule_(rule), types_(types), operator_choice_(operator_choice) {}

  /// `index` is the type of the variables that are int32 or int64.
  RuleInstance build(Type index = Type::Int64) && {
    index_ = index;
    std::vector<TypedName> names;
    for (const VariableSyntax& variable : rule_.variables) {
      names.push_back({variable.name, type_of(variable)});
      instance_.variables.push_back(context_.var(variable.name, names.back().type));
      const Type chosen = types_[variable.type_set];
      instance_.declared_types.push_back(chosen == Type::Int32 ? chosen : names.back().type);
      if (variable.is_constant) instance_.constants.push_back(instance_.variables.back());
    }
    const EquationTyper typer(context_, source_, std::move(names), rule_.functions);
    EquationSyntax equation = rule_.equation;
    equation.left = resolve(equation.left);
    equation.right = resolve(equation.right);
    std::tie(instance_.left, instance_.right) = typer.sides(equation);
    const Expr condition = typer.predicate(resolve(equation.condition));
    for (const Syntax* lemma : rule_.lemmas) instance_.lemmas.push_back(typer.predicate(resolve(lemma)));

    for (const Expr part : {instance_.left, condition, instance_.right}) {
      reject_mixed_types(part);
      require_domains(part);
    }
    instance_.domain_count = required_.size();
    // The matcher decides a condition by its operators.
    if (condition) require(expand_calls(context_, condition));
    instance_.label = label();
    return std::move(instance_);
  }

 private:
  Type type_of(const VariableSyntax& variable) const {
    return is_index(types_[variable.type_set]) ? index_ : types_[variable.type_set];
  }

  /// A conversion in a rule is a node to match or to make, so it has to be written.
  void reject_mixed_types(Expr expr) const {
    if (!expr || expr.op() == Op::Var || expr.op() == Op::Literal) return;
    for (std::size_t i = 0; i < expr.operands().size(); ++i) {
      reject_mixed_types(expr[i]);
      const Type wanted =
          is_logical(expr.op()) || (expr.op() == Op::Select && i == 0) ? Type::Bool : operand_type(expr);
      if (expr.op() == Op::Cast || is_defined_call(expr) || graph_type(expr[i].type()) == graph_type(wanted)) continue;
      throw Error("type mismatch: in " + to_string(expr) + ", " + to_string(expr[i]) + " is " +
                      name_of(expr[i].type()) + " and not " + name_of(wanted) + "; write a cast",
                  rule_.equation.location, source_);
    }
  }

  /// `syntax` with its operator variables and `cast_like` replaced by what they stand for.
  const Syntax* resolve(const Syntax* syntax) {
    if (syntax == nullptr) return nullptr;
    Syntax* copy = nullptr;
    const auto own = [&]() -> Syntax& { return *(copy = copy != nullptr ? copy : &arena_.emplace_back(*syntax)); };
    for (std::size_t i = 0; i < syntax->operands.size(); ++i) {
      if (const Syntax* operand = resolve(syntax->operands[i]); operand != syntax->operands[i]) {
        own().operands[i] = operand;
      }
    }
    if (syntax->kind == SyntaxKind::Call) {
      if (const OperatorSyntax* variable = operator_named(rule_, syntax->text)) {
        own().kind = SyntaxKind::Operator;
        own().op = variable->choices[operator_choice_].op;
        own().text = variable->choices[operator_choice_].spelling;
      } else if (syntax->text == kCastLike) {
        own().kind = SyntaxKind::Cast;
        own().value.type = type_of(*variable_named(rule_, *syntax->operands[1]));
        own().operands.pop_back();
      }
    }
    return copy != nullptr ? copy : syntax;
  }

  /// A rule applies only where its constants can be computed. Saying so in the condition tells matcher and prover
  /// alike.
  void require_domains(Expr expr) {
    if (!expr) return;
    for (const Expr operand : expr.operands()) require_domains(operand);
    if (sees_width(expr) && !is_defined_call(expr) && expr.function() != Function::Ctz)
      require_fit(expr[0], expr.type());
    if (expr.op() != Op::Call || !is_rule_only(expr.function())) return;
    require_constant(expr);
    const Expr argument = expr[0];
    const auto number = [&](int value) { return context_.integer(argument.type(), value); };
    if (expr.function() == Function::ILog2) require(context_.binary(Op::Ge, argument, number(1)));
    if (expr.function() == Function::Pow2) {
      const int magnitude_bits = bit_width(expr.type()) - (is_signed(expr.type()) ? 1 : 0);
      require(context_.binary(Op::Ge, argument, number(0)));
      require(context_.binary(Op::Lt, argument, number(magnitude_bits)));
    }
  }

  /// A computed constant has bits to count only while it fits `type`.
  void require_fit(Expr argument, Type type) {
    const std::vector<Expr> variables = variables_in({argument});
    const auto is_constant = [&](Expr variable) { return std::ranges::count(instance_.constants, variable) != 0; };
    if (!variables.empty() && is_index(argument.type()) && std::ranges::all_of(variables, is_constant))
      require(within_range(context_, argument, type));
  }

  void require_constant(Expr expr) const {
    for (const Expr operand : expr.operands()) require_constant(operand);
    if (expr.op() != Op::Var || std::ranges::count(instance_.constants, expr) != 0) return;
    const auto variable = std::ranges::find(rule_.variables, expr.text(), &VariableSyntax::name);
    throw Error("gcd, pow2, is_pow2 and log2 compute on constants; declare '" + std::string(expr.text()) + "' as const",
                variable->location, source_);
  }

  void require(Expr predicate) {
    if (!predicate || std::ranges::count(required_, predicate) != 0) return;
    required_.push_back(predicate);
    instance_.condition = conjoin(context_, instance_.condition, predicate);
  }

  std::string label() const {
    std::string label;
    const auto add = [&](std::string_view name, std::string_view choice) {
      label.append(label.empty() ? "" : ", ").append(name).append(": ").append(choice);
    };
    for (std::size_t set = 0; set < types_.size(); ++set) {
      if (rule_.type_sets[set].members.size() == 1 || rule_.type_sets[set].spelling == "int") continue;
      add(std::ranges::find(rule_.variables, set, &VariableSyntax::type_set)->name, name_of(types_[set]));
    }
    for (const OperatorSyntax& variable : rule_.operators)
      add(variable.name, variable.choices[operator_choice_].spelling);
    return label;
  }

  Context& context_;
  const Source& source_;
  const RuleSyntax& rule_;
  const TypeChoice& types_;
  std::size_t operator_choice_;
  Type index_ = Type::Int64;
  std::deque<Syntax> arena_;
  std::vector<Expr> required_;
  RuleInstance instance_;
};

/// One instance, unless the rule can tell int32 from int64 and names both.
std::vector<RuleInstance> instances_at(Context& context, const Source& source, const RuleSyntax& rule,
                                       const TypeChoice& types, std::size_t operator_choice) {
  const auto build = [&](Type index) {
    return InstanceBuilder(context, source, rule, types, operator_choice).build(index);
  };
  const auto names = [&](Type type) {
    return std::ranges::any_of(rule.type_sets,
                               [&](const TypeSet& set) { return std::ranges::count(set.members, type) != 0; });
  };
  if (!names(Type::Int32)) return {build(Type::Int64)};
  if (!asks_for_width(rule)) {
    const RuleInstance wide = build(Type::Int64);
    if (!std::ranges::any_of(std::array{wide.left, wide.right, wide.condition}, depends_on_width)) return {wide};
  }
  if (!names(Type::Int64)) return {build(Type::Int32)};
  return {build(Type::Int64), build(Type::Int32)};
}

bool is_listed(const RuleInstance& instance, const std::vector<RuleInstance>& instances) {
  return std::ranges::any_of(instances, [&](const RuleInstance& other) {
    return other.left == instance.left && other.right == instance.right && other.condition == instance.condition;
  });
}

RuleExample type_example_at(Context& context, const Source& source, const RuleSyntax& rule,
                            const ExampleSyntax& example, const TypeChoice& types, Type of_others = Type::Int32) {
  std::vector<TypedName> names;
  for (const Syntax* part : {example.left, example.right, example.condition}) {
    for_each_node(part, [&](const Syntax& node) {
      if (node.kind != SyntaxKind::Name || std::ranges::count(names, node.text, &TypedName::name) != 0) return;
      const VariableSyntax* variable = variable_named(rule, node);
      names.push_back({node.text, variable != nullptr ? types[variable->type_set] : of_others});
    });
  }
  const EquationTyper typer(context, source, std::move(names), rule.functions);
  const auto [input, expected] = typer.sides(example);
  return {example.location, input, expected, typer.predicate(example.condition), example.must_fire};
}

/// What an example's variables are if the rule gives them a choice: int32, float32 or uint32 before any other.
TypeChoice usual_choice(const RuleSyntax& rule) {
  constexpr std::array kUsual = {Type::Int32, Type::Float32, Type::UInt32};
  TypeChoice choice;
  for (const TypeSet& set : rule.type_sets) {
    const auto* usual = std::ranges::find_first_of(kUsual, set.members);
    choice.push_back(usual != kUsual.end() ? *usual : set.members.front());
  }
  return choice;
}

/// Advice for an ill-typed example, if it would be well typed with the type of one of the rule's variables for int32.
std::string naming_hint(Context& context, const Source& source, const RuleSyntax& rule, const ExampleSyntax& example) {
  std::string stranger;
  std::vector<const VariableSyntax*> used;
  for_each_node(example.left, [&](const Syntax& node) {
    used.push_back(variable_named(rule, node));
    if (node.kind == SyntaxKind::Name && used.back() == nullptr && stranger.empty()) stranger = node.text;
  });
  const TypeChoice types = usual_choice(rule);
  for (const VariableSyntax& variable : rule.variables) {
    if (stranger.empty() || std::ranges::count(used, &variable) != 0) continue;
    try {
      type_example_at(context, source, rule, example, types, types[variable.type_set]);
    } catch (const Error&) {
      continue;
    }
    return "; '" + stranger + "' is int32 here: name it '" + std::string(variable.name) +
           "' to give it the type of the rule's variable";
  }
  return "";
}

}  // namespace

std::vector<RuleInstance> instantiate(Context& context, const Source& source, const RuleSyntax& rule) {
  const bool may_skip = std::ranges::count(rule.type_sets, "any", &TypeSet::spelling) != 0;
  const std::size_t operator_choices = rule.operators.empty() ? 1 : rule.operators.front().choices.size();
  const std::vector<TypeChoice> choices = graph_choices(rule);
  const std::optional<TypeChoice> unknown = unknown_choice(rule);

  std::vector<RuleInstance> instances;
  for (std::size_t operators = 0; operators < operator_choices; ++operators) {
    const auto add = [&](const TypeChoice& types) {
      try {
        for (RuleInstance& instance : instances_at(context, source, rule, types, operators)) {
          if (!is_listed(instance, instances)) instances.push_back(std::move(instance));
        }
        return true;
      } catch (const Error&) {
        if (!may_skip) throw;
        return false;
      }
    };
    // If no type fits, the error to show is the one at the type that the author most likely had in mind.
    if (std::ranges::count_if(choices, add) == 0) {
      InstanceBuilder(context, source, rule, usual_choice(rule), operators).build();
    }
    if (unknown) add(*unknown);
  }
  return instances;
}

RuleExample type_example(Context& context, const Source& source, const RuleSyntax& rule, const ExampleSyntax& example) {
  try {
    return type_example_at(context, source, rule, example, usual_choice(rule));
  } catch (const Error& error) {
    for (const TypeChoice& types : graph_choices(rule)) {
      try {
        return type_example_at(context, source, rule, example, types);
      } catch (const Error&) {
        continue;
      }
    }
    throw Error(error.cause() + naming_hint(context, source, rule, example), error.location(), source);
  }
}

}  // namespace tc::rules
