#pragma once

#include <memory>
#include <vector>

#include <tc/egraph/options.h>
#include <tc/egraph/rule_set.h>
#include <tc/egraph/statistics.h>
#include <tc/ir/stmt.h>

namespace tc {

struct ProgramWithOptions {
  Program program;
  Options options;
};

/// Rewrites expressions and programs to their cheapest known form. Wherever the input is defined, the result is defined
/// and has the same bits. It reuses its memory from call to call, but no answer depends on an earlier call.
/// One thread may use it at a time. It throws Error for IR that has no meaning, or belongs to another context.
class TC_EXPORT Optimizer {
 public:
  explicit Optimizer(RuleSet rules);
  Optimizer(Optimizer&&) noexcept;
  Optimizer& operator=(Optimizer&&) noexcept;
  ~Optimizer();

  Expr simplify(Context& context, Expr expr, const Options& options = {});
  Program optimize(Context& context, Program program, const Options& options = {});

  /// Like `optimize` on each in turn, but the functions of all share the threads: as many as the largest `jobs`.
  std::vector<Program> optimize_all(Context& context, std::vector<ProgramWithOptions> inputs);

  /// The totals over all calls so far.
  const Statistics& statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tc
