#include <tc/codegen/survey.h>

#include <algorithm>

#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/operations.h>

namespace tc {

std::size_t nesting_depth(const Kernel& kernel) {
  std::size_t deepest = nesting_depth(kernel.body.stmts);
  for (const KernelParameter& parameter : kernel.parameters) {
    if (!parameter.shape) continue;
    for (const Expr extent : *parameter.shape) deepest = std::max<std::size_t>(deepest, extent.depth());
  }
  return deepest;
}

std::optional<std::int64_t> constant_integer(Expr expr) {
  std::optional<Value> value = evaluate(expr).value;
  if (value) value = convert(*value, Type::Int64);
  return value ? std::optional(value->as_int()) : std::nullopt;
}

std::optional<std::int64_t> constant_size(const Buffer& buffer, Location location) {
  std::int64_t size = 1;
  for (const Expr extent : buffer.shape) {
    const std::optional<std::int64_t> count = constant_integer(extent);
    if (!count) return std::nullopt;
    if (*count < 0) throw Error("'" + buffer.name + "' has a negative extent", location);
    if (__builtin_mul_overflow(size, *count, &size) || size > kMostElements) {
      throw Error("'" + buffer.name + "' is too large for any memory", location);
    }
  }
  return size;
}

void require_plain_loops(const Kernel& kernel) {
  if (kernel.launch.perfect_nest) return;
  throw Error("'" + kernel.name +
                  "' cannot be compiled for the CPU, which runs only a single perfect nest of thread-bound loops, "
                  "without barriers, reductions or shared buffers; `run` interprets it, and --emit=cuda compiles it",
              kernel.location);
}

}  // namespace tc
