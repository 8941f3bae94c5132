#include <algorithm>

#include <tc/codegen/c_header.h>
#include <tc/codegen/cuda/cuda.h>
#include <tc/codegen/llvm/cpu.h>
#include <tc/ir/support/replace_file.h>
#include <tc/ir/text/printer.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/session.h>

// The default command. The session reads and optimizes the files. For `--emit` of code, it then makes a Kernel of each
// function as it was written, and a second with that signature from the optimized function, which a back end gets.
namespace tc::cli {
namespace {

std::string optimized_text(Session& session) {
  std::string text;
  for (const OptimizedFile& file : session.optimize_files()) {
    if (session.request.dumps.contains(Stage::Kernel)) {
      for (const KernelPair& kernel : session.kernels_of(file))
        in_source(file.source, [&] { session.inspector.after_kernel(file.source.name, kernel.after); });
    }
    text += in_source(file.source, [&] { return to_string(file.after); });
    if (!text.empty() && text.back() != '\n') text += '\n';
  }
  return session.request.emits_graphs() ? session.inspector.graphs() : text;
}

std::string emit(const std::vector<Kernel>& kernels, const Request& request) {
  const bool fast_math = request.options.fast_math;
  const CudaOptions for_cuda = cuda_options(request);
  const CpuOptions for_cpu{.fast_math = fast_math, .no_alias = request.options.no_alias, .cpu = request.cpu};
  switch (request.emit) {
    case Emit::Cuda:
      return emit_cuda(kernels, for_cuda);
    case Emit::Ptx:
      return emit_ptx(kernels, for_cuda);
    case Emit::Header:
      return emit_c_header(kernels);
    case Emit::Asm:
      return emit_cpu(kernels, CpuFormat::Assembly, for_cpu);
    case Emit::Object:
      return emit_cpu(kernels, CpuFormat::Object, for_cpu);
    default:
      return emit_cpu(kernels, CpuFormat::LlvmIr, for_cpu);
  }
}

/// The kernels of all the files, in one module.
std::string optimized_code(Session& session) {
  std::vector<Kernel> kernels;
  std::vector<std::pair<std::shared_ptr<const Source>, Kernel>> origins;
  for (const OptimizedFile& file : session.optimize_files()) {
    for (const auto& [before, after] : session.kernels_of(file)) {
      if (std::ranges::count(kernels, after.name, &Kernel::name) > 0) {
        throw Error("there is already a function named '" + after.name + "'", before.location, file.source);
      }
      session.inspector.after_kernel(file.source.name, after);
      kernels.push_back(after);
      origins.emplace_back(file.owner, after);
    }
  }
  try {
    return emit(kernels, session.request);
  } catch (const Error& error) {
    if (error.location().line == 0) throw;
    // A location does not say which file it is in; the kernel that fails on its own does.
    for (const auto& origin : origins) in_source(*origin.first, [&] { return emit({origin.second}, session.request); });
    throw;
  }
}

}  // namespace

ExitStatus optimize(const Request& request) {
  Session session{request};
  const bool as_text = request.emit == Emit::Ir || request.emits_graphs();
  const std::string result = as_text ? optimized_text(session) : optimized_code(session);
  if (request.output != "-") {
    replace_file(request.output, result);
  } else if (!request.prints_diff_for_ir()) {
    print(result);
  }
  session.inspector.finish(session.optimizer.statistics());
  return ExitStatus::Done;
}

}  // namespace tc::cli
