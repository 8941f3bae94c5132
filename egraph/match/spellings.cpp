#include <tc/egraph/match/spellings.h>

#include <algorithm>
#include <array>

#include <tc/egraph/graph/node.h>
#include <tc/ir/analysis/comparisons.h>
#include <tc/ir/eval/operations.h>

// A choice can be written in more ways than the normal form unites. Rules that added the other ways would double every
// select in every graph, so it is the pattern that is written in each, as for operands that commute:
//
//   select(x > y, a, b)   is also   select(x <= y, b, a),   unless x or y may be a NaN
//   u > 4                 is also   u >= 5,                 which int32 and int64 have from their normal form
//   min(u, v)             is also   min(v, u),             likewise
namespace tc::egraph {
namespace {

/// Their number is exponential. Past this one, the outer parts of a pattern match only as they are written.
constexpr std::size_t kMostSpellings = 64;

bool has_opposite(Expr e) {
  if (!is_comparison(e.op())) return false;
  return !is_ordering(e.op()) || is_integer(operand_type(e)) || operand_type(e) == Type::Bool;
}

/// An ordering of a wrapping value and a literal, with the next literal and the other strictness. Otherwise null.
Expr with_next_literal(Context& context, Expr e) {
  if (!is_ordering(e.op()) || !wraps(e[0].type()) || e[0].type() != e[1].type()) return {};
  const bool is_mirrored = e[0].op() == Op::Literal;
  const Expr bound = e[is_mirrored ? 0 : 1];
  if (bound.op() != Op::Literal) return {};
  const Op op = is_mirrored ? mirrored(e.op()) : e.op();
  const bool rises = op == Op::Gt || op == Op::Le;
  const std::array step = {bound.value(), Value::integer(bound.type(), 1)};
  const Value next = *tc::apply(rises ? Op::Add : Op::Sub, step);
  const bool has_wrapped = is_true(*tc::apply(rises ? Op::Lt : Op::Gt, std::array{next, bound.value()}));
  return has_wrapped ? Expr() : context.binary(mirrored(opposite(op)), e[is_mirrored ? 1 : 0], context.literal(next));
}

/// `e` with its outermost operation written the other way, or null if there is no other.
Expr respelled(Context& context, Expr e) {
  if (is_min_or_max(e.op()) && wraps(e.type())) return e[0] == e[1] ? Expr() : context.binary(e.op(), e[1], e[0]);
  if (e.op() != Op::Select) return with_next_literal(context, e);
  if (!has_opposite(e[0])) return {};
  return context.select(context.binary(opposite(e[0].op()), e[0][0], e[0][1]), e[2], e[1]);
}

std::vector<Expr> all_spellings(Context& context, Expr e) {
  std::vector<Expr> all = {e};
  for (std::size_t i = 0; i < e.operands().size(); ++i) {
    const std::vector<Expr> choices = all_spellings(context, e[i]);
    const std::size_t known = all.size();
    for (std::size_t at = known; at < std::min(known * choices.size(), kMostSpellings); ++at) {
      std::vector<Expr> operands(all[at % known].operands().begin(), all[at % known].operands().end());
      operands[i] = choices[at / known];
      all.push_back(context.with_operands(e, operands));
    }
  }
  for (std::size_t at = 0, known = all.size(); at < known && all.size() < kMostSpellings; ++at) {
    if (const Expr other = respelled(context, all[at])) all.push_back(other);
  }
  return all;
}

/// Most patterns have one spelling, and every run compiles hundreds.
bool may_have_others(Expr e) {
  const bool is_choice =
      e.op() == Op::Select ? has_opposite(e[0]) : (is_ordering(e.op()) || is_min_or_max(e.op())) && wraps(e[0].type());
  return is_choice || std::ranges::any_of(e.operands(), may_have_others);
}

}  // namespace

std::vector<Expr> spellings_of(Context& context, Expr pattern) {
  return may_have_others(pattern) ? all_spellings(context, pattern) : std::vector{pattern};
}

}  // namespace tc::egraph
