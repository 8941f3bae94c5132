#include <tc/egraph/extract/cost_model.h>

#include <algorithm>

namespace tc::egraph {
namespace {

// clang-format off
constexpr CostTable kGeneric = {
    .add = 1, .multiply = 2, .divide_by_constant = 4, .divide = 16, .floor = 0,
    .min_max = 1, .compare = 1, .logic = 1, .select = 1, .shift_left = 2, .mask_by_constant = 4, .bitwise = 1,
    .cast = 1, .load = 1, .call = 1,
    .float_add = 1, .float_multiply = 2, .float_divide_by_constant = 4, .float_divide = 16, .loop_weight = 0};

constexpr CostTable kCpu = {
    .add = 1, .multiply = 3, .divide_by_constant = 6, .divide = 26, .floor = 3,
    .min_max = 1, .compare = 1, .logic = 1, .select = 3, .shift_left = 1, .mask_by_constant = 1, .bitwise = 1,
    .cast = 1, .load = 4, .call = 20,
    .float_add = 2, .float_multiply = 3, .float_divide_by_constant = 12, .float_divide = 12, .loop_weight = 1};

constexpr CostTable kCuda = {
    .add = 1, .multiply = 2, .divide_by_constant = 6, .divide = 40, .floor = 4,
    .min_max = 1, .compare = 1, .logic = 1, .select = 3, .shift_left = 1, .mask_by_constant = 1, .bitwise = 1,
    .cast = 1, .load = 12, .call = 12,
    .float_add = 1, .float_multiply = 1, .float_divide_by_constant = 10, .float_divide = 10, .loop_weight = 1};
// clang-format on

bool is_literal(Expr e) {
  const bool wraps_literal =
      (e.op() == Op::Cast && e.type() == Type::Int64) || (e.op() == Op::Neg && is_float(e.type()));
  return e.op() == Op::Literal || (wraps_literal && e[0].op() == Op::Literal);
}

}  // namespace

const CostTable& CostTable::of(Target target) {
  if (target == Target::Generic) return kGeneric;
  return target == Target::Cpu ? kCpu : kCuda;
}

void CostModel::start(Target target, const LevelOf& level_of) {
  table_ = &CostTable::of(target);
  level_of_ = &level_of;
}

int CostModel::operation(Op op, Type type, bool by_constant) const {
  const CostTable& table = *table_;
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
  const auto is_constant = [&](std::size_t i) { return graph.is_constant(node.operands[i].id); };
  const bool by_constant = node.operands.size == 2 && is_by_constant(shape.op, is_constant(0), is_constant(1));
  return std::int64_t{shape.is_flat() ? node.operands.size - 1 : 1} * operation(shape.op, shape.domain, by_constant);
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
  const bool by_constant = e.operands().size() == 2 && is_by_constant(e.op(), is_literal(e[0]), is_literal(e[1]));
  const int own = e.op() == Op::Neg && is_literal(e) ? 0 : operation(e.op(), operand_type(e), by_constant);
  total.plain += own;
  total.weighted += own * weight(level);
  return levels_[e.id()] = level;
}

}  // namespace tc::egraph
