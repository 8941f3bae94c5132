#include <tc/egraph/queries/index_maps.h>

#include <algorithm>
#include <string>

#include <tc/egraph/queries/index_equations.h>
#include <tc/egraph/queries/symbolic_bounds.h>
#include <tc/ir/expr_operators.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {
namespace {

using Replacements = std::unordered_map<Expr, Expr>;

/// No text can name it.
Expr private_variable(Context& context, std::string_view stem, std::size_t number, Type type) {
  return context.var("@" + std::string(stem) + std::to_string(number), type);
}

/// The facts at another point, where the variables have `values`.
std::vector<Expr> facts_at(const Reasoner& reasoner, Varying& varying, Operands variables, const Replacements& values) {
  std::vector<Expr> moved;
  for (const Expr fact : reasoner.predicates()) {
    if (varying(fact) && varying.only_through(fact, variables))
      moved.push_back(substitute(reasoner.context(), fact, values));
  }
  return moved;
}

bool is_readable(const IndexMap& map) {
  return std::ranges::all_of(map.indices,
                             [&](Expr e) { return !has_events(e) && map.varying.only_through(e, map.variables); });
}

/// An inverse that is proved, over `outputs`, which stand for the numbers in `indices`.
struct Inverse {
  std::vector<Expr> indices;
  std::vector<Expr> outputs;
  std::vector<Expr> values;
};

std::optional<Inverse> find_inverse(const IndexMap& map) {
  Context& context = map.reasoner.context();
  Inverse inverse;
  Replacements back;
  for (const Expr index : map.indices) {
    const Expr number = map.reasoner.as_number(index);
    if (number == Expr()) return {};
    inverse.indices.push_back(number);
    inverse.outputs.push_back(private_variable(context, "output", back.size(), number.type()));
    back[inverse.outputs.back()] = number;
  }
  const auto is_right = [&](Expr var, Expr value) {
    const Expr claim = eq(substitute(context, value, back), widened(var));
    return map.reasoner.rewrites_to_true(claim) || map.reasoner.check(claim).verdict() == Verdict::Proved;
  };
  for (const bool simplifies : {false, true}) {
    std::vector<Expr> forms = inverse.indices;
    if (simplifies) {
      for (Expr& form : forms) form = map.reasoner.as_number(map.reasoner.simplify(form, map.varying));
      if (forms == inverse.indices) break;
    }
    inverse.values = solve_for_variables({map.reasoner, map.scope, map.varying, forms, map.variables}, inverse.outputs);
    if (std::ranges::equal(map.variables, inverse.values, is_right)) return inverse;
  }
  return {};
}

}  // namespace

Expr stride_in(Reasoner& reasoner, Varying& varying, Expr index, Expr var) {
  Context& context = reasoner.context();
  if (has_events(index) || !varying.only_through(index, {&var, 1})) return {};
  const Replacements next = {{var, converted(context, widened(var) + 1, var.type())}};
  std::vector<Expr> facts = facts_at(reasoner, varying, {&var, 1}, next);
  if (!is_index(var.type())) facts.push_back(var < next.at(var));
  // The facts at both points contradict each other if the variable has one value, and then nothing is simplified.
  for (Reasoner each : {reasoner, reasoner.with(facts)}) {
    const Expr here = each.as_number(index);
    const Expr there = each.as_number(substitute(context, index, next));
    if (here == Expr() || there == Expr()) continue;
    const Expr step = each.simplify(there - here, varying);
    if (!varying(step)) return step;
    if (const std::optional<std::int64_t> value = each.only_value(step)) return each.number(step.type(), *value);
  }
  return {};
}

bool is_one_to_one(const IndexMap& map) {
  if (!is_readable(map)) return false;
  if (find_inverse(map)) return true;
  // Two points with the same indices must be one.
  Context& context = map.reasoner.context();
  Replacements other;
  Expr are_same = context.boolean(true);
  for (const Expr var : map.variables) {
    const Expr copy = private_variable(context, "other", other.size(), var.type());
    other[var] = copy;
    are_same = are_same && eq(var, copy);
  }
  std::vector<Expr> facts = facts_at(map.reasoner, map.varying, map.variables, other);
  for (const Expr index : map.indices) facts.push_back(eq(index, substitute(context, index, other)));
  const Reasoner both = map.reasoner.with(facts);
  return both.proves(are_same) || both.check(are_same).verdict() == Verdict::Proved;
}

std::optional<std::vector<Expr>> inverse_of(const IndexMap& map, Operands outputs) {
  std::optional<Inverse> inverse = is_readable(map) ? find_inverse(map) : std::nullopt;
  if (!inverse) return {};
  Context& context = map.reasoner.context();
  Replacements given;
  std::vector<Expr> ranges;
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const Expr output = inverse->outputs[k];
    given[output] = widened(outputs[k]);
    const SymbolicBounds ends = bounds_over(map.reasoner, map.scope, map.varying, inverse->indices[k]);
    if (ends.min) ranges.push_back(output >= ends.min);
    if (ends.max) ranges.push_back(output <= ends.max);
  }
  const Reasoner on_image = map.reasoner.with(ranges);
  for (std::size_t k = 0; k < map.variables.size(); ++k) {
    const Expr value = substitute(context, on_image.simplify(inverse->values[k], map.varying), given);
    inverse->values[k] = converted(context, value, map.variables[k].type());
  }
  return inverse->values;
}

}  // namespace tc::egraph
