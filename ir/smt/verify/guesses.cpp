#include <tc/ir/smt/verify/guesses.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include <tc/ir/smt/verify/names.h>

namespace tc::smt {
namespace {

using Groups = std::vector<std::vector<Equation>>;

std::vector<Expr> loads_in(const std::vector<Expr>& terms) {
  std::vector<Expr> loads = parts_of(terms);
  std::erase_if(loads, [](Expr e) { return e.op() != Op::Load; });
  return loads;
}

/// One cell of each, starting with the one that is stored to.
std::vector<Expr> locals_of(const Nest& nest, const Instances::Write& write) {
  std::vector<Expr> loads = loads_in(write.terms());
  loads.insert(loads.begin(), write.cell);
  std::vector<Expr> locals;
  for (const Expr load : loads) {
    if (nest.declaration_of(load) != nullptr && std::ranges::count(locals, load.text(), &Expr::text) == 0)
      locals.push_back(load);
  }
  return locals;
}

/// By name, and otherwise in order. No local of the first is taken twice.
std::optional<std::vector<LocalPair>> pair_locals(std::vector<Expr> first, std::vector<Expr> second) {
  std::vector<LocalPair> pairs;
  for (const bool needs_name : {true, false}) {
    std::erase_if(second, [&](Expr local) {
      const auto found = std::ranges::find_if(first, [&](Expr other) {
        return other.type() == local.type() && (!needs_name || unmarked(other.text()) == unmarked(local.text()));
      });
      if (found == first.end()) return false;
      pairs.push_back({*found, local});
      first.erase(found);
      return true;
    });
  }
  return second.empty() ? std::optional(std::move(pairs)) : std::nullopt;
}

/// Walks two terms in step, down to their integer arithmetic.
class Unifier {
 public:
  explicit Unifier(Likeness& likeness) : likeness_(likeness) {}

  void unify(Expr a, Expr b, std::vector<Equation>& equations) {
    if (!seen_.emplace(a, b).second) return;
    if (is_integer(a.type()) && is_integer(b.type()) && !a.has_load() && !b.has_load()) {
      equations.push_back({a, b});
    } else if (a.op() != b.op() || a.operands().size() != b.operands().size() || a.text() != b.text() ||
               a.value().bits != b.value().bits) {
      likeness_.has_same_form = false;
    } else {
      for (std::size_t i = 0; i < a.operands().size(); ++i)
        unify(a[i], b[i], a.op() == Op::Load && &equations != &likeness_.of_cell ? likeness_.of_loads : equations);
    }
  }

  /// For values of different forms: the loads of a buffer are paired in order, if both have as many.
  void unify_loads(const std::vector<Expr>& first, const std::vector<Expr>& second) {
    for (auto load = first.begin(); load != first.end(); ++load) {
      std::vector<Expr> others = second;
      std::erase_if(others, [&](Expr other) { return other.text() != load->text(); });
      if (std::ranges::count(first, load->text(), &Expr::text) == std::ssize(others))
        unify(*load, others[std::ranges::count(first.begin(), load, load->text(), &Expr::text)], likeness_.of_loads);
    }
  }

 private:
  Likeness& likeness_;
  boost::unordered_flat_set<std::pair<Expr, Expr>> seen_;
};

std::vector<Equation> joined(std::vector<Equation> a, const std::vector<Equation>& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::vector<Counter> unsettled(std::vector<Counter> counters, const CounterMap& values) {
  std::erase_if(counters, [&](const Counter& counter) { return values.contains(counter.var); });
  return counters;
}

struct Guesser {
  /// Returns the guess, which is kept if it is new and settles all counters.
  Guess add(Groups groups) {
    Guess guess{.first = invert(context, first, groups)};
    for (std::vector<Equation>& equations : groups) {
      for (Equation& equation : equations) std::swap(equation.own, equation.other);
    }
    guess.second = invert(context, second, groups);
    const bool is_whole = guess.first.size() == first.size() && guess.second.size() == second.size();
    if (is_whole && std::ranges::count(guesses, guess) == 0) guesses.push_back(guess);
    return guess;
  }

  Context& context;
  const std::vector<Counter>& first;
  const std::vector<Counter>& second;
  std::vector<Guess> guesses = {};
};

}  // namespace

Expr with_first_locals(Context& context, Expr term, const std::vector<LocalPair>& locals) {
  if (!term || locals.empty()) return term;
  return Rebuilder([&](Expr e, Operands operands) {
    const auto is_read = [&](const LocalPair& pair) { return e.op() == Op::Load && pair.second.text() == e.text(); };
    const auto found = std::ranges::find_if(locals, is_read);
    return found != locals.end() ? context.load(found->first.text(), e.type(), operands)
                                 : context.with_operands(e, operands);
  })(term);
}

std::optional<Likeness> likeness_of(Context& context, const Instances& before, const Instances::Write& first,
                                    const Instances& after, const Instances::Write& second) {
  auto locals = pair_locals(locals_of(before.nest(), first), locals_of(after.nest(), second));
  if (!locals) return std::nullopt;
  Likeness likeness{.locals = std::move(*locals)};
  const std::vector<Expr> own = first.terms();
  std::vector<Expr> other = second.terms();
  for (Expr& term : other) term = with_first_locals(context, term, likeness.locals);
  if (own[0].text() != other[0].text() || own[0].type() != other[0].type() ||
      own[0].operands().size() != other[0].operands().size()) {
    return std::nullopt;
  }
  Unifier unifier(likeness);
  for (std::size_t i = 0; i < std::min(own.size(), other.size()); ++i)
    unifier.unify(own[i], other[i], i == 0 ? likeness.of_cell : likeness.of_values);
  likeness.has_same_form &= own.size() == other.size();
  if (!likeness.has_same_form) unifier.unify_loads(loads_in(own), loads_in(other));
  return likeness;
}

std::vector<Guess> guesses_by_index(Context& context, const std::vector<Counter>& first,
                                    const std::vector<Counter>& second, const Likeness& likeness) {
  Guesser guesser{context, first, second};
  guesser.add({joined(likeness.of_cell, likeness.of_loads), likeness.of_values});
  // The loads may have changed places.
  guesser.add({likeness.of_cell, likeness.of_loads, likeness.of_values});
  return std::move(guesser.guesses);
}

std::vector<Guess> guesses_by_place(Context& context, const std::vector<Counter>& first,
                                    const std::vector<Counter>& second, const Likeness& likeness,
                                    const std::vector<std::vector<Equation>>& neighbours) {
  Guesser guesser{context, first, second};
  const auto add_in_order = [&](Groups groups) {
    const Guess partial = guesser.add(groups);
    groups.push_back({{trip_number(context, unsettled(first, partial.first)),
                       trip_number(context, unsettled(second, partial.second))}});
    guesser.add(std::move(groups));
  };
  const std::vector<Equation> own = joined(likeness.of_cell, likeness.of_loads);
  for (const std::vector<Equation>& lent : neighbours) guesser.add({own, likeness.of_values, lent});
  for (const std::vector<Equation>& lent : neighbours) add_in_order({own, likeness.of_values, lent});
  add_in_order({own, likeness.of_values});
  add_in_order({});
  return std::move(guesser.guesses);
}

}  // namespace tc::smt
