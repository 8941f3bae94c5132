#include <algorithm>
#include <iostream>

#include <fmt/format.h>

#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/codegen/run/execute.h>
#include <tc/ir/text/printer.h>
#include <tc/tools/tc-rewrite/arguments.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/session.h>

namespace tc::cli {
namespace {

constexpr std::size_t kShownElements = 8;

using Arguments = std::vector<Argument>;

bool defines(const std::vector<Stmt>& stmts, const std::string& name) {
  return std::ranges::any_of(stmts, [&name](const Stmt& stmt) {
    if (const auto* wrapper = stmt.as<Wrapper>()) return defines(wrapper->body.stmts, name);
    const auto* function = stmt.as<FunctionDef>();
    return function != nullptr && function->name == name;
  });
}

/// A log shows a function after each pass, so its last dump is the one that was compiled.
const OptimizedFile& dump_to_run(const std::vector<OptimizedFile>& dumps, const Request& request) {
  if (dumps.size() == 1) return dumps.front();
  const Source& log = dumps.front().source;
  if (!request.function) {
    throw Error(fmt::format("the log holds {} dumps; choose a function with --function", dumps.size()), {}, log);
  }
  const auto last = std::find_if(dumps.rbegin(), dumps.rend(), [&](const OptimizedFile& dump) {
    return defines(dump.before.stmts, *request.function);
  });
  if (last == dumps.rend()) throw Error("there is no function named '" + *request.function + "'", {}, log);
  report_notes(log, {fmt::format("running the last dump of '{}', from line {}", *request.function,
                                 last->before.stmts.front().location.line)});
  return *last;
}

void print_outputs(const Kernel& kernel, const Arguments& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    if (!kernel.parameters[i].written) continue;
    const auto& array = std::get<Array>(arguments[i]);
    std::vector<std::string> shown;
    for (std::size_t at = 0; at < array.size() && at < kShownElements; ++at) shown.push_back(to_string(array.get(at)));
    if (array.size() > kShownElements) shown.emplace_back("...");
    print(fmt::format("{} {}[{}] = {{{}}}\n", type_name(array.element()), kernel.parameters[i].name,
                      fmt::join(array.shape(), ", "), fmt::join(shown, ", ")));
  }
}

void compare(const Kernel& kernel, const Arguments& expected, const Arguments& actual, bool fast_math) {
  const double tolerance = tolerance_for(kernel, fast_math);
  if (const std::optional<std::string> difference = compare_results(kernel, expected, actual, tolerance)) {
    throw Error("the optimized kernel's results differ from the input's: " + *difference);
  }
  print(tolerance == 0 ? "results match, bit for bit\n" : fmt::format("results match, within {}\n", tolerance));
}

/// Narrowing is a part of optimizing, so the input runs without it.
ExecuteOptions for_input(ExecuteOptions how) {
  how.narrow = false;
  return how;
}

double print_time(std::string_view label, const Kernel& kernel, const Arguments& inputs, const ExecuteOptions& how) {
  const Timing timing = time_kernel(kernel, inputs, how);
  print(fmt::format("{:<11}{:.4f} ms (best of {}; median {:.4f} ms)\n", label, timing.best_seconds * 1e3, timing.runs,
                    timing.median_seconds * 1e3));
  return timing.best_seconds;
}

void print_times(const KernelPair& kernel, const Arguments& inputs, const ExecuteOptions& how, bool both) {
  const double before = both ? print_time("input:", kernel.before, inputs, for_input(how)) : 0;
  const double after = print_time("optimized:", kernel.after, inputs, how);
  if (both && after > 0) print(fmt::format("speed-up:  {:.2f}x\n", before / after));
}

void run_kernel(const KernelPair& kernel, const Arguments& inputs, const Request& request) {
  const ExecuteOptions how{.device = request.device,
                           .fast_math = request.options.fast_math,
                           .narrow = request.narrows(),
                           .no_alias = request.options.no_alias,
                           .cpu = request.cpu};
  // The input goes first: where it is undefined, that is the fault to report.
  Arguments expected;
  if (request.compare) {
    expected = inputs;
    execute(kernel.before, expected, for_input(how));
  }
  Arguments results = inputs;
  execute(kernel.after, results, how);

  if (!request.output_folder) print_outputs(kernel.after, results);
  if (request.compare) compare(kernel.before, expected, results, how.fast_math);
  if (request.output_folder) {
    for (const auto& path : write_outputs(kernel.after, results, *request.output_folder)) {
      std::cerr << "wrote " << path.string() << '\n';
    }
  }
  if (request.time) print_times(kernel, inputs, how, request.compare);
}

}  // namespace

ExitStatus run(const Request& request) {
  Session session{request};
  const std::vector<OptimizedFile> dumps = session.optimize_files();
  const OptimizedFile& file = dump_to_run(dumps, request);
  const std::vector<KernelPair> kernels = session.kernels_of(file);
  in_source(file.source, [&] {
    const KernelPair& kernel = only_kernel(kernels, "--function");
    for (const KernelParameter& parameter : kernel.after.parameters) {
      if (request.output_folder && parameter.written)
        refuse_as_output(request, output_path(parameter, *request.output_folder), "--out");
    }
    session.inspector.after_kernel(file.source.name, kernel.after);
    const BoundArguments bound = bind_arguments(kernel.before, request.arguments);
    report_notes(file.source, bound.notes);
    check_assumptions(file.options, check_arguments(kernel.before, bound.arguments));
    if (device_for(kernel.after, request.device) != request.device) {
      report_notes(file.source,
                   {fmt::format("the threads of '{}' are not one perfect nest, so it runs in the interpreter",
                                kernel.after.name)});
    }
    run_kernel(kernel, bound.arguments, request);
  });
  session.inspector.finish(session.optimizer.statistics());
  return ExitStatus::Done;
}

}  // namespace tc::cli
