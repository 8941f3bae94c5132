#pragma once

#include <string>
#include <vector>

#include <tc/egraph/options.h>
#include <tc/egraph/rule_set.h>
#include <tc/ir/stmt.h>
#include <tc/rules/synthesis/work.h>

// Writes the rules that a whole workload is missing.
namespace tc::synthesis {

/// One expression of a workload.
struct Case {
  Expr expr;
  std::vector<Expr> facts;
  /// Where it is from, as in `kernel.ir:12`.
  std::string origin;
};

/// Each expression of `program`, under the facts that hold there. `name` is that of its source.
std::vector<Case> cases_in(Context& context, const Program& program, const Options& options, const std::string& name);

struct MinedRule {
  /// With its example.
  std::string text;
  /// What the workload costs more without it, and the cases that do.
  std::int64_t cost_saved = 0;
  std::vector<std::size_t> cases;
};

struct Mining {
  /// By what they save. Each saves something that the others do not.
  std::vector<MinedRule> rules;
  /// Of all cases once they are simplified, without the rules and with them.
  std::int64_t cost_before = 0;
  std::int64_t cost_after = 0;
  std::size_t shapes = 0;
  /// The commonest, as many as the work allowed.
  std::size_t shapes_searched = 0;
};

/// The assumptions of `options` give way to the facts of each case. Simplifying each case once is not counted as work.
Mining mine(Context& context, const RuleSet& base, const std::vector<Case>& cases, const Options& options, Work& work);

}  // namespace tc::synthesis
