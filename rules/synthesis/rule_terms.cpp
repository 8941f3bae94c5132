#include <tc/rules/synthesis/rule_terms.h>

#include <algorithm>
#include <array>
#include <unordered_set>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/definition.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/support/sort_by.h>
#include <tc/ir/transform/conditions.h>
#include <tc/rules/language/rule_checks.h>
#include <tc/rules/synthesis/vocabulary.h>

namespace tc::synthesis {
namespace {

constexpr std::size_t kMostFacts = 16;
constexpr double kLargestFact = 60;

bool is_opaque(Expr e) {
  const auto is_untyped = [](Expr operand) { return !is_known(operand.type()); };
  return e.op() == Op::Load || is_foreign(e.op()) || is_defined_call(e) ||
         std::ranges::any_of(e.operands(), is_untyped);
}

/// Whether a rule file would read it as a variable.
bool is_plain_name(std::string_view name) {
  constexpr std::array kWords = {"rule",     "example",  "have",    "if",        "not",
                                 "never",    "const",    "include", "final",     "late",
                                 "lowering", "function", "trusted", "fast_math", "explore"};
  return std::ranges::count(kWords, name) == 0 && !name.starts_with("term_") &&
         name.find('#') == std::string_view::npos;
}

}  // namespace

RuleTerms::RuleTerms(Context& context, Expr whole) : context_(context) {
  const auto sees_int32 = [](Expr e) { return e.type() == Type::Int32 && !is_opaque(e) && rules::sees_width(e); };
  if (std::ranges::any_of(parts_of(whole), sees_int32)) index_ = Type::Int32;
}

Expr RuleTerms::in_type(Expr e, Type type) {
  if (e.type() == type) return e;
  if (e.op() == Op::Literal) {
    if (const std::optional<Value> value = convert(e.value(), type)) return context_.literal(*value);
  }
  return type == Type::Bool ? context_.binary(Op::Ne, e, number_in(context_, e.type(), 0)) : context_.cast(type, e);
}

Expr RuleTerms::make(Expr original, Operands operands) {
  const Type type = rule_type(original.type());
  if (!is_known(type)) return original;
  if (original.op() == Op::Literal) return in_type(context_.literal(original.value()), type);
  if (original.op() == Op::Var && is_plain_name(original.text())) return context_.var(original.text(), type);
  if (original.op() == Op::Var || is_opaque(original))
    return context_.var("term_" + std::to_string(++variables_made_), type);
  if (original.op() == Op::Cast) {
    const bool keeps_number =
        is_index(type) && is_index(original[0].type()) && bit_width(original.type()) >= bit_width(original[0].type());
    return in_type(keeps_number ? operands[0] : in_type(operands[0], original.type()), type);
  }
  std::vector<Expr> typed;
  for (const Expr operand : operands) {
    const bool is_truth = is_logical(original.op()) || (original.op() == Op::Select && typed.empty());
    typed.push_back(in_type(operand, is_truth ? Type::Bool : rule_type(operand_type(original))));
  }
  return original.op() == Op::Call ? context_.call(original.function(), type, typed)
                                   : context_.with_operands(original, typed);
}

std::optional<Equation> RuleTerms::equation(Expr left, Expr right, Operands facts) {
  if (!is_known(left.type())) return std::nullopt;
  Equation equation{term_(left), right ? in_type(term_(right), rule_type(left.type())) : right};
  std::vector<Expr> linked = variables_in({equation.left});
  if (equation.left.operands().empty() || linked.empty()) return std::nullopt;
  if (variables_in({equation.left, equation.right}).size() > linked.size()) return std::nullopt;

  std::vector<Expr> waiting;
  for (const Expr fact : facts) {
    if (!is_known(fact.type()) || tree_size(fact) > kLargestFact * kMostFacts) continue;
    for (const Expr part : conjuncts_of(context_, in_type(term_(fact), Type::Bool))) {
      if (tree_size(part) <= kLargestFact && std::ranges::count(waiting, part) == 0) waiting.push_back(part);
    }
  }
  // A fact that shares a variable with the term may bring in another.
  std::vector<Expr> taken;
  for (int round = 0; round < 2; ++round) {
    for (const Expr fact : waiting) {
      const std::vector<Expr> used = variables_in({fact});
      if (taken.size() < kMostFacts && std::ranges::count(taken, fact) == 0 &&
          std::ranges::find_first_of(used, linked) != used.end()) {
        taken.push_back(fact);
      }
    }
    linked = variables_in(taken);
  }
  equation.facts = conjoin(context_, taken);
  return equation;
}

std::vector<Equation> RuleTerms::operations_in(Expr whole, std::vector<Expr> facts, std::size_t most_parts) {
  std::vector<std::pair<std::size_t, Equation>> sized;
  std::unordered_set<Expr> seen;
  const std::function<void(Expr)> visit = [&](Expr e) {
    if (e.operands().empty() || !seen.insert(e).second) return;
    for (std::size_t i = 0; i < e.operands().size(); ++i) {
      const bool has_guard = is_guarded(e, i) && is_known(e[0].type());
      if (has_guard) facts.push_back(having_truth(context_, e[0], guard_truth(e, i)));
      visit(e[i]);
      if (has_guard) facts.pop_back();
    }
    if (!is_known(e.type()) || term_(e).depth() > most_parts) return;
    const std::size_t size = parts_of(term_(e)).size();
    if (size > most_parts) return;
    if (const std::optional<Equation> found = equation(e, {}, facts)) sized.emplace_back(size, *found);
  };
  visit(whole);
  stable_sort_by(sized, &std::pair<std::size_t, Equation>::first);
  std::vector<Equation> operations;
  for (const auto& [size, operation] : sized) {
    if (std::ranges::count(operations, operation.left, &Equation::left) == 0) operations.push_back(operation);
  }
  return operations;
}

Expr facts_with_divisors(Context& context, const Equation& equation) {
  Expr facts = equation.facts;
  std::unordered_set<Expr> seen;
  const std::function<void(Expr)> visit = [&](Expr e) {
    if (!seen.insert(e).second) return;
    if (is_division(e.op()) && is_integer(e.type()) && e[1].op() != Op::Literal)
      facts = conjoin(context, facts, context.binary(Op::Ne, e[1], number_in(context, e.type(), 0)));
    for (std::size_t i = 0; i < e.operands().size() && !is_guarded(e, i); ++i) visit(e[i]);
  };
  visit(equation.left);
  return facts;
}

}  // namespace tc::synthesis
