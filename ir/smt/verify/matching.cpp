// Pairs the instances of stores, given a guess `f` from the second's counters to the first's and a guess `g` back.
//
// An instance `b` is paired with `a` if both run, `a = f(b)` and `b = g(a)`. Whatever the guesses are, that pairs no
// instance twice, so a bad guess can only leave instances over.
//
//   for (i, 0, n) S(i)      for (o, 0, n / 4) for (k, 0, 4) S(o * 4 + k)     f = o * 4 + k, g = (i // 4, i mod 4)
//                           for (t, n / 4 * 4, n) S(t)                       f = t, g = i
//
// Each store of the second is wholly paired. That of the first is paired where `i // 4 < n / 4`, and where
// `n / 4 * 4 <= i`. Those two parts do not overlap, and leave nothing over.
#include <tc/ir/smt/verify/matching.h>

#include <algorithm>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/smt/verify/buffer_sizes.h>
#include <tc/ir/smt/verify/definedness.h>
#include <tc/ir/smt/verify/digits.h>
#include <tc/ir/transform/conditions.h>

namespace tc::smt {
namespace {

using Kind = Fact::Kind;
using Write = Instances::Write;

constexpr std::size_t kMostMatchingQuestions = 3000;
/// Showing that two values differ is the dearest step.
constexpr int kMostFailures = 12;
constexpr std::size_t kMostNeighbours = 3;

std::vector<Expr> with(std::vector<Expr> facts, Expr more) {
  if (more) facts.push_back(more);
  return facts;
}

std::size_t shared_depth(const Nest& nest, const Write& a, const Write& b) {
  const std::vector<Nest::Enclosure>& around = nest.sites()[a.site].around;
  return std::ranges::mismatch(around, nest.sites()[b.site].around).in1 - around.begin();
}

bool is_in_scope(Expr term, const Nest& nest, const Write& write) {
  return std::ranges::all_of(parts_of(term), [&](Expr part) {
    return !nest.variables().contains(part) || std::ranges::count(write.counters, part, &Counter::var) > 0;
  });
}

}  // namespace

Matching::Matching(Obligations& shared, const Instances& before, const Instances& after)
    : shared_(shared), context_(shared.context), before_(before), after_(after) {
  // The surest guesses go first, since a pair is never taken back.
  for (const bool by_index : {true, false}) {
    for (const bool of_same_form : {true, false}) pair_up(by_index, of_same_form);
  }
}

void Matching::pair_up(bool by_index, bool of_same_form) {
  for (const Write& second : after_.writes()) {
    for (const Write& first : before_.writes()) {
      std::optional<Likeness> likeness = likeness_of(context_, before_, first, after_, second);
      if (!likeness || likeness->has_same_form != of_same_form || is_complete(second) || is_complete(first)) continue;
      Match match{&first, &second, std::move(*likeness)};
      if (!has_same_locals(match)) continue;
      for (Guess& guess : by_index ? guesses_by_index(context_, first.counters, second.counters, match.likeness)
                                   : guesses_by_place(context_, first.counters, second.counters, match.likeness,
                                                      equations_near(match))) {
        if (failures_ >= kMostFailures) return;
        match.counters = std::move(guess);
        if (!is_new(match) || !does_the_same(match)) continue;
        matches_.push_back(match);
        break;
      }
    }
  }
}

/// Those of the nearest matches that are over counters which `match` has too.
std::vector<std::vector<Equation>> Matching::equations_near(const Match& match) const {
  std::vector<const Match*> nearest;
  nearest.reserve(matches_.size());
  for (const Match& other : matches_) nearest.push_back(&other);
  std::ranges::sort(nearest, std::greater(), [&](const Match* other) {
    const auto is_used_there = [&](const LocalPair& pair) {
      return std::ranges::any_of(other->likeness.locals,
                                 [&](const LocalPair& used) { return used.second.text() == pair.second.text(); });
    };
    const auto offset = static_cast<std::ptrdiff_t>(other->second->site - match.second->site);
    return std::tuple(std::ranges::any_of(match.likeness.locals, is_used_there),
                      shared_depth(after_.nest(), *match.second, *other->second),
                      shared_depth(before_.nest(), *match.first, *other->first), -std::abs(offset), offset,
                      other->first->site);
  });
  nearest.resize(std::min(nearest.size(), kMostNeighbours));
  const auto is_shared = [&](const Equation& equation) {
    return is_in_scope(equation.own, before_.nest(), *match.first) &&
           is_in_scope(equation.other, after_.nest(), *match.second);
  };
  std::vector<std::vector<Equation>> neighbours;
  for (const Match* other : nearest) {
    const auto lent = std::back_inserter(neighbours.emplace_back());
    std::ranges::copy_if(other->likeness.of_cell, lent, is_shared);
    std::ranges::copy_if(other->likeness.of_loads, lent, is_shared);
  }
  return neighbours;
}

/// Works out which instances `match` pairs. Returns whether there may be some, and no earlier match has any of them.
bool Matching::is_new(Match& match) {
  const Write& first = *match.first;
  const Write& second = *match.second;
  const Guess& guess = match.counters;
  const Expr never = context_.boolean(false);
  match.in_second = paired_part(second, guess.first, first, guess.second);
  if (follows(with(second.domain, match.in_second), never)) return false;
  match.in_first = paired_part(first, guess.second, second, guess.first);
  return std::ranges::all_of(matches_, [&](const Match& other) {
    return (other.first != &first || follows(with(with(first.domain, match.in_first), other.in_first), never)) &&
           (other.second != &second || follows(with(with(second.domain, match.in_second), other.in_second), never));
  });
}

/// That an instance of `own` leads `there` to one of `other`, and `back` to itself, less what is proved for all.
Expr Matching::paired_part(const Instances::Place& own, const CounterMap& there, const Instances::Place& other,
                           const CounterMap& back) {
  std::vector<Expr> goals;
  goals.reserve(own.counters.size() + other.domain.size());
  for (const Counter& counter : own.counters)
    goals.push_back(context_.binary(Op::Eq, counter.var, with_counters(context_, back.at(counter.var), there)));
  for (const Expr condition : other.domain) goals.push_back(with_counters(context_, condition, there));
  std::vector<Expr> known = own.domain;
  Expr part;
  for (const Expr goal : goals) {
    if (follows(known, goal)) continue;
    part = conjoin(context_, part, goal);
    known.push_back(goal);
  }
  return part;
}

/// An index that is within one of the two is then within the other.
bool Matching::has_same_locals(const Match& match) const {
  return std::ranges::all_of(match.likeness.locals, [&](const LocalPair& pair) {
    return std::ranges::equal(
        before_.nest().declaration_of(pair.first)->terms, after_.nest().declaration_of(pair.second)->terms,
        [](Expr a, Expr b) { return constant_in(a) ? constant_in(a) == constant_in(b) : a == b && !a.has_load(); });
  });
}

bool Matching::does_the_same(Match& match) {
  const Write& first = *match.first;
  const Write& second = *match.second;
  match.relation = with(second.domain, match.in_second);
  match.relation.insert(match.relation.end(), first.domain.begin(), first.domain.end());
  for (const Counter& counter : first.counters)
    match.relation.push_back(context_.binary(Op::Eq, counter.var, match.counters.first.at(counter.var)));

  // Equal indices are easier to see with the counters put in, and then make the rest easy.
  const auto learn = [&](const Equation& equation) {
    if (!is_index(equation.own.type()) || !is_index(equation.other.type())) return true;
    const Expr own = with_counters(context_, equation.own, match.counters.first);
    if (!follows(with(second.domain, match.in_second), context_.binary(Op::Eq, own, equation.other))) return false;
    match.relation.push_back(context_.binary(Op::Eq, equation.own, equation.other));
    return true;
  };
  if (!std::ranges::all_of(match.likeness.of_cell, learn) && !first.predicate) return false;
  std::ranges::for_each(match.likeness.of_loads, learn);

  const Facts::Nested nested(shared_.facts);
  assume_pair(match);
  const auto renamed = [&](Expr term) { return with_first_locals(context_, term, match.likeness.locals); };
  const auto or_true = [&](Expr predicate) { return predicate ? predicate : context_.boolean(true); };
  bool is_same = shared_.proves(or_true(first.predicate), or_true(renamed(second.predicate)));
  if (first.predicate) shared_.facts.add({Kind::Holds, first.predicate});
  is_same = is_same && shared_.judge_cells(first.cell, renamed(second.cell)).verdict == Verdict::Proved &&
            shared_.proves(first.value, renamed(second.value));
  failures_ += is_same ? 0 : 1;
  return is_same;
}

void Matching::assume_pair(const Match& match) {
  const Write& first = *match.first;
  for (const Expr fact : match.relation) shared_.facts.add({Kind::Given, fact});
  const auto add = [&](Kind kind, Expr guard, Expr term) {
    shared_.facts.add({kind, guard ? context_.select(guard, term, context_.boolean(true)) : term});
  };
  // What else the first loads from changing memory is not known to be safe in another order.
  const std::vector<Expr> parts = parts_of(first.terms());
  const auto is_safe = [&](Expr term) {
    return !term || !before_.nest().reads_written(term) || std::ranges::count(parts, term) > 0;
  };
  for (const Instances::Evaluation& evaluation : before_.evaluations()) {
    if (!before_.leads_to(evaluation, first) || !is_safe(evaluation.term) || !is_safe(evaluation.predicate)) continue;
    // A later part of a condition is evaluated only where the earlier ones hold.
    Expr guard;
    for (const Expr condition : evaluation.domain) {
      if (std::ranges::count(first.domain, condition) == 0) guard = conjoin(context_, guard, condition);
    }
    const bool is_assumed = evaluation.role == Instances::Evaluation::Role::Assumption;
    add(is_assumed ? Kind::Holds : Kind::Evaluated, conjoin(context_, guard, evaluation.predicate), evaluation.term);
  }
  assume_addressable(shared_);
  if (const Expr inside = Definedness(context_, shared_.buffers).in_bounds(first.cell))
    add(Kind::Bounds, first.predicate, inside);
  for (const Expr index : first.cell.operands()) add(Kind::Evaluated, first.predicate, index);
  add(Kind::Evaluated, first.predicate, first.value);
}

bool Matching::is_complete(const Write& write) {
  if (complete_.contains(&write)) return true;
  Expr is_paired = context_.boolean(false);
  for (const Match& match : matches_) {
    if (match.first != &write && match.second != &write) continue;
    const Expr part = match.first == &write ? match.in_first : match.in_second;
    is_paired = part ? context_.binary(Op::Or, is_paired, part) : context_.boolean(true);
    if (!part) break;
  }
  if (!follows(write.domain, is_paired)) return false;
  complete_.insert(&write);
  return true;
}

/// In the total meaning.
bool Matching::follows(const std::vector<Expr>& facts, Expr goal) {
  if (goal == context_.boolean(true) || std::ranges::count(facts, goal) > 0) return true;

  Expr question = context_.unary(Op::Not, goal);
  for (const Expr fact : facts) question = conjoin(context_, question, fact);
  const auto [answer, is_new] = answers_.emplace(question, false);
  if (!is_new || answers_.size() > kMostMatchingQuestions) return answer->second;
  std::vector<Expr> all = facts;
  for (const Fact& fact : shared_.facts.claim({}, question, shared_.buffers).facts) {
    if (fact.kind == Kind::Given || fact.kind == Kind::Holds) all.push_back(fact.term);
  }
  answer->second = Digits(context_, all).holds(goal) || shared_.is_impossible(question);
  return answer->second;
}

}  // namespace tc::smt
