#pragma once

#include <cstdint>

namespace tc {

/// Counts of the work done. Each optimization adds to them.
struct Statistics {
  // Of the expressions, as level 1 rewrites them.
  std::int64_t cost_before = 0;
  std::int64_t cost_after = 0;

  std::int64_t graphs = 0;
  std::int64_t nodes = 0;
  std::int64_t rounds = 0;
  std::int64_t matches = 0;
  std::int64_t applications = 0;

  // Why each graph stopped growing.
  std::int64_t stopped_at_constant = 0;
  std::int64_t stopped_saturated = 0;
  std::int64_t stopped_at_budget = 0;

  // The rung of the ladder that settled each side condition.
  std::int64_t settled_by_analyses = 0;
  std::int64_t refuted_by_samples = 0;
  std::int64_t proved_by_bounds = 0;
  std::int64_t proved_by_z3 = 0;
  std::int64_t left_open = 0;

  std::int64_t z3_calls = 0;
  std::int64_t cache_hits = 0;

  // What level 2 did.
  std::int64_t fused_loops_split = 0;
  std::int64_t ranges_split = 0;
  std::int64_t values_hoisted = 0;
  std::int64_t values_shared = 0;
};

Statistics& operator+=(Statistics& total, const Statistics& more);

}  // namespace tc
