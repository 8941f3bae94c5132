#include <tc/tools/tc-rewrite/session.h>

#include <algorithm>

#include <tc/codegen/llvm/cpu.h>
#include <tc/ir/kernel/narrow.h>
#include <tc/ir/kernel/spread.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {
namespace {

Options options_for(Context& context, const Request& request, const OptimizedFile& file) {
  Options options =
      with_assumptions(context, request.options, request.assumption_texts(), file.before, file.declarations);
  options.flattens_accesses = request.command == Command::Run || !(request.emit == Emit::Ir || request.emits_graphs());
  if (request.schedules()) options.schedule = has_llvm() ? cpu_model(request.cpu) : CpuModel();
  options.binds_threads = request.is_for_cuda();
  if (request.is_for_cuda() && !options.target) options.target = Target::Cuda;
  return options;
}

void verify_files(const std::vector<OptimizedFile>& files, const std::vector<std::vector<Revision>>& revisions) {
  Verification all;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const Verification found = verify(revisions[i], givens_of(files[i].options));
    require_unrefuted(found, files[i].source);
    all += found;
  }
  report_counts(all);
}

}  // namespace

std::vector<OptimizedFile> read_files(Context& context, const Request& request) {
  std::vector<OptimizedFile> files;
  OptionUse use = option_use(request);
  for (const std::string& path : request.inputs) {
    const auto source = std::make_shared<const Source>(read_ir_source(request, path));
    auto [programs, declarations] = read_dumps(context, request, {source.get(), 1});
    for (Program& dump : programs.front()) {
      files.push_back({.owner = source, .source = *source, .declarations = declarations, .before = std::move(dump)});
      files.back().options = options_for(context, request, files.back());
      use.add(files.back().before, declarations, files.back().options.assumptions);
    }
  }
  report_unused_options(use);
  return files;
}

CudaOptions cuda_options(const Request& request) {
  return {.fast_math = request.options.fast_math, .narrow = request.narrows(), .no_alias = request.options.no_alias};
}

std::vector<OptimizedFile> Session::optimize_files() {
  std::vector<OptimizedFile> files = read_files(context, request);
  std::vector<ProgramWithOptions> inputs;
  inspector.expect_inputs(files.size());
  std::vector<const Program*> programs(files.size());
  std::ranges::transform(files, programs.begin(), [](const OptimizedFile& file) { return &file.before; });
  if (!files.empty()) inspector.choose_statement(files.front().source, programs);
  for (const OptimizedFile& file : files) {
    const std::size_t number = inputs.size();
    inputs.push_back({file.before, file.options});
    inputs.back().options.trace = inspector.trace_for(number, file.source.name);
    inspector.after_parse(number, file.before);
  }
  if (inspector.wants_separate_run()) {
    Optimizer(request.rules).optimize_all(context, inputs);
    for (ProgramWithOptions& input : inputs) input.options.trace = nullptr;
  }
  std::vector<std::vector<Revision>> revisions(request.verify ? files.size() : 0);
  for (std::size_t i = 0; i < revisions.size(); ++i) inputs[i].options.revisions = &revisions[i];
  std::vector<Program> results;
  try {
    results = optimizer.optimize_all(context, std::move(inputs));
  } catch (const Error& error) {
    if (error.location().line == 0) throw;
    // A location does not say which file it is in; the file that fails on its own does.
    for (const OptimizedFile& file : files)
      in_source(file.source, [&] { return optimizer.optimize(context, file.before, file.options); });
    throw;
  }
  for (std::size_t i = 0; i < files.size(); ++i) files[i].after = std::move(results[i]);
  if (request.verify) verify_files(files, revisions);
  for (std::size_t i = 0; i < files.size(); ++i) inspector.after_optimize(i, files[i].before, files[i].after);
  return files;
}

std::vector<KernelPair> Session::kernels_of(const OptimizedFile& file) {
  const KernelOptions options{.declarations = file.declarations,
                              .grid = request.options.grid,
                              .block = request.options.block,
                              .function = request.function.value_or("")};
  std::vector<KernelPair> kernels = in_source(file.source, [&] {
    return make_kernel_pairs(context, file.before, file.after, options,
                             [&](const std::vector<std::string>& notes) { report_notes(file.source, notes); });
  });
  if (!request.is_for_cuda()) return kernels;
  for (const KernelPair& kernel : kernels) {
    report_notes(file.source, in_source(file.source, [&] { return cuda_notes(kernel.after, cuda_options(request)); }));
  }
  if (request.verify && request.narrows()) {
    Verification all;
    for (const KernelPair& kernel : kernels) {
      all += verify(narrowing_steps(context, spread(context, kernel.after, request.options.no_alias).kernel));
    }
    require_unrefuted(all, file.source);
    report_counts(all, "verify, in 32 bits");
  }
  return kernels;
}

}  // namespace tc::cli
