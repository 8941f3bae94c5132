#pragma once

#include <unordered_map>
#include <vector>

#include <tc/ir/context.h>

namespace tc::smt {

/// The variable of a loop, with its bounds as terms.
struct Counter {
  Expr var;
  Expr begin;
  Expr end;
};

/// `own` is a term over the counters that are sought, and `other` is one without them.
struct Equation {
  Expr own;
  Expr other;
};

/// Values for counters.
using CounterMap = std::unordered_map<Expr, Expr>;

/// Guesses values for `counters` that meet the equations. A group is used only for what the earlier ones leave open.
/// The result lacks the counters that none settles. It may be wrong, so the caller must prove what it needs.
CounterMap invert(Context& context, const std::vector<Counter>& counters,
                  const std::vector<std::vector<Equation>>& groups);

/// A guess at the number of a trip among all those of these nested loops.
Expr trip_number(Context& context, const std::vector<Counter>& counters);

/// `term` with `values` put in. It keeps its total meaning wherever each value fits the type of its counter.
Expr with_counters(Context& context, Expr term, const CounterMap& values);

}  // namespace tc::smt
