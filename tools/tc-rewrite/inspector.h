#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include <tc/egraph/report/report.h>
#include <tc/ir/kernel/kernel.h>
#include <tc/tools/tc-rewrite/request.h>
#include <tc/tools/tc-rewrite/statement_at.h>

namespace tc::cli {

/// Shows what the request asks to see of an optimization, as it passes each stage. Inputs are numbered from 0.
class Inspector {
 public:
  /// Throws UsageError if `--why-not` names no rule.
  explicit Inspector(const Request& request);

  /// A log may hold more inputs than the request names. Comes before `trace_for`.
  void expect_inputs(std::size_t count) { traces_.resize(count); }

  /// Finds the statement of `--at` among the inputs, which are all from `source`. Throws Error if there is none. Comes
  /// before `trace_for`.
  void choose_statement(const Source& source, std::span<const Program* const> inputs);

  /// For the options of that input. Null if nothing needs a trace.
  Trace* trace_for(std::size_t input, const std::string& name);

  /// A trace confines the optimizer to one thread. When only `--stats` wants one, and `-j` wants more threads, the
  /// caller optimizes once for the trace and once for the result.
  bool wants_separate_run() const;

  // `Ir` is Expr or Program.
  template <class Ir>
  void after_parse(std::size_t input, const Ir& before) const;
  template <class Ir>
  void after_optimize(std::size_t input, const Ir& before, const Ir& after);
  void after_kernel(const std::string& name, const Kernel& kernel) const;

  /// The output for `--emit=dot` and `--emit=egraph-json`.
  std::string graphs() const;

  /// Prints the diff, and what concerns all the inputs together.
  void finish(const Statistics& statistics) const;

 private:
  bool dumps(Stage stage) const;
  bool is_chosen(std::size_t input) const { return !chosen_ || chosen_->dump == input; }

  const Request& request_;
  /// The rule of `--why-not`, or else why it is not among the request's.
  const Rewrite* asked_rule_ = nullptr;
  std::string absence_;
  std::optional<ChosenStatement> chosen_;
  std::vector<report::NamedTrace> traces_;
  std::string diff_;
};

/// Writes to standard error.
void report_statistics(const Statistics& statistics, const std::vector<report::NamedTrace>& traces, StatsFormat format);

}  // namespace tc::cli
