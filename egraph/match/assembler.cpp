#include <tc/egraph/match/assembler.h>

#include <algorithm>
#include <limits>

#include <tc/egraph/graph/normal_form.h>
#include <tc/egraph/match/summands.h>
#include <tc/ir/definition.h>

// The back end of the pattern compiler. It hands out registers, records which register binds each variable, and turns
// the expressions that a match must compute into templates, which are trees whose variables refer to registers. A
// template can be made only once all its variables are bound. A rule for which that never happens is an error.
//
// It also schedules the rule's condition. An integer conjunct over constants alone becomes a Guard step as soon as
// those are bound, which cuts the search short. The other conjuncts wait until the whole left side has matched.
//
// For example, in `x / c => -(x / -c) if c < 0` with a constant `c`, binding `c` emits IsConstant and then the Guard
// `c < 0`. In `floormod(x, d) => x - q * d if floordiv(x, d) == q`, nothing on the left binds the constant `q`. A Solve
// step guesses it from the value that `floordiv(x, d)` seems to have, and the conjunct stays in the condition to prove
// the guess.
namespace tc::egraph {
namespace {

int count_in(Expr e, Expr variable) {
  int count = e == variable ? 1 : 0;
  for (const Expr operand : e.operands()) count += count_in(operand, variable);
  return count;
}

bool is_exact_integer(Expr e) {
  const auto operands = e.operands();
  return (is_index(e.type()) || e.type() == Type::Bool) &&
         std::all_of(operands.begin(), operands.end(), is_exact_integer);
}

}  // namespace

Assembler::Assembler(Context& context, const Rewrite& rewrite, Guards guards) : context_(context), guards_(guards) {
  program_.sees_replaced_nodes = rewrite.goes_first;
  program_.rewrite = &rewrite;
  if (rewrite.condition) add_conjuncts(explicit_form(rewrite.condition));
}

void Assembler::fail(const std::string& cause) const {
  throw Error("rule '" + rewrite().name + "': " + cause, rewrite().location);
}

void Assembler::add_conjuncts(Expr condition) {
  if (condition.op() == Op::And) {
    for (const Expr operand : condition.operands()) add_conjuncts(operand);
  } else {
    conjuncts_.push_back(condition.type() == Type::Bool ? condition
                                                        : explicit_form(context_.cast(Type::Bool, condition)));
  }
}

Expr Assembler::explicit_form(Expr e) {
  if (e.op() == Op::Load || e.has_extern() || e.has_verbatim()) fail("a rule cannot hold a load or an unknown call");
  if (e.operands().empty()) return e;
  const auto convert = [this](Expr value, Type from, Type to) {
    if (from == to || (from == Type::Int32 && to == Type::Int64)) return value;
    if (is_integer(from) && to == Type::Bool)
      return context_.binary(Op::Ne, wraps(from) ? context_.cast(kInt, value) : value, context_.integer(kInt, 0));
    return context_.cast(to, is_index(from) && value.type() != from ? context_.cast(from, value) : value);
  };
  if (e.op() == Op::Cast) return convert(explicit_form(e[0]), e[0].type(), e.type());
  std::array<Expr, 3> operands;
  bool is_changed = false;
  for (std::size_t i = 0; i < e.operands().size(); ++i) {
    const Type wanted = e.op() == Op::Select && i == 0 ? Type::Bool : operand_type(e);
    operands[i] = convert(explicit_form(e[i]), e[i].type(), is_defined_call(e) ? e[i].type() : wanted);
    is_changed |= operands[i] != e[i];
  }
  return is_changed ? context_.with_operands(e, {operands.data(), e.operands().size()}) : e;
}

Register Assembler::new_register() {
  if (registers_ == kRegisterCount) fail("the left side is too large");
  return static_cast<Register>(registers_++);
}

std::optional<Register> Assembler::register_of(Expr variable) const {
  for (const auto& [bound, source] : program_.variables) {
    if (bound == variable) return source;
  }
  return std::nullopt;
}

void Assembler::bind(Expr variable, Register source) {
  program_.variables.emplace_back(variable, source);
  if (!is_constant(variable)) return;
  emit({.step = Step::IsConstant, .in = source});
  if (guards_ == Guards::Last) return;
  std::erase_if(conjuncts_, [this](Expr conjunct) {
    if (!is_constant(conjunct) || !is_bound(conjunct) || !is_exact_integer(conjunct)) return false;
    emit({.step = Step::Guard, .value = template_of(conjunct)});
    return true;
  });
}

bool Assembler::is_bound(Expr e) const {
  if (e.op() == Op::Var) return register_of(e).has_value();
  return std::all_of(e.operands().begin(), e.operands().end(), [this](Expr operand) { return is_bound(operand); });
}

bool Assembler::is_constant(Expr e) const {
  const std::vector<Expr>& constants = rewrite().constants;
  if (e.op() == Op::Var) return std::find(constants.begin(), constants.end(), e) != constants.end();
  if (is_defined_call(e)) return false;
  return std::all_of(e.operands().begin(), e.operands().end(), [this](Expr operand) { return is_constant(operand); });
}

OpMask Assembler::demands_on(Expr coefficient) const {
  OpMask demands = 0;
  for (const Expr conjunct : conjuncts_) {
    if (guards_ == Guards::Last || !is_comparison(conjunct.op()) || conjunct[1].op() != Op::Literal) continue;
    const Expr left = conjunct[0];
    const bool is_size = left.op() == Op::Call && left.function() == Function::Abs && left[0] == coefficient;
    const std::int64_t bound = conjunct[1].value().as_int();
    if (conjunct.op() == Op::Gt && (left == coefficient || is_size) && bound >= 1) demands |= kScaledTerm;
    if (conjunct.op() == Op::Lt && left == coefficient && bound <= 0) demands |= kNegativeTerm;
  }
  return demands;
}

int Assembler::occurrences(Expr variable) const { return count_in(rewrite().left, variable); }

TemplateId Assembler::template_of(Expr e) {
  Template made{.expr = e, .arity = static_cast<std::uint8_t>(e.operands().size())};
  made.is_constant = made.is_linear = (is_index(e.type()) || e.type() == Type::Bool) && !is_defined_call(e);
  std::size_t varying = 0;
  for (std::size_t i = 0; i < made.arity; ++i) {
    made.operands[i] = template_of(e[i]);
    const Template& operand = program_.templates[made.operands[i]];
    made.is_linear &= operand.is_linear;
    varying += operand.is_constant ? 0 : 1;
  }
  made.is_constant &= varying == 0;
  if (e.op() == Op::Var) {
    const std::optional<Register> source = register_of(e);
    if (!source) fail("matching the left side does not determine '" + std::string(e.text()) + "'");
    made.source = *source;
    made.is_constant &= is_constant(e);
  } else if (made.arity > 0) {
    made.shape = shape_of(e);
    made.shape.op = e.op();
    made.is_linear &= made.is_constant || (is_arithmetic(e) && (e.op() != Op::Mul || varying < 2));
  }
  if (program_.templates.size() == std::numeric_limits<TemplateId>::max()) fail("the rule is too large");
  program_.templates.push_back(made);
  return static_cast<TemplateId>(program_.templates.size() - 1);
}

/// A conjunct `value == k` determines a constant `k` that the left side does not bind.
void Assembler::solve_for_constants() {
  for (const Expr conjunct : std::vector(conjuncts_)) {
    if (conjunct.op() != Op::Eq || !is_index(conjunct[1].type())) continue;
    if (conjunct[1].op() != Op::Var || !is_constant(conjunct[1]) || is_bound(conjunct[1])) continue;
    const Register value = new_register();
    emit({.step = Step::Solve, .out = value, .flag = guards_ == Guards::Last, .value = template_of(conjunct[0])});
    bind(conjunct[1], value);
  }
}

MatchProgram Assembler::finish() && {
  solve_for_constants();
  // Conjuncts over constants go first, since they need only be evaluated and the others may need a proof.
  for (const bool constants_turn : {true, false}) {
    for (const Expr conjunct : conjuncts_) {
      if (is_constant(conjunct) == constants_turn) program_.conditions.push_back(template_of(conjunct));
    }
  }
  program_.result = template_of(explicit_form(rewrite().right));
  return std::move(program_);
}

}  // namespace tc::egraph
