#include <tc/egraph/queries/reasoner.h>

#include <algorithm>
#include <limits>

#include <tc/egraph/engine.h>
#include <tc/ir/expr_operators.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {
namespace {

std::ptrdiff_t count_wrapping_casts(Expr e) {
  return std::ranges::count_if(
      parts_of(e), [](Expr part) { return part.op() == Op::Cast && !holds_all_of(part.type(), part[0].type()); });
}

/// `n - 1` for `-1 + n`. The two cost the same, so the engine leaves either.
Expr with_constants_last(Expr e) {
  return Rebuilder([](Expr original, Operands operands) {
    const bool is_sum = original.op() == Op::Add && is_index(original.type());
    const std::optional<std::int64_t> number = is_sum ? constant_in(operands[0]) : std::nullopt;
    if (!number || operands[1].type() != original.type()) return context_of(original).with_operands(original, operands);
    return *number < 0 && fits_int32(-Wide{*number}) ? operands[1] - -*number : operands[1] + operands[0];
  })(e);
}

}  // namespace

Expr widened(Expr e) { return is_index(e.type()) ? e : cast(Type::Int64, e); }

std::vector<Expr> Reasoner::predicates() const {
  std::vector<Expr> all;
  all.reserve(facts_.size());
  for (const Fact& fact : facts_) all.push_back(fact.truth ? fact.condition : context_.unary(Op::Not, fact.condition));
  return all;
}

Reasoner Reasoner::with(const std::function<bool(Expr)>& keeps, const std::vector<Expr>& more) const {
  std::vector<Fact> facts;
  std::ranges::copy_if(facts_, std::back_inserter(facts), keeps, &Fact::condition);
  for (const Expr predicate : more) facts.push_back({predicate, true, false});
  return {context_, engine_, std::move(facts)};
}

Reasoner Reasoner::with(const std::vector<Expr>& more) const {
  return with([](Expr) { return true; }, more);
}

bool Reasoner::proves(Expr claim) const { return engine_.proves(claim, facts_); }

bool Reasoner::rewrites_to_true(Expr claim) const {
  return proves(claim) || engine_.rewrite(claim, facts_, Width::Same) == context_.boolean(true);
}

Verification Reasoner::check(Expr claim) const { return prove(claim, {.assumptions = predicates()}); }

Range Reasoner::range(Expr e) const { return engine_.range_of(e, facts_); }

std::optional<std::int64_t> Reasoner::only_value(Expr e) const {
  range(e);
  if (engine_.graph().is_dead()) return {};
  engine_.ladder().start_graph();
  return engine_.ladder().only_value(engine_.loader().class_of(e), Ladder::Reach::BoundsAtRoot);
}

Wide Reasoner::tightened(Expr e, Op op, Wide bound, Wide limit) const {
  const Wide inward = op == Op::Ge ? 1 : -1;
  // The first try is the least gain, since there is often none.
  for (Wide tried = bound + inward; (limit - bound) * inward > 0; tried = bound + ((limit - bound + inward) / 2)) {
    if (proves(binary(op, e, number(Type::Int64, tried)))) {
      bound = tried;
    } else {
      limit = tried - inward;
    }
  }
  return bound;
}

Expr Reasoner::simplify(Expr e, Varying& varying) const {
  if (e.operands().empty()) return e;
  const std::vector<Expr> allowed = varying.leaves(e);
  const auto is_allowed = [&](Expr leaf) { return std::ranges::count(allowed, leaf) > 0; };
  // An equation would offer a let's name as a cheaper form of its value.
  const Reasoner plain = with([&](Expr fact) { return fact.op() != Op::Eq || !varying(fact); });
  for (int repeat = 0; repeat < kMostRepeats && !e.operands().empty(); ++repeat) {
    const Expr simple = engine_.rewrite(e, plain.facts_, e.type() == Type::Int32 ? Width::Any : Width::Same);
    // The engine takes it that `e` does not overflow, and may narrow a value that is too large.
    if (count_wrapping_casts(simple) > count_wrapping_casts(e)) break;
    if (simple == e || !std::ranges::all_of(varying.leaves(simple), is_allowed)) break;
    e = simple;
  }
  return with_constants_last(e);
}

Expr Reasoner::number(Type type, Wide value) const {
  return context_.integer(type == Type::Int32 && fits_int32(value) ? type : Type::Int64,
                          static_cast<std::int64_t>(value));
}

/// The operation of `e` on the numbers of its operands, or null.
Expr Reasoner::from_operands(Expr e) {
  const auto is_whole = [](Expr part) { return is_integer(part.type()) || part.type() == Type::Bool; };
  const bool is_exact = is_numeric(e.op()) || e.op() == Op::Select || e.op() == Op::Cast;
  if (!is_exact || e.type() == Type::Bool || !std::ranges::all_of(value_operands(e), is_whole)) return {};
  if (e.op() == Op::Cast) return as_number(e[0]);
  std::vector<Expr> operands;
  if (e.op() == Op::Select) operands.push_back(e[0]);
  for (const Expr operand : value_operands(e)) {
    const bool keeps_value = holds_all_of(e.type(), operand.type());
    operands.push_back(as_number(keeps_value ? operand : cast(e.type(), operand)));
    if (operands.back() == Expr()) return {};
  }
  if (is_shift(e.op())) {
    const std::int64_t count = constant_in(operands[1]).value_or(-1);
    if (count < 0 || count >= std::min(bit_width(e.type()), 63)) return {};
    return binary(e.op() == Op::Shl ? Op::Mul : Op::FloorDiv, operands[0],
                  number(operands[0].type(), Wide{1} << count));
  }
  return context_.with_operands(e, operands);
}

Expr Reasoner::as_number(Expr e) {
  const bool is_too_large = e.op() == Op::Literal && e.type() == Type::UInt64 && e.value().as_int() < 0;
  if (is_too_large) return {};
  if (e.op() == Op::Literal) return is_index(e.type()) ? e : number(Type::Int64, e.value().as_int());
  if (const auto found = numbers_.find(e); found != numbers_.end()) return found->second;
  Expr exact = from_operands(e);
  const bool may_wrap = e.op() == Op::Cast ? !holds_all_of(e.type(), e[0].type()) : !is_index(e.type());
  if (exact && may_wrap) {
    const Range all = Range::of_type(e.type());
    const Wide most = std::min<Wide>(all.hi, std::numeric_limits<std::int64_t>::max());
    const Wide least = std::max<Wide>(all.lo, std::numeric_limits<std::int64_t>::min());
    if (!proves(exact >= number(Type::Int64, least)) || !proves(exact <= number(Type::Int64, most))) exact = {};
  }
  if (exact == Expr() && (e.type() != Type::UInt64 || proves(widened(e) >= 0))) exact = widened(e);
  return numbers_[e] = exact && e.type() == Type::Int64 ? converted(context_, exact, Type::Int64) : exact;
}

}  // namespace tc::egraph
