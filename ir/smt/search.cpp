// Decides nonlinear integer queries with a solver that sees only linear ones, by refining an abstraction.
//
// Each product of unknowns becomes a fresh symbol. If that query has no model, neither has the original. If its model
// gives every product its true value, it is a real one. Otherwise lemmas that the model breaks are added, and the
// solver is asked again.
//
// Invariant: all that the solver was `told` follows from the query and from arithmetic, so any solver may start anew
// from it.
//
//   x > 0, y > 0, x * y < x   becomes   x > 0, y > 0, p < x,   with the model x = 1, y = 1, p = 0
//   lemma: x >= 1 and y >= 1 imply p - x - y + 1 >= 0
//   now p >= x, and there is no model
#include <tc/ir/smt/search.h>

#include <algorithm>
#include <cstdint>
#include <string>

#include <tc/ir/smt/product_lemmas.h>

namespace tc::smt {
namespace {

/// What choosing one round's lemmas counts as, in Z3's units.
constexpr unsigned kWorkPerRound = 1000;

/// A search that goes on longer seldom ends in a proof.
constexpr unsigned kMostRounds = 200;

constexpr unsigned kCautiousCheck = 100'000;

/// More than a cautious check has time for.
constexpr unsigned kBranchesPerCut = 100'000;

/// Above anything that a 32-bit value brings. One pivot between two such numbers outgrows a machine word.
constexpr std::int64_t kLargeCoefficient = std::int64_t{1} << 40;

/// A search makes cuts with the default simplex only if the query's coefficients lie below this.
constexpr std::int64_t kSmallCoefficient = 32;
constexpr unsigned kLongCheck = 1'000'000;

/// Each branch of the older simplex costs more than the one before, and counts the same.
constexpr unsigned kLongOlderSearch = 600'000;

/// The count is the context's, and wraps.
unsigned work_so_far(const z3::solver& solver) {
  const z3::stats statistics = solver.statistics();
  for (unsigned i = 0; i < statistics.size(); ++i) {
    if (statistics.key(i) != "rlimit count") continue;
    return statistics.is_uint(i) ? statistics.uint_value(i)
                                 : static_cast<unsigned>(static_cast<std::uint64_t>(statistics.double_value(i)));
  }
  return 0;
}

Answer check(z3::solver& solver, unsigned work_limit) {
  const unsigned start = work_so_far(solver);
  // To Z3, 0 means no limit.
  solver.ctx().set("rlimit", std::to_string(std::max(work_limit, 1U)).c_str());
  const z3::check_result result = solver.check();
  solver.ctx().set("rlimit", "0");
  // An interrupted solver may be in a state that it draws wrong conclusions from.
  const unsigned work = work_so_far(solver) - start;
  if (work >= work_limit) return {.work = work};
  return {result, result == z3::sat ? std::optional(solver.get_model()) : std::nullopt, work};
}

Answer refine_until_decided(z3::solver& solver, const Query& query, unsigned work_limit, unsigned& spent) {
  Linearizer linearizer(solver.ctx(), query.conjuncts);
  // A solver that gave up cannot be trusted even for what it was told.
  std::vector<z3::expr> told = linearizer.conjuncts();
  for (const z3::expr& conjunct : told) solver.add(conjunct);
  std::optional<ProductLemmas> lemmas;
  bool is_older = false;
  bool had_long_check = false;
  const bool starts_cautious = linearizer.largest_coefficient() >= kSmallCoefficient;
  const unsigned start = work_so_far(solver);
  for (unsigned rounds = 0; spent < work_limit && rounds < kMostRounds; ++rounds) {
    if (!is_older && (had_long_check || linearizer.largest_coefficient() >= kLargeCoefficient)) {
      is_older = true;
      if (!query.is_cautious) work_limit = std::min(work_limit, spent + kLongOlderSearch);
      solver = older_solver(solver.ctx());
      for (const z3::expr& conjunct : told) solver.add(conjunct);
    }
    const bool is_cautious = query.is_cautious || (starts_cautious && !is_older);
    if (is_cautious) solver.set("arith.branch_cut_ratio", kBranchesPerCut);
    const bool may_change = !query.is_cautious && !is_older;
    const unsigned longest = is_cautious ? kCautiousCheck : (may_change ? kLongCheck : work_limit);
    Answer answer = check(solver, std::min(work_limit - spent, longest));
    spent += answer.work;
    had_long_check = may_change && answer.result == z3::unknown;
    if (had_long_check) continue;
    if (!answer.model) return answer;
    if (!lemmas) {
      std::vector<Polynomial> divisors;
      divisors.reserve(query.divisors.size());
      for (const z3::expr& divisor : query.divisors) divisors.push_back(linearizer.polynomial(divisor));
      lemmas.emplace(linearizer, divisors);
    }
    const std::vector<z3::expr> broken = lemmas->refine(*answer.model);
    if (broken.empty()) return answer;
    for (const z3::expr& lemma : broken) solver.add(lemma);
    told.insert(told.end(), broken.begin(), broken.end());
    spent = (work_so_far(solver) - start) + (rounds * kWorkPerRound);
  }
  return {};
}

}  // namespace

z3::solver core_solver(z3::context& z3) {
  z3::solver solver(z3, z3::solver::simple());
  z3::params settings(z3);
  settings.set("random_seed", 0U);
  // Otherwise each check installs a handler for Ctrl-C, which belongs to the host program.
  settings.set("ctrl_c", false);
  // Tracking which atoms matter costs more than it saves on formulas this small.
  settings.set("relevancy", 0U);
  // This last resort of the nonlinear solver does not keep to the limit on work.
  settings.set("arith.nl.nra", false);
  solver.set(settings);
  return solver;
}

z3::solver older_solver(z3::context& z3) {
  z3::solver older = core_solver(z3);
  older.set("arith.solver", 2U);
  return older;
}

Answer search_directly(z3::solver& solver, const Query& query, unsigned work_limit) {
  for (const z3::expr& conjunct : query.conjuncts) solver.add(conjunct);
  return check(solver, work_limit);
}

Answer search_with_lemmas(z3::solver& solver, const Query& query, unsigned work_limit) {
  unsigned spent = 0;
  try {
    Answer answer = refine_until_decided(solver, query, work_limit, spent);
    answer.work = spent;
    return answer;
  } catch (const TooLarge&) {
    return {.work = spent};
  }
}

}  // namespace tc::smt
