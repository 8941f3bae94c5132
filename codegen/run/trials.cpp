#include <tc/codegen/run/trials.h>

#include <fmt/format.h>

#include <algorithm>

#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/codegen/run/sizes.h>
#include <tc/codegen/run/trial_sizes.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

using Arguments = std::vector<Argument>;

// Work is counted in the interpreter's steps and in cells to fill.
constexpr std::uint64_t kLeastWork = 1 << 12;
constexpr std::uint64_t kWorkOnUsualSizes = 1 << 26;
constexpr std::uint64_t kWorkOnNotableSizes = 1 << 23;
/// The second kernel may have idle trips, and more blocks for each store.
constexpr std::uint64_t kSlack = 256;
constexpr std::size_t kLeastRuns = 2;

/// Why the run is undefined, if it is. Throws TooManySteps.
std::optional<std::string> undefined_in(const Kernel& kernel, Arguments& arguments, std::uint64_t most_steps) {
  try {
    interpret(kernel, arguments, most_steps);
    return std::nullopt;
  } catch (const UndefinedBehavior& fault) {
    return fmt::format("on line {}: {}", fault.location().line, fault.cause());
  }
}

class Tester {
 public:
  Tester(const Kernel& first, const Kernel& second, const TrialOptions& options)
      : first_(first), second_(second), options_(options) {
    // Every buffer is filled and compared, so that a store that only one of them makes is seen.
    for (KernelParameter& parameter : signature_.parameters)
      parameter.read = parameter.written = parameter.shape.has_value();
  }

  Trials run() {
    const TrialSizes sizes = choose_trial_sizes(first_, second_, options_.assumptions, given_);
    if (options_.suspect) {
      try_within_budget(open_sizes_in(*options_.suspect), usual_work_left_);
      trials_.ran_suspect = !trials_.runs.empty();
    }
    for (const Valuation& choice : sizes.usual) try_usual(choice);
    std::uint64_t notable_work_left = kWorkOnNotableSizes;
    for (const Valuation& choice : sizes.notable) try_within_budget(choice, notable_work_left);
    // Here the sizes are left to `bind_arguments`, which looks further for some that meet the kernel's assumptions.
    for (std::size_t i = trials_.runs.size(); i < kLeastRuns; ++i) try_usual({});
    return std::move(trials_);
  }

 private:
  Valuation open_sizes_in(Valuation values) const {
    std::erase_if(values, [&](const auto& entry) {
      const auto parameter = std::ranges::find(first_.parameters, entry.first, &KernelParameter::name);
      return parameter == first_.parameters.end() || !is_open_size(*parameter, given_);
    });
    return values;
  }

  void try_usual(const Valuation& sizes) {
    if (!options_.is_patient && options_.assignments.empty()) return try_within_budget(sizes, usual_work_left_);
    if (!trials_.failure) try_once(sizes, kUnlimitedSteps);
  }

  /// The interpreter does not say how long it ran, so a run is charged the least allowance that it keeps to.
  void try_within_budget(const Valuation& sizes, std::uint64_t& work_left) {
    if (trials_.failure) return;
    for (std::uint64_t work = std::max(kLeastWork, cells_at(sizes)); work <= work_left / 2; work *= 4) {
      work_left -= work;
      try {
        return try_once(sizes, work);
      } catch (const TooManySteps&) {  // NOLINT(bugprone-empty-catch): the next round allows more.
      }
    }
    ++trials_.too_large;
  }

  /// 0 if the sizes give no shapes.
  std::uint64_t cells_at(Valuation sizes) const {
    sizes.insert(given_.begin(), given_.end());
    double total = 0;
    try {
      for (const KernelParameter& parameter : signature_.parameters) {
        double cells = 1;
        for (const std::int64_t extent : shape_of(parameter, sizes)) cells *= static_cast<double>(extent);
        total += cells;
      }
    } catch (const Error&) {
      return 0;
    }
    return static_cast<std::uint64_t>(std::min(total, static_cast<double>(kWorkOnUsualSizes)));
  }

  std::optional<Arguments> arguments_for(const Valuation& sizes, std::uint64_t seed) {
    try {
      Arguments arguments = bind_arguments(signature_, options_.assignments, seed, sizes).arguments;
      const Valuation scalars = check_arguments(signature_, arguments);
      const auto holds = [&](Expr assumption) {
        return is_true(evaluate(assumption, scalars).value.value_or(Value()));
      };
      const auto broken = std::ranges::find_if_not(options_.assumptions, holds);
      if (broken == options_.assumptions.end()) return arguments;
      trials_.last_refusal = "the arguments do not meet the assumption " + abridged(*broken);
    } catch (const Error& error) {
      trials_.last_refusal = error.cause();
    }
    return std::nullopt;
  }

  void try_once(const Valuation& sizes, std::uint64_t most_steps) {
    const std::uint64_t seed = trials_.runs.size();
    std::optional<Arguments> expected = arguments_for(sizes, seed);
    if (!expected) return;
    Arguments actual = *expected;
    if (const std::optional<std::string> fault = undefined_in(first_, *expected, most_steps)) {
      trials_.last_refusal = "it is undefined " + *fault;
      return;
    }
    Valuation scalars = check_arguments(first_, actual);
    const std::string values =
        fmt::format("{}{}buffers filled from seed {}", values_text(scalars), scalars.empty() ? "" : ", ", seed);
    // Reductions across threads are interpreted in one order, which another kernel need not share.
    const bool is_inexact = options_.fast_math || first_.launch.has_reduction || second_.launch.has_reduction;
    if (const auto fault =
            undefined_in(second_, actual, most_steps == kUnlimitedSteps ? kUnlimitedSteps : most_steps * kSlack)) {
      trials_.failure = {values, "the second is undefined " + *fault};
    } else if (auto difference = compare_results(signature_, *expected, actual, is_inexact ? kInexactTolerance : 0)) {
      trials_.failure = {values, std::move(*difference)};
    }
    std::erase_if(scalars, [](const auto& scalar) { return !is_integer(scalar.second.type); });
    trials_.runs.push_back(std::move(scalars));
  }

  const Kernel& first_;
  const Kernel& second_;
  const TrialOptions& options_;
  Kernel signature_ = first_;
  const Valuation given_ = given_scalars(first_, options_.assignments);
  std::uint64_t usual_work_left_ = kWorkOnUsualSizes;
  Trials trials_;
};

}  // namespace

Trials try_refinement(const Kernel& first, const Kernel& second, const TrialOptions& options) {
  return Tester(first, second, options).run();
}

}  // namespace tc
