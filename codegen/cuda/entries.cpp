#include <tc/codegen/cuda/entries.h>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include <tc/codegen/cuda/launch.h>
#include <tc/codegen/survey.h>
#include <tc/ir/kernel/multipliers.h>
#include <tc/ir/kernel/spread.h>
#include <tc/ir/support/deep_stack.h>

namespace tc {
namespace cuda {
namespace {

/// `condition`, which may be null, and that each scalar is a multiple of its factor.
Expr with_factors(Context& context, Expr condition, const Kernel& kernel, const VectorNeeds& vectors) {
  for (const KernelParameter& parameter : kernel.parameters) {
    const auto factor = vectors.factors.find(parameter.name);
    if (factor == vectors.factors.end()) continue;
    const Expr rest = context.binary(Op::Mod, context.var(parameter.name, parameter.type),
                                     context.integer(parameter.type, factor->second));
    const Expr test = context.binary(Op::Eq, rest, context.integer(parameter.type, 0));
    condition = condition ? context.binary(Op::And, condition, test) : test;
  }
  return condition;
}

void add_fast_entry(Context& context, Entries& entries, const CudaOptions& options) {
  FastEntry fast{plain_copy(context, entries.narrow ? entries.narrow->kernel : entries.general)};
  entries.vectors = make_vector_accesses(context, fast.kernel, options.no_alias);
  if (options.narrow) fast.lets = divide_by_multipliers(context, fast.kernel);
  if (entries.vectors.alignments.empty() && fast.lets.empty()) return;
  fast.condition =
      with_factors(context, entries.narrow ? entries.narrow->condition : Expr(), fast.kernel, entries.vectors);
  entries.fast = std::move(fast);
}

}  // namespace

Entries plan_entries(Context& context, const Kernel& kernel, const CudaOptions& options) {
  Entries entries;
  with_stack_for(nesting_depth(kernel), [&] {
    check_limits(kernel);
    Spread launched = spread(context, kernel, options.no_alias);
    entries.general = std::move(launched.kernel);
    entries.note = std::move(launched.note);
    if (options.narrow) entries.narrow = narrow(context, entries.general);
    if (entries.narrow && !entries.narrow->condition) entries.general = std::exchange(entries.narrow, {})->kernel;
    add_fast_entry(context, entries, options);
  });
  return entries;
}

}  // namespace cuda

std::vector<std::string> cuda_notes(const Kernel& kernel, const CudaOptions& options) {
  Context context;
  const cuda::Entries entries = cuda::plan_entries(context, kernel, options);
  std::vector<std::string> notes;
  if (!entries.note.empty()) notes.push_back(fmt::format("`{}` {}", kernel.name, entries.note));
  for (const Location loop : entries.vectors.scalar_loops) {
    std::string note = fmt::format(
        "the `vectorize` loop on line {} gets no vector load or store: that takes aligned, neighbouring cells which "
        "every trip accesses",
        loop.line);
    if (std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
  }
  return notes;
}

}  // namespace tc
