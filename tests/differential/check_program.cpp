#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/text/printer.h>
#include <tc/tests/differential/calls.h>
#include <tc/tests/differential/check.h>
#include <tc/tests/differential/inputs.h>

namespace tc::differential {
namespace {

constexpr int kPointsPerProgram = 16;
/// An input that takes more steps is not compared. The output may take many more, but must end.
constexpr std::uint64_t kMostSteps = 5000;
constexpr std::uint64_t kMostOutputSteps = 100 * kMostSteps;

class ProgramCheck {
 public:
  ProgramCheck(const Trial& trial, Verdict& verdict) : trial_(trial), subject_(trial.subject), verdict_(verdict) {
    if (mentions(subject_.text, "unknown")) subject_.inputs.push_back(call_log());
  }

  /// Throws at the first failure, with `verdict_.stage` saying where.
  void run(Optimizer& optimizer, std::span<const Executor> executors) {
    optimize(optimizer);
    verdict_.stage = "the interpreter on the input";
    const Kernel input = load(subject_.text);
    record_runs(input);
    verdict_.stage = "reading the output";
    const Kernel output = load(verdict_.output);
    if (runs_.empty()) return;
    verdict_.stage = "the interpreter on the output";
    compare(output, [&](std::span<Argument* const> arguments) { interpret(output, arguments, kMostOutputSteps); });
    check_flat_accesses(optimizer);
    check_bound_threads(optimizer, executors);
    for (const Executor& executor : executors) {
      if (trial_.seed % executor.every_program != 0 || (subject_.has_barriers && !executor.runs_barriers)) continue;
      verdict_.stage = executor.name + " on the input";
      compare(input, executor.compile(input));
      verdict_.stage = executor.name + " on the output";
      if (verdict_.is_changed) compare(output, executor.compile(output));
    }
  }

 private:
  struct Run {
    Point start;
    Point end;
  };

  void optimize(Optimizer& optimizer) {
    verdict_.stage = "reading the input";
    verdict_.input = subject_.text;
    const Declarations declared = declarations_of(context_, subject_.declared);
    const Program input = parse_program(context_, {"input", subject_.text}, declared);
    verdict_.input = to_string(input);
    options_ = options_for(context_, trial_, free_names(input));
    verdict_.stage = "optimizing";
    verdict_.output = to_string(optimizer.optimize(context_, input, options_));
    verdict_.is_changed = verdict_.output != verdict_.input;
    verdict_.stage = "reading the output";
    parse_program(context_, {"output", verdict_.output}, declared);
  }

  /// Code generation gets a program that may have no text. Only declared buffers are flattened.
  void check_flat_accesses(Optimizer& optimizer) {
    if (options_.level < 2 || !mentions(subject_.text, "function") || mentions(subject_.text, "unknown")) return;
    const Program input =
        parse_program(context_, {"input", subject_.text}, declarations_of(context_, subject_.declared));
    const auto* function = input.stmts.front().as<FunctionDef>();
    const auto has_rows = [](const Parameter& parameter) { return parameter.shape && parameter.shape->size() > 1; };
    if (function == nullptr || std::ranges::none_of(function->parameters, has_rows)) return;
    verdict_.stage = "flat accesses";
    Options options = options_;
    options.flattens_accesses = true;
    const Kernel flat =
        make_kernels(context_, optimizer.optimize(context_, input, options), {{}, options.grid, options.block})
            .kernels.front();
    compare(flat, [&](std::span<Argument* const> arguments) { interpret(flat, arguments, kMostOutputSteps); });
  }

  /// The interpreter reports a race in a loop that was wrongly made parallel.
  void check_bound_threads(Optimizer& optimizer, std::span<const Executor> executors) {
    if (options_.level < 2 || options_.target != Target::Cuda || options_.portable || subject_.has_barriers) return;
    verdict_.stage = "binding threads";
    Options options = options_;
    options.binds_threads = true;
    const Program input =
        parse_program(context_, {"input", subject_.text}, declarations_of(context_, subject_.declared));
    const Kernel bound = load(to_string(optimizer.optimize(context_, input, options)));
    compare(bound, [&](std::span<Argument* const> arguments) { interpret(bound, arguments, kMostOutputSteps); });
    for (const Executor& executor : executors) {
      if (trial_.seed % executor.every_program != 0 || !executor.runs_barriers) continue;
      verdict_.stage = executor.name + " with bound threads";
      compare(bound, executor.compile(bound));
    }
  }

  /// Unlike the optimizer, this knows the types and shapes that a dump leaves out.
  Kernel load(const std::string& text) {
    const KernelOptions options{declarations_of(context_, subject_.inputs), options_.grid, options_.block};
    Program program = parse_program(context_, {"program", text}, options.declarations);
    if (mentions(subject_.text, "unknown")) replace_calls(context_, program);
    std::vector<Kernel> kernels = make_kernels(context_, program, options).kernels;
    return kernels.empty() ? Kernel{.name = "empty"} : std::move(kernels.front());
  }

  void record_runs(const Kernel& input) {
    for (int number = 0; number < kPointsPerProgram; ++number) {
      const Point start = draw_point(subject_, trial_.seed, number);
      if (!satisfies(start.scalars(), options_)) continue;
      Point end = start;
      try {
        interpret(input, end.arguments_for(input), kMostSteps);
      } catch (const UndefinedBehavior& undefined) {
        // The generator rules these out, so either it or the interpreter is wrong.
        if (mentions(undefined.cause(), "data race") || mentions(undefined.cause(), "divergent")) throw;
        continue;
      } catch (const TooManySteps&) {
        continue;
      }
      runs_.push_back({start, std::move(end)});
    }
    verdict_.runs = static_cast<int>(runs_.size());
  }

  void compare(const Kernel& kernel, const Runner& runner) const {
    for (const Run& run : runs_) {
      const auto failure = [&](const std::string& what) {
        return std::runtime_error(fmt::format("{}\ninputs:\n{}", what, describe(run.start)));
      };
      Point got = run.start;
      try {
        runner(got.arguments_for(kernel));
      } catch (const Error& error) {
        throw failure(error.cause());
      }
      for (const auto& [name, wanted] : run.end.values) {
        if (got.values.at(name) == wanted) continue;
        throw failure(
            fmt::format("{} ends as {}\n  and not as {}", name, describe(got.values.at(name)), describe(wanted)));
      }
    }
  }

  const Trial& trial_;
  Case subject_;
  Verdict& verdict_;
  Context context_;
  Options options_;
  std::vector<Run> runs_;
};

}  // namespace

Verdict check_program(Optimizer& optimizer, std::span<const Executor> executors, const Trial& trial) {
  Verdict verdict;
  try {
    ProgramCheck(trial, verdict).run(optimizer, executors);
    verdict.stage.clear();
  } catch (const std::exception& error) {
    verdict.failure = error.what();
  }
  return verdict;
}

}  // namespace tc::differential
