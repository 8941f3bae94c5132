#pragma once

#include <z3++.h>

#include <optional>
#include <vector>

namespace tc::smt {

/// Whether some values satisfy all of `conjuncts`.
struct Query {
  std::vector<z3::expr> conjuncts;
  /// The integer terms that the conjuncts divide by.
  std::vector<z3::expr> divisors;
  /// Has `search_with_lemmas` make no cuts and only short checks. Cuts lengthen numbers, which Z3 does not count as
  /// work, so a check with them can take minutes. It proves a little less. Without it, the search is cautious only
  /// until a check is long, and only if the coefficients are large; after a long check it takes the older simplex.
  bool is_cautious = false;
};

struct Answer {
  z3::check_result result = z3::unknown;
  /// Present if the result is `sat`.
  std::optional<z3::model> model;
  unsigned work = 0;
};

/// Z3's core solver, without the tactics that take most of the time of a small question.
z3::solver core_solver(z3::context& z3);

/// The same with the older simplex. The default one counts a pivot as one unit however long its numbers are, and cuts
/// can make them so long that a check takes minutes. The older proves a little less, but its count grows with the
/// length.
z3::solver older_solver(z3::context& z3);

// Both add to `solver`, and give up after `work_limit` of Z3's resource units. A solver that gave up must not be used
// again.

/// Leaves the query to `solver` as it is.
Answer search_directly(z3::solver& solver, const Query& query, unsigned work_limit);

/// Shows `solver` only linear integer arithmetic: the linearized query, and lemmas against each false model it finds.
/// It may replace `solver` by one that suits large numbers.
Answer search_with_lemmas(z3::solver& solver, const Query& query, unsigned work_limit);

}  // namespace tc::smt
