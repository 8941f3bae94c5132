#include <tc/ir/smt/verify/obligations.h>

#include <fmt/core.h>

#include <algorithm>

#include <tc/ir/smt/verify/flatten.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

/// The judgement on two parts of one expression.
Judgement worse(Judgement a, Judgement b) {
  return a.verdict == Verdict::Refuted || b.verdict == Verdict::Proved ? std::move(a) : std::move(b);
}

/// A type that holds all values of both, or as many as any type does.
Type type_to_compare_in(Type a, Type b) {
  if (is_integer(a) && is_integer(b) && a != Type::UInt64 && b != Type::UInt64) return Type::Int64;
  return is_float(common_type(a, b)) && (is_integer(a) || is_integer(b)) ? Type::Float64 : common_type(a, b);
}

/// That `value` is the same number as a `type` from `type_to_compare_in`. Null if it always is.
Expr keeps_value(Context& context, Expr value, Type type) {
  if (!is_integer(value.type())) return {};
  if (type == Type::UInt64 && is_signed(value.type()))
    return context.binary(Op::Ge, value, context.integer(value.type(), 0));
  if (type != Type::Float64 || bit_width(value.type()) < 64) return {};
  return context.binary(Op::Eq, value, context.cast(value.type(), context.cast(type, value)));
}

/// The buffers that one of the two reads with one index and the other with several.
std::vector<std::string> buffers_of_two_ranks(Expr before, Expr after) {
  constexpr std::size_t kLargestSearch = 2000;
  if (!before.has_load() || !after.has_load()) return {};
  const std::vector<Expr> first = parts_of(before);
  std::vector<std::string> names;
  for (const Expr part : parts_of(after)) {
    if (part.op() != Op::Load) continue;
    const auto differs = [&](Expr other) {
      return other.op() == Op::Load && other.operands().size() != part.operands().size() &&
             unmarked(other.text()) == unmarked(part.text());
    };
    if (first.size() <= kLargestSearch && std::ranges::any_of(first, differs)) names.push_back(unmarked(part.text()));
  }
  return names;
}

/// A claim about vectors is about any one lane, where `before` is defined in all of them.
void assume_lanes(Context& context, Facts& facts, Expr before, Expr after) {
  constexpr int kMostSpelledOut = 16;
  for (const Expr lane : parts_of(std::vector{before ? before : after, after})) {
    const int count = lanes_of_variable(lane);
    if (count == 0) continue;
    facts.add({Fact::Kind::Given, context.binary(Op::Ge, lane, context.integer(Type::Int32, 0))});
    facts.add({Fact::Kind::Given, context.binary(Op::Lt, lane, context.integer(Type::Int32, count))});
    for (int i = 0; before && i < count; i += count <= kMostSpelledOut ? 1 : count - 1)
      facts.add({Fact::Kind::Evaluated, substitute(context, before, {{lane, context.integer(Type::Int32, i)}})});
  }
}

}  // namespace

Pair Obligations::lower(Expr before, Expr after, Type type) {
  if (!have_same_lanes(context, before, after)) diverge();
  Pair pair{before, after};
  first.flat_buffers = second.flat_buffers = buffers_of_two_ranks(before, after);
  std::vector<Event> first_events;
  std::vector<Event> second_events;
  // Each side's events start from the same memory.
  std::optional<Memory> copy = has_events(after) ? std::optional(memory) : std::nullopt;
  pair.second = second.lower(after, copy ? *copy : memory, second_events);
  pair.first = first.lower(before, memory, first_events);
  first.flat_buffers.clear();
  second.flat_buffers.clear();
  if (is_known(type)) {
    pair.first = converted(context, pair.first, type);
    pair.second = converted(context, pair.second, type);
  }
  check_events(first_events, second_events, pair);
  return pair;
}

void Obligations::check_events(const std::vector<Event>& before, const std::vector<Event>& after, const Pair& pair) {
  if (!std::ranges::equal(before, after, &Event::has_form_of)) diverge();
  const auto guard_of = [&](const Event& event) { return event.guard ? event.guard : context.boolean(true); };
  for (std::size_t i = 0; i < before.size(); ++i) {
    const Facts::Nested nested(facts);
    const Expr guard = guard_of(before[i]);
    check({pair.before, pair.after, guard, guard_of(after[i])});
    facts.add({Fact::Kind::Holds, guard});
    for (std::size_t at = 0; at < before[i].operands.size(); ++at) {
      const Pair operands{pair.before, pair.after, before[i].operands[at], after[i].operands[at]};
      if (before[i].source.op() != Op::Var && !have_same_lanes(context, before[i].source[at], after[i].source[at]))
        diverge();
      if (before[i].is_cell(at) && after[i].is_cell(at) && operands.first.op() == Op::Load) {
        record(judge_cells(operands.first, operands.second), operands);
      } else {
        if (operands.first.type() != operands.second.type()) diverge();
        check(operands);
      }
    }
  }
}

Judgement Obligations::judge(Expr before, Expr after) {
  if (before == after) return {Verdict::Proved};
  if (!before || before.type() == after.type()) return decide(before, after);
  const Type type = type_to_compare_in(before.type(), after.type());
  Judgement converted_values = decide(converted(context, before, type), converted(context, after, type));
  if (converted_values.verdict == Verdict::Refuted || (givens.fast_math && is_float(type))) return converted_values;
  const Expr lossy = keeps_value(context, before, type) ? before : after;
  const Expr is_kept = keeps_value(context, lossy, type);
  if (!is_kept) return converted_values;
  const Facts::Nested nested(facts);
  facts.add({Fact::Kind::Evaluated, before});
  Judgement kept = decide(context.boolean(true), is_kept);
  kept.witness.outcome =
      fmt::format("the {} gives a number that the other's type, {}, cannot hold", lossy == before ? "first" : "second",
                  type_name((lossy == before ? after : before).type()));
  return worse(std::move(converted_values), std::move(kept));
}

Judgement Obligations::decide(Expr before, Expr after) {
  const Facts::Nested nested(facts);
  assume_lanes(context, facts, before, after);
  const Claim claim = facts.claim(before, after, buffers);
  Judgement judgement = prover.decide(claim);
  if (judgement.verdict != Verdict::Refuted || !claim.lacks_evaluations) return judgement;
  return prover.decide(facts.claim(before, after, buffers, Facts::Evaluations::All));
}

Judgement Obligations::judge_cells(Expr before, Expr after) {
  const bool are_loads = before.op() == Op::Load && after.op() == Op::Load;
  if (!are_loads || before.text() != after.text() || before.operands().size() != after.operands().size()) diverge();
  const Facts::Nested nested(facts);
  for (const Expr index : before.operands()) facts.add({Fact::Kind::Evaluated, index});
  Judgement judgement{Verdict::Proved};
  for (std::size_t i = 0; i < before.operands().size() && judgement.verdict != Verdict::Refuted; ++i) {
    judgement = worse(std::move(judgement), judge(before[i], after[i]));
    if (judgement.verdict != Verdict::Refuted) continue;
    judgement.witness.outcome.insert(0, "for index " + std::to_string(i + 1) + ", ");
    judgement.witness.is_about_cell = true;
  }
  return judgement;
}

bool Obligations::is_impossible(Expr predicate) {
  std::vector<Fact> known = facts.claim({}, predicate, buffers).facts;
  known.push_back({Fact::Kind::Given, predicate});
  return prover.contradict(known);
}

void Obligations::count(bool is_proved) {
  if (is_proved) {
    ++result.proved;
  } else {
    result.undecided.push_back(location);
  }
}

void Obligations::record(const Judgement& judgement, const Pair& pair) {
  if (pair.first == pair.second) return;
  if (judgement.verdict != Verdict::Refuted) return count(judgement.verdict == Verdict::Proved);
  Counterexample& found = result.counterexample.emplace(judgement.witness);
  found.location = location;
  found.before = pair.before ? shown(pair.before) : "";
  found.after = shown(pair.after);
  throw CheckEnded();
}

Pair Obligations::check(const Pair& pair) {
  record(judge(pair.first, pair.second), pair);
  return pair;
}

void Obligations::require(Expr predicate, const std::string& failure) {
  Claim claim = facts.claim(context.boolean(true), predicate, buffers);
  claim.ignores_overflow = true;
  Judgement judgement = prover.decide(claim);
  judgement.witness.outcome = failure;
  record(judgement, {claim.before, predicate, claim.before, predicate});
}

Expr Obligations::require_defined(Expr after) {
  if (has_events(after)) diverge();
  const Expr term = second.lower(after, memory);
  if (is_literal_or_var(term.op())) return term;
  check({.after = after, .second = term});
  if (!givens.ignores_overflow) facts.add({Fact::Kind::Evaluated, term});
  return term;
}

void Obligations::diverge() {
  result.divergence = location;
  throw CheckEnded();
}

void Obligations::assume_given_facts(const std::vector<Stmt>& stmts, const std::vector<Parameter>& parameters) {
  for (const Expr range : implicit_ranges(context, stmts, parameters, givens)) facts.add({Fact::Kind::Given, range});
  for (const Expr assumption : givens.assumptions) {
    if (!has_events(assumption)) facts.add({Fact::Kind::Given, first.lower(flatten(context, assumption), memory)});
  }
}

}  // namespace tc::smt
