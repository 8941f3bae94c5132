#include <tc/egraph/extract/allowed_operators.h>

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include <tc/ir/analysis/comparisons.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/support/suggestion.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {

Operators operators_named(std::string_view list) {
  std::vector<std::string> words;
  boost::split(words, list, boost::is_any_of(","));
  Operators operators;
  bool lists_division = false;
  for (std::string& word : words) {
    boost::trim(word);
    if (word == "affine") {
      operators.allowed.insert(operators.allowed.end(),
                               {Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Mod, Op::FloorDiv, Op::FloorMod});
      operators.divides_by_constants = true;
      continue;
    }
    const auto* found = std::ranges::find(op_traits::kTable, word, &OpInfo::name);
    if (found == op_traits::kTable.end()) {
      std::vector<std::string_view> names = {"affine"};
      for (const OpInfo& info : op_traits::kTable) names.push_back(info.name);
      throw Error(fmt::format("there is no operator named '{}'{}\nThe names are: {}", word, did_you_mean(word, names),
                              fmt::join(names, ", ")));
    }
    operators.allowed.push_back(found->op);
    lists_division |= is_division(found->op);
  }
  operators.divides_by_constants &= !lists_division;
  return operators;
}

namespace egraph {
namespace {

/// A division by a variable counts as an operator of its own, with a bit past those of the others.
constexpr unsigned kByVariable = op_traits::kTable.size();
static_assert(mask_where(is_division) << kByVariable >> kByVariable == mask_where(is_division));

OpMask bit_for(Op op, bool has_constant_divisor) {
  return mask_of(op) << (is_division(op) && !has_constant_divisor ? kByVariable : 0);
}

OpMask operators_in(Operands exprs) {
  OpMask found = 0;
  for (const Expr e : parts_of(exprs))
    found |= bit_for(e.op(), !is_division(e.op()) || without_widening(e[1]).op() == Op::Literal);
  // Who can divide by a variable can do so by a constant.
  return found | (found >> kByVariable);
}

}  // namespace

AllowedOperators::AllowedOperators(const Options& options) : gains_integer_selects_(!options.portable) {
  if (!options.operators) return;
  allowed_ = mask_where(is_literal_or_var) | mask_where(is_foreign) | mask_of(Op::Load);
  for (const Op op : options.operators->allowed)
    allowed_ |= mask_of(op) | bit_for(op, options.operators->divides_by_constants);
}

bool AllowedOperators::may_gain(Op op, Type type, bool has_constant_divisor) const {
  if (op == Op::Select && is_integer(type) && !gains_integer_selects_) return false;
  return (allowed_ & bit_for(op, has_constant_divisor)) != 0;
}

bool AllowedOperators::admits(Operands before, Operands after) const {
  return !has_list() || (operators_in(after) & ~(allowed_ | operators_in(before))) == 0;
}

Expr AllowedOperators::admitted(Context& context, Expr input, Expr result) const {
  if (admits({&input, 1}, {&result, 1})) return result;
  const OpMask usable = allowed_ | operators_in({&input, 1});
  const auto has = [usable](Op op) { return (usable & mask_of(op)) != 0; };
  result = Rebuilder([&](Expr e, Operands operands) {
    if (!has(e.op()) && is_ordering(e.op())) return context.binary(mirrored(e.op()), operands[1], operands[0]);
    if (has(e.op()) || e.op() != Op::Neg || !is_index(e.type())) return context.with_operands(e, operands);
    return has(Op::Sub) ? context.binary(Op::Sub, context.integer(e.type(), 0), operands[0])
                        : context.binary(Op::Mul, operands[0], context.integer(e.type(), -1));
  })(result);
  return admits({&input, 1}, {&result, 1}) ? result : Expr();
}

}  // namespace egraph
}  // namespace tc
