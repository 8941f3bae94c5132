#include <tc/tools/tc-rewrite/own_output.h>

#include <array>
#include <set>

#include <tc/codegen/llvm/cpu.h>
#include <tc/egraph/optimizer.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/printer.h>

namespace tc::cli {
namespace {

/// What `--mcpu` gives for SSE, AVX2, AVX-512 and NEON.
constexpr std::int64_t kCacheBytes = std::int64_t{256} * 1024;
constexpr std::array<CpuModel, 4> kOtherCpus = {
    {{16, 16, kCacheBytes}, {32, 16, kCacheBytes}, {64, 32, kCacheBytes}, {16, 32, kCacheBytes}}};

std::vector<std::size_t> statement_kinds_in(const Program& program) {
  std::vector<std::size_t> kinds;
  walk(program.stmts, [&](const Stmt& stmt) { kinds.push_back(stmt.node.index()); });
  return kinds;
}

/// The settings that shape printed IR, and that `equiv` is not told.
std::vector<Options> likely_settings(const Options& given, const Program& after) {
  std::vector<Options> all(4, given);
  all[1].portable = true;
  all[2].target = Target::Cuda;
  all[3].level = 1;
  all.emplace_back(given).schedule = has_llvm() ? cpu_model() : CpuModel();
  const auto is_vector_loop = [](const Stmt& stmt) {
    return stmt.as<For>() != nullptr && stmt.as<For>()->kind == LoopKind::Vectorize;
  };
  if (any_statement({after.stmts}, is_vector_loop)) {
    for (const CpuModel& model : kOtherCpus) all.emplace_back(given).schedule = model;
  }
  const bool has_threads = any_statement({after.stmts}, is_parallel_loop);
  for (std::size_t i = 0, count = all.size(); has_threads && i < count; ++i) {
    all.push_back(all[i]);
    all.back().threads = true;
  }
  return all;
}

}  // namespace

bool is_proved_by_optimizing(Context& context, const RuleSet& rules, const Program& before, const Program& after,
                             const Options& options) {
  // The steps rest on the input not overflowing, which `equiv` then does not grant.
  if (options.overflow == Overflow::Ignore) return false;
  const Givens givens = givens_of(options);
  const std::vector<std::size_t> kinds = statement_kinds_in(after);
  Optimizer optimizer(rules);
  std::set<std::string> seen;
  for (Options& settings : likely_settings(options, after)) {
    std::vector<Revision> steps;
    settings.revisions = &steps;
    Program result;
    try {
      result = optimizer.optimize(context, before, settings);
      if (steps.empty() || statement_kinds_in(result) != kinds || !seen.insert(to_string(result)).second) continue;
    } catch (const Error&) {
      continue;  // A setting that refuses `before` did not make `after`.
    }
    if (verify(result, after, givens).verdict() == Verdict::Proved)
      return verify(steps, givens).verdict() == Verdict::Proved;
  }
  return false;
}

}  // namespace tc::cli
