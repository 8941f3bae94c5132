#include <tc/egraph/match/matcher.h>

#include <algorithm>

#include <tc/egraph/graph/normal_form.h>
#include <tc/egraph/match/sum_split.h>

// E-matching by a backtracking machine, as in egg, except that a register holds a linear form or a list of operands. A
// pattern variable can therefore stand for a part of a sum that has no class yet.
//
// A step with one outcome either fails or falls through to the next. A step with several outcomes runs the rest of the
// program once for each, so the call stack is the backtracking stack. No register is written by two steps, and a step
// reads only what earlier ones wrote, so backtracking has nothing to undo. At the program's end all variables are
// bound: the condition is decided, and the right side is built. Matching may add nodes but merges no classes, so the
// lists that it walks stay valid.
//
// For example, the pattern `floordiv(x * d + y, d)` runs on the node `floordiv(8 * i + j, 4)` as follows.
//
//   EachNode       loads the two operands, which binds d = 4.
//   EachSum        picks a sum from the class of the dividend, here 8 * i + j.
//   TakeMultiples  splits that sum by d, which binds x = 2 * i and y = j.
//   IsNotZero      rejects a split in which x got nothing.
namespace tc::egraph {

std::span<const ClassId> Matcher::match(const MatchProgram& program, NodeId id) {
  results_.clear();
  if (graph_.node(id).shape != program.root) return {};
  program_ = &program;
  root_ = id;
  registers_[kRootRegister] = graph_.node(id).operands;
  const ArenaScope scope(graph_.scratch());
  try {
    run(program.instructions.data());
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the results so far stand.
  }
  return results_;
}

bool Matcher::run(const Instruction* step) {
  for (const Instruction* end = program_->instructions.data() + program_->instructions.size(); step != end; ++step) {
    // A step on a long sum is charged more, so that the budget follows the real work.
    steps_left_ -= 1 + (registers_[step->in].size / 8);
    if (steps_left_ < 0) return true;
    switch (step->step) {
      case Step::EachNode:
        if (step->in != kRootRegister) return each_node(step);
        load_operands(step, root_);
        break;
      case Step::EachList:
        return each_node(step);
      case Step::EachOperand:
        return each_operand(step);
      case Step::EachSum:
        if (const ClassId id = registers_[step->in].id; id != kNone && graph_[id].first != graph_[id].last)
          return each_sum(step);
        registers_[step->out] = registers_[step->in];
        break;
      case Step::EachTerm:
        return each_term(step);
      case Step::EachFactor:
        return each_factor(step);
      case Step::EachCoefficient:
        return each_coefficient(step);
      case Step::EachSign:
        registers_[step->out] = registers_[step->in];
        if (run(step + 1)) return true;
        registers_[step->out] = graph_.scratch().scaled(registers_[step->in], -1);
        break;
      default:
        if (!perform(*step)) return false;
    }
  }
  return conclude();
}

bool Matcher::conclude() {
  ++statistics_.matches;
  Instance bound = instance();
  if (observer_ != nullptr && !observer_->on_match(bound, root_)) return false;
  if (!bound.condition_holds()) {
    if (observer_ != nullptr) observer_->on_failed_condition(bound, root_);
    return false;
  }
  Form result = bound.build(program_->result);
  // The pattern may have matched only some operands of a sum or a flat list. The others join the result.
  if (const Form& leftover = registers_[program_->leftover]; program_->leftover != 0 && !leftover.is_zero()) {
    result = program_->root.is_sum() ? graph_.scratch().add(result, leftover) : join(program_->root, leftover, &result);
  }
  const ClassId id = graph_.intern(result);
  if (observer_ != nullptr && !observer_->on_result(bound, root_, id)) return false;
  const ClassId owner = graph_.find(graph_.node(root_).owner);
  const bool is_final = program_->rewrite->strategy == Strategy::Final;
  // A result that is already in the node's class is of use only to a Final rule, which can then retire the node.
  if (id == owner && (!is_final || graph_[owner].head == root_)) return false;
  results_.push_back(id);
  return is_final;
}

Form Matcher::join(const Shape& shape, const Form& list, const Form* extra) {
  boost::container::small_vector<Form, 8> operands;
  for (const Term& operand : list) operands.push_back(graph_.form(operand.id));
  if (extra != nullptr) operands.push_back(*extra);
  return operands.size() == 1 ? operands[0]
                              : build(graph_, shape, std::span<const Form>(operands.data(), operands.size()));
}

bool Matcher::perform(const Instruction& step) {
  const Form& in = registers_[step.in];
  const auto store = [&](const Split& split) {
    registers_[step.out] = split.taken;
    registers_[step.rest] = split.rest;
    return true;
  };
  switch (step.step) {
    case Step::IsConstant:
      return in.is_constant() || (in.is_atom() && graph_.head(in[0].id).shape.op == Op::Literal);
    case Step::IsZero:
      return in.is_zero();
    case Step::IsNotZero:
      return !in.is_zero();
    case Step::HasTerms:
      return !in.is_constant();
    case Step::Equals:
      return in == instance().build(step.value);
    case Step::Guard:
      return instance().constant(step.value) == 1;
    case Step::JoinList:
      if (in.size > 0) registers_[step.out] = join(step.shape, in);
      return in.size > 0;
    case Step::Subtract: {
      const Form part = instance().build(step.value);
      const std::optional<Form> rest =
          step.flag ? remove_present(graph_, in, part) : graph_.scratch().add(in, part, -1);
      return rest && store({part, *rest});
    }
    case Step::TakeMultiples:
      return store(take_multiples(graph_, in, instance().build(step.value)));
    case Step::TakeConstant:
      return store({Form::of_constant(in.constant), in.with_constant(0)});
    case Step::TakeNegative:
      return store(take_negative(graph_, in));
    case Step::TakeFirstTerm:
      return in.size > 0 && store({{in.terms, 1, kNone, 0}, {in.terms + 1, in.size - 1, kNone, in.constant}});
    case Step::CommonPart:
      registers_[step.out] =
          common_part(graph_, in, step.scale, registers_[step.other], instance().build(step.value).constant);
      return !registers_[step.out].is_zero();
    case Step::Solve: {
      const std::optional<std::int64_t> value = instance().likely_value(step.value);
      registers_[step.out] = Form::of_constant(value.value_or(0));
      return value.has_value() || step.flag;
    }
    case Step::Report:
      on_report_(in);
      return false;
    default:
      return false;
  }
}

void Matcher::load_operands(const Instruction* step, NodeId id) {
  const Form operands = graph_.node(id).operands;
  if (step->step == Step::EachList) {
    registers_[step->out] = operands;
  } else {
    for (std::size_t i = 0; i < operands.size; ++i) registers_[step->out + i] = graph_.form(operands[i].id);
  }
}

bool Matcher::each_node(const Instruction* step) {
  const Form& in = registers_[step->in];
  if (in.id == kNone && !in.is_atom()) return false;
  for (NodeId id = graph_[in.id != kNone ? in.id : in[0].id].first; id != kNone; id = graph_.node(id).next) {
    const Node& node = graph_.node(id);
    if (!is_visible(node) || node.shape != step->shape) continue;
    load_operands(step, id);
    if (run(step + 1)) return true;
  }
  return false;
}

bool Matcher::each_operand(const Instruction* step) {
  const Form list = registers_[step->in];
  for (std::size_t i = 0; i < list.size; ++i) {
    const ArenaScope scope(graph_.scratch());
    registers_[step->out] = graph_.form(list[i].id);
    registers_[step->rest] = graph_.scratch().without(list, i);
    if (run(step + 1)) return true;
  }
  return false;
}

/// Tries the register's own form first, and then the other live sums of its class. A rule that goes first also gets the
/// class as it was before rules made sums of its terms: its oldest sum, and the class itself as one term.
bool Matcher::each_sum(const Instruction* step) {
  const Form in = registers_[step->in];
  const auto run_on = [&](const Form& sum) {
    registers_[step->out] = sum;
    return run(step + 1);
  };
  if (run_on(in)) return true;
  const bool goes_first = program_->rewrite->goes_first;
  bool was_atom = false;
  for (NodeId id = graph_[in.id].first; id != kNone; id = graph_.node(id).next) {
    const Node& node = graph_.node(id);
    was_atom |= !node.shape.is_sum();
    if (!node.shape.is_sum()) continue;
    const bool is_live = !node.retired && id != graph_[in.id].head && !graph_.is_stale(id);
    const bool is_as_written = goes_first && id == graph_.find(in.id) && node.operands != in;
    if ((is_live || is_as_written) && run_on(node.operands)) return true;
  }
  return goes_first && was_atom && graph_.atom(in.id) != in && run_on(graph_.atom(in.id));
}

bool Matcher::has_any(ClassId id, OpMask ops) const {
  for (NodeId at = graph_[id].first; at != kNone; at = graph_.node(at).next) {
    if (is_visible(graph_.node(at)) && (mask_of(graph_.node(at).shape.op) & ops) != 0) return true;
  }
  return false;
}

bool Matcher::each_term(const Instruction* step) {
  const Form sum = registers_[step->in];
  for (std::size_t i = 0; i < sum.size; ++i) {
    if (!has_any(sum[i].id, step->ops)) continue;
    const ArenaScope scope(graph_.scratch());
    steps_left_ -= sum.size / 8;
    registers_[step->out] = graph_.atom(sum[i].id);
    registers_[step->other] = Form::of_constant(sum[i].coefficient);
    registers_[step->rest] = graph_.scratch().without(sum, i);
    if (run(step + 1)) return true;
  }
  return false;
}

bool Matcher::each_factor(const Instruction* step) {
  const Form sum = registers_[step->in];
  const auto is_product = [this](const Term& term) { return has_any(term.id, mask_of(Op::Mul)); };
  // Without products, the only factors of a term are its atom and its coefficient.
  if (std::none_of(sum.begin(), sum.end(), is_product)) return each_term(step);
  Factors seen;
  for (const Term& term : sum) {
    for (const ClassId factor : factors_of(graph_, term.id)) {
      if (!has_any(factor, step->ops) || std::find(seen.begin(), seen.end(), factor) != seen.end()) continue;
      const ArenaScope scope(graph_.scratch());
      steps_left_ -= sum.size / 2;
      if (step->flag) seen.push_back(factor);
      const Form among = step->flag ? sum : Form{&term, 1, kNone, 0};
      const Split split = take_multiples(graph_, among, graph_.atom(factor));
      if (split.taken.is_zero()) continue;
      registers_[step->out] = graph_.form(factor);
      registers_[step->other] = split.taken;
      registers_[step->rest] = step->flag ? split.rest : graph_.scratch().add(sum, among, -1);
      if (run(step + 1)) return true;
    }
  }
  return false;
}

bool Matcher::each_coefficient(const Instruction* step) {
  const Form& other = registers_[step->other];
  const std::int64_t multiple = step->flag ? checked_gcd(other.content(), other.constant) : 0;
  for (const std::int64_t choice : coefficient_choices(registers_[step->in], multiple)) {
    const ArenaScope scope(graph_.scratch());
    registers_[step->out] = Form::of_constant(choice);
    if (run(step + 1)) return true;
  }
  return false;
}

}  // namespace tc::egraph
