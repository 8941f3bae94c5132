#include <tc/egraph/extract/cost_model.h>

#include <algorithm>

#include <tc/egraph/extract/cost_file.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>

namespace tc::egraph {
namespace {

bool is_literal(Expr e) {
  const bool wraps_literal =
      (e.op() == Op::Cast && e.type() == Type::Int64) || (e.op() == Op::Neg && is_float(e.type()));
  return e.op() == Op::Literal || (wraps_literal && e[0].op() == Op::Literal);
}

}  // namespace

void CostModel::start(Target target, const LevelOf& level_of, const Costs* costs) {
  table_ = costs != nullptr ? costs->applied_to(CostTable::of(costs->base.value_or(target))) : CostTable::of(target);
  costs_ = costs;
  level_of_ = &level_of;
}

std::int64_t CostModel::call(std::uint64_t code, Type type) const {
  const auto function = static_cast<Function>(code);
  const Definition* definition = function == Function::Defined ? &Definition::of(code) : nullptr;
  if (costs_ != nullptr) {
    const auto given = costs_->functions.find(definition != nullptr ? std::string_view(definition->name)
                                                                    : function_info(function).name);
    if (given != costs_->functions.end()) return given->second;
  }
  if (definition == nullptr) return operation(function == Function::Fma ? Op::Mul : Op::Call, type);
  if (definition->cost) return *definition->cost;
  std::vector<Expr> counted;
  return body_cost(definition->total.value, counted);
}

std::int64_t CostModel::body_cost(Expr e, std::vector<Expr>& counted) const {
  if (e.operands().empty() || std::ranges::find(counted, e) != counted.end()) return 0;
  counted.push_back(e);
  std::int64_t total = own_cost(e);
  for (const Expr operand : e.operands()) total += body_cost(operand, counted);
  return total;
}

std::int64_t CostModel::own_cost(Expr e) const {
  if (e.is_pure_call()) return table_.call;
  if (e.op() == Op::Call) return call(e.value().bits, operand_type(e));
  const bool by_constant = e.operands().size() == 2 && is_by_constant(e.op(), is_literal(e[0]), is_literal(e[1]));
  return e.op() == Op::Neg && is_literal(e) ? 0 : operation(e.op(), operand_type(e), by_constant);
}

int CostModel::operation(Op op, Type type, bool by_constant) const {
  const CostTable& table = table_;
  if (is_comparison(op)) return table.compare;
  if (is_division(op)) {
    if (is_float(type)) return by_constant ? table.float_divide_by_constant : table.float_divide;
    return (by_constant ? table.divide_by_constant : table.divide) + (is_floor(op) ? table.floor : 0);
  }
  switch (op) {
      // clang-format off
    case Op::Literal: case Op::Var: return 0;
    case Op::Load: return table.load;
    case Op::Cast: return table.cast;
    case Op::Neg: case Op::Add: case Op::Sub: return is_float(type) ? table.float_add : table.add;
    case Op::Mul: return is_float(type) ? table.float_multiply : table.multiply;
    case Op::Min: case Op::Max: return table.min_max;
    case Op::Not: case Op::And: case Op::Or: return table.logic;
    case Op::Select: return table.select;
    case Op::Shl: return table.shift_left;
    case Op::Shr: case Op::BitAnd: return by_constant ? table.mask_by_constant : table.bitwise;
    case Op::BitNot: case Op::BitOr: case Op::BitXor: return table.bitwise;
    default: return is_float(type) || !is_known(type) ? table.call : table.bitwise;
      // clang-format on
  }
}

std::int64_t CostModel::node(const EGraph& graph, const Node& node) const {
  const Shape& shape = node.shape;
  if (shape.op == Op::Cast && shape.sort == Type::Unknown) return 0;
  if (shape.op == Op::Call) return call(shape.payload, shape.domain);
  const auto is_constant = [&](const Term& operand) { return graph.is_constant(operand.id); };
  const Form& operands = node.operands;
  if (shape.is_flat()) {
    return operation(shape.op, shape.domain, std::ranges::any_of(operands, is_constant)) +
           (std::int64_t{operands.size - 2} * operation(shape.op, shape.domain));
  }
  const bool by_constant =
      operands.size == 2 && is_by_constant(shape.op, is_constant(operands[0]), is_constant(operands[1]));
  return operation(shape.op, shape.domain, by_constant);
}

Cost CostModel::cost(Expr e) {
  levels_.clear();
  Cost total;
  add_up(e, total);
  return total;
}

/// Returns the loop level of `e`.
std::uint8_t CostModel::add_up(Expr e, Cost& total) {
  if (e.op() == Op::Literal) return 0;
  if (const std::uint8_t* level = levels_.find(e.id())) return *level;
  std::uint8_t level = weighs_loops() && (e.op() == Op::Var || e.op() == Op::Load) ? (*level_of_)(e) : 0;
  for (const Expr operand : e.operands()) level = std::max(level, add_up(operand, total));
  const std::int64_t own = own_cost(e);
  total.plain += own;
  total.weighted += own * weight(level);
  return levels_[e.id()] = level;
}

}  // namespace tc::egraph
