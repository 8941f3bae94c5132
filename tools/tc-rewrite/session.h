#pragma once

#include <memory>

#include <tc/codegen/cuda/cuda.h>
#include <tc/egraph/optimizer.h>
#include <tc/tools/common/in_source.h>
#include <tc/tools/common/kernel_pairs.h>
#include <tc/tools/tc-rewrite/inputs.h>
#include <tc/tools/tc-rewrite/inspector.h>

namespace tc::cli {

/// One file, or one dump of a log, before and after optimization.
struct OptimizedFile {
  /// The dumps of a log share its text.
  std::shared_ptr<const Source> owner;
  const Source& source;
  Declarations declarations;
  Options options;
  Program before;
  Program after;
};

/// The request's inputs, in order. It leaves each `after` empty, and throws Error.
std::vector<OptimizedFile> read_files(Context& context, const Request& request);

CudaOptions cuda_options(const Request& request);

/// What a command optimizes with. Its functions throw Error.
struct Session {
  /// All the request's inputs, in order. With `--verify`, it has checked them.
  std::vector<OptimizedFile> optimize_files();

  /// Says on standard error what had to be inferred.
  std::vector<KernelPair> kernels_of(const OptimizedFile& file);

  const Request& request;
  Context context = {};
  Optimizer optimizer{request.rules};
  Inspector inspector{request};
};

}  // namespace tc::cli
