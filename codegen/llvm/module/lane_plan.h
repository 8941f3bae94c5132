#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>

#include <tc/codegen/llvm/module/expressions.h>
#include <tc/codegen/llvm/module/strides.h>

// Decides which loops become vector instructions. A lane loop is a `vectorize[N] for (l, 0, n)` with at most N trips
// that do not depend on each other, whose body is only lets and stores.
namespace tc::llvm_module {

struct LanePlan {
  /// The number of trips, or the most that there can be if the loop `is_masked`.
  unsigned lanes = 0;
  bool is_masked = false;
  /// How many of the loop's widest elements fill a register.
  unsigned lanes_in_register = 0;
  NameSet written;
  /// It knows the body's lets.
  Strides strides;
};

/// Empty unless `loop`, whose end has the value `end`, is a lane loop.
std::optional<LanePlan> plan_lanes(const For& loop, llvm::Value* end, const Expressions& scope, const CpuModel& model);

/// About how many operations `stmts` become, or `limit` if there are more. 0 if they hold no `vectorize` loop.
std::size_t size_in_lanes(const std::vector<Stmt>& stmts, const CpuModel& model, std::size_t limit);

/// A `vectorize` loop inside `nest` without whose trips the nest does nothing, or null. All stores of the nest are in
/// such loops, and they have one end, which can be computed before the nest.
const For* deciding_lanes(const For& nest);

/// For each `vectorize` loop in an `unroll` loop, the loads that read in each trip the cell after the last trip's.
using ConsecutiveLoads = std::unordered_map<const For*, std::unordered_set<Expr>>;

/// Only those that can be made ahead for all trips, provided that the `vectorize` loops have a trip.
ConsecutiveLoads consecutive_loads(const For& unrolled, const Expressions& scope);

}  // namespace tc::llvm_module
