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
  if (work_so_far(solver) - start >= work_limit) return {};
  return {result, result == z3::sat ? std::optional(solver.get_model()) : std::nullopt};
}

/// Z3's default simplex counts a pivot as one unit however long its numbers are, and cuts can make them so long that a
/// check takes minutes. The older simplex proves a little less, but its count grows with the length.
z3::solver with_older_simplex(const z3::solver& solver) {
  z3::solver older = core_solver(solver.ctx());
  older.set("arith.solver", 2U);
  older.add(solver.assertions());
  return older;
}

Answer refine_until_decided(z3::solver& solver, const Query& query, unsigned work_limit) {
  Linearizer linearizer(solver.ctx(), query.conjuncts);
  for (const z3::expr& conjunct : linearizer.conjuncts()) solver.add(conjunct);
  std::optional<ProductLemmas> lemmas;
  bool has_large_numbers = false;
  const unsigned start = work_so_far(solver);
  for (std::uint64_t rounds = 0, spent = 0; spent < work_limit && rounds < kMostRounds; ++rounds) {
    if (!has_large_numbers && linearizer.largest_coefficient() >= kLargeCoefficient) {
      has_large_numbers = true;
      solver = with_older_simplex(solver);
    }
    if (query.is_cautious) solver.set("arith.branch_cut_ratio", kBranchesPerCut);
    const auto work_left = static_cast<unsigned>(work_limit - spent);
    Answer answer = check(solver, query.is_cautious ? std::min(work_left, kCautiousCheck) : work_left);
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

Answer search_directly(z3::solver& solver, const Query& query, unsigned work_limit) {
  for (const z3::expr& conjunct : query.conjuncts) solver.add(conjunct);
  return check(solver, work_limit);
}

Answer search_with_lemmas(z3::solver& solver, const Query& query, unsigned work_limit) {
  try {
    return refine_until_decided(solver, query, work_limit);
  } catch (const TooLarge&) {
    return {};
  }
}

}  // namespace tc::smt
