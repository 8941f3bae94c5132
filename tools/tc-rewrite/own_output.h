#pragma once

#include <tc/egraph/options.h>
#include <tc/egraph/rule_set.h>

namespace tc::cli {

/// Whether `after` is proved to refine `before` by way of what the optimizer makes of `before`. The optimizer only
/// suggests the steps: each is proved as under `--verify`, and so is the one from its result to `after`.
bool is_proved_by_optimizing(Context& context, const RuleSet& rules, const Program& before, const Program& after,
                             const Options& options);

}  // namespace tc::cli
