#include <tc/egraph/match/instance.h>

#include <boost/container/small_vector.hpp>

#include <tc/egraph/graph/folding.h>
#include <tc/egraph/graph/normal_form.h>

namespace tc::egraph {

std::optional<std::int64_t> Instance::constant(TemplateId id) const {
  const Template& step = program_.templates[id];
  if (step.expr.op() == Op::Literal) return step.expr.value().as_int();
  if (step.expr.op() == Op::Var) {
    const Form& bound = registers_[step.source];
    return bound.is_constant() ? bound.constant : static_cast<std::int64_t>(graph_.find(bound[0].id) == kTrue);
  }
  std::array<std::int64_t, 3> operands{};
  for (std::size_t i = 0; i < step.arity; ++i) {
    const std::optional<std::int64_t> operand = constant(step.operands[i]);
    if (!operand) return std::nullopt;
    operands[i] = *operand;
    if (i == 0 && step.shape.op == (*operand != 0 ? Op::Or : Op::And)) return operand;
  }
  return evaluate(step.shape, {operands.data(), step.arity});
}

Form Instance::build(TemplateId id) {
  const Template& step = program_.templates[id];
  if (step.expr.op() == Op::Var) return binding(step.source);
  if (step.arity == 0 && is_index(step.expr.type())) return Form::of_constant(step.expr.value().as_int());
  if (step.is_constant) {
    const std::optional<std::int64_t> value = constant(id);
    if (!value) throw TooLarge();
    return step.expr.type() == Type::Bool ? graph_.atom(*value != 0 ? kTrue : kFalse) : Form::of_constant(*value);
  }
  std::array<Form, 3> operands;
  for (std::size_t i = 0; i < step.arity; ++i) operands[i] = build(step.operands[i]);
  if (step.shape.is_linear()) return graph_.scratch().add(operands[0], operands[1], step.shape.op == Op::Add ? 1 : -1);
  if (step.is_linear && step.shape.op == Op::Mul) {
    const bool scales_first = program_.templates[step.operands[1]].is_constant;
    return graph_.scratch().scaled(operands[scales_first ? 0 : 1], operands[scales_first ? 1 : 0].constant);
  }
  return build_like(graph_, step.expr, {operands.data(), step.arity});
}

void Instance::sample(TemplateId id, Lanes& result) {
  const Template& step = program_.templates[id];
  if (step.expr.op() == Op::Literal) {
    result.fill(step.expr.value().as_int());
  } else if (step.is_linear || step.expr.op() == Op::Var) {
    ladder_.samples().of(build(id), result);
  } else {
    std::array<Lanes, 3> values;
    const std::array<const Lanes*, 3> operands = {values.data(), &values[1], &values[2]};
    for (std::size_t i = 0; i < step.arity; ++i) sample(step.operands[i], values[i]);
    evaluate_lanes(step.shape, {operands.data(), step.arity}, result);
  }
}

std::optional<std::int64_t> Instance::likely_value(TemplateId id) {
  if (!ladder_.samples().satisfies_facts()) {
    const Form value = build(id);
    return value.is_constant() ? std::optional(value.constant) : std::nullopt;
  }
  Lanes lanes;
  sample(id, lanes);
  return ladder_.samples().common_value(lanes);
}

std::optional<bool> Instance::decide_cheaply(TemplateId id) {
  const Template& step = program_.templates[id];
  const auto is_linear = [&](std::size_t i) { return program_.templates[step.operands[i]].is_linear; };
  if (step.arity == 2 && step.shape.is_integer_test() && is_linear(0) && is_linear(1)) {
    const Op op = step.shape.op;
    const Form value = tested(graph_, op, build(step.operands[0]), build(step.operands[1]));
    return ladder_.decide_cheaply(op == Op::Eq || op == Op::Ne ? op : Op::Ge, value);
  }
  Lanes truth;
  sample(id, truth);
  return ladder_.refutes(truth) ? std::optional(false) : std::nullopt;
}

bool Instance::condition_holds() {
  boost::container::small_vector<TemplateId, 8> open;
  for (const TemplateId conjunct : program_.conditions) {
    const std::optional<bool> verdict = decide_cheaply(last_conjunct_ = conjunct);
    if (verdict == false) return false;
    if (!verdict) open.push_back(conjunct);
  }
  return std::all_of(open.begin(), open.end(), [this](TemplateId conjunct) {
    return ladder_.proves({graph_.intern(build(last_conjunct_ = conjunct)), true}, Ladder::Reach::Z3);
  });
}

}  // namespace tc::egraph
