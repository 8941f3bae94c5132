#include <tc/codegen/run/trials.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/codegen/run/sizes.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/eval/step.h>

namespace tc {
namespace {

/// A row gives the sizes of one trial in turn. They differ, so that no size can stand in for another.
constexpr std::array<std::array<int, 4>, 7> kSizes = {
    {{1, 1, 1, 1}, {2, 3, 5, 7}, {7, 5, 3, 2}, {4, 8, 2, 16}, {0, 2, 1, 3}, {33, 1, 6, 9}, {-3, 2, -1, 5}}};

bool is_size(const KernelParameter& parameter) { return !parameter.shape && is_integer(parameter.type); }

/// Past the table, the sizes are left to `bind_arguments`, which looks for some that meet the kernel's assumptions.
Valuation sizes_for(const Kernel& kernel, std::size_t trial) {
  Valuation sizes;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (trial >= kSizes.size() || !is_size(parameter)) continue;
    const Value size = Value::integer(Type::Int64, kSizes[trial][sizes.size() % 4]);
    if (const std::optional<Value> value = as_scalar(size, parameter.type)) sizes.emplace(parameter.name, *value);
  }
  return sizes;
}

std::optional<std::vector<Argument>> arguments_for(const Kernel& kernel, Operands assumptions, std::size_t trial) {
  try {
    std::vector<Argument> arguments = bind_arguments(kernel, {}, trial, sizes_for(kernel, trial)).arguments;
    const Valuation scalars = check_arguments(kernel, arguments);
    const auto holds = [&](Expr assumption) { return is_true(evaluate(assumption, scalars).value.value_or(Value())); };
    return std::ranges::all_of(assumptions, holds) ? std::optional(std::move(arguments)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Why the run is undefined, if it is.
std::optional<std::string> undefined_in(const Kernel& kernel, std::vector<Argument>& arguments) {
  try {
    interpret(kernel, arguments);
    return std::nullopt;
  } catch (const UndefinedBehavior& fault) {
    return fmt::format("on line {}: {}", fault.location().line, fault.cause());
  }
}

}  // namespace

Trials try_refinement(const Kernel& first, const Kernel& second, Operands assumptions, bool fast_math) {
  // Every buffer is filled and compared, so that a store that only one of them makes is seen.
  Kernel signature = first;
  for (KernelParameter& parameter : signature.parameters)
    parameter.read = parameter.written = parameter.shape.has_value();

  // Reductions across threads are interpreted in one order, which another kernel need not share.
  const bool is_inexact = fast_math || first.launch.has_reduction || second.launch.has_reduction;
  Trials trials;
  const bool has_sizes = std::ranges::any_of(first.parameters, is_size);
  for (std::size_t trial = has_sizes ? 0 : kSizes.size(); trial < kSizes.size() + 2 && !trials.failure; ++trial) {
    std::optional<std::vector<Argument>> expected = arguments_for(signature, assumptions, trial);
    if (!expected) continue;
    std::vector<Argument> actual = *expected;
    if (undefined_in(first, *expected)) continue;
    ++trials.runs;
    const std::string scalars = values_text(check_arguments(first, actual));
    const std::string values =
        fmt::format("{}{}buffers filled from seed {}", scalars, scalars.empty() ? "" : ", ", trial);
    if (const std::optional<std::string> fault = undefined_in(second, actual)) {
      trials.failure = {values, "the second is undefined " + *fault};
    } else if (auto difference = compare_results(signature, *expected, actual, is_inexact ? kInexactTolerance : 0)) {
      trials.failure = {values, std::move(*difference)};
    }
  }
  return trials;
}

}  // namespace tc
