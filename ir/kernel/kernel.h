#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>
#include <tc/ir/text/parser.h>

namespace tc {

struct KernelParameter {
  /// As the body spells it: `A` for a dump's `_A`.
  std::string name;
  /// A known type: the scalar's own, or that of a buffer's elements.
  Type type = Type::Float32;
  /// Present for a buffer. The extents are integers over the scalar parameters.
  std::optional<std::vector<Expr>> shape;
  // Whether the body has a load from, or a store to, this buffer.
  bool read = false;
  bool written = false;
  /// An `S0`, `S1`, ... that nothing declares. The body begins by assuming that it is at least 0.
  bool is_implicit_size = false;
  /// The header gives this buffer's type and shape, so it overlaps no other.
  bool declared = false;
};

/// The launch's six axes are `blockIdx.x`, `.y`, `.z` and then `threadIdx.x`, `.y`, `.z`.
inline constexpr std::size_t kAxisCount = 6;
inline constexpr std::size_t kFirstBlockAxis = 3;
inline constexpr std::array<std::string_view, kAxisCount> kAxisNames = {"blockIdx.x",  "blockIdx.y",  "blockIdx.z",
                                                                        "threadIdx.x", "threadIdx.y", "threadIdx.z"};

std::optional<std::size_t> axis_named(std::string_view name);

/// Empty unless `loop` is bound to one of those axes.
inline std::optional<std::size_t> bound_axis(const For& loop) {
  return loop.kind == LoopKind::ThreadBind ? axis_named(loop.argument) : std::nullopt;
}

/// The threads of a kernel. On each, a loop bound to an axis runs the one trip where its variable is the thread's index
/// on that axis, if the loop has such a trip. Every thread runs what lies outside such loops.
struct Launch {
  /// Integers over the scalar parameters: the greatest end of the loops on each axis. Null where there are none.
  std::array<Expr, kAxisCount> extents;
  /// The bound loops lie one inside the next, each on its own axis, with every store and local buffer in the innermost;
  /// and there is no barrier, reduction or shared buffer. Running them as plain loops is then right. True without
  /// threads.
  bool perfect_nest = true;
  /// There is a kBarrier statement.
  bool has_barrier = false;
  bool has_reduction = false;

  bool has_threads() const;
};

/// The callee of a block-wide barrier.
inline constexpr std::string_view kBarrier = "__syncthreads";

inline bool is_barrier(Expr e) { return e.op() == Op::Extern && e.text() == kBarrier && e.operands().empty(); }
inline bool is_barrier(const Stmt& stmt) {
  return stmt.as<Evaluate>() != nullptr && is_barrier(stmt.as<Evaluate>()->value);
}

/// What a dump leaves out, besides its parameters. A kernel's body already holds all this.
struct Inferred {
  /// The undeclared buffers that are no parameters.
  std::vector<Allocate> temporaries;
  /// Each free thread index with its size, outermost first.
  std::vector<Binding> thread_sizes;
};

/// One function, ready to interpret or compile. In its body:
///  - every expression has a known type, though conversions are still implicit;
///  - `floordiv` and `floormod` are on integers only;
///  - there is no Verbatim, FunctionDef or Wrapper. An Extern is kBarrier as a statement of its own, or a reduction
///    (reductions.h) as the whole value of a Let;
///  - every variable is a scalar parameter or is declared by a loop, a Let or a binding, which may shadow another.
///    Thread indices that were free are bound by loops around the body;
///  - every Load names a buffer parameter or an Allocate in scope, has its element type, and has either one index for
///    each dimension or a single index into the flattened buffer.
struct Kernel {
  std::string name;
  std::vector<KernelParameter> parameters;
  Block body;
  Launch launch;
  Location location;
  Inferred inferred = {};
};

struct KernelOptions {
  /// Types and shapes for what the text leaves out. Pass the same ones to the parser.
  Declarations declarations;
  /// The launch sizes for free `blockIdx.*` and `threadIdx.*`. Without them, the guards around their uses decide.
  std::optional<std::array<std::int64_t, 3>> grid;
  std::optional<std::array<std::int64_t, 3>> block;
  /// If not empty, only the function with this name is made.
  std::string function;
};

struct Kernels {
  /// In source order. The statements outside any function together make one named `kernel`.
  std::vector<Kernel> kernels;
  /// What was inferred and not read, one sentence each, for the user to see.
  std::vector<std::string> notes;
};

/// Throws Error, with a location but no source, for what cannot run.
TC_EXPORT Kernels make_kernels(Context& context, const Program& program, const KernelOptions& options = {});

/// The kernel that `input` has become in `optimized`, where `input` was made with the same `options`. Optimizing may
/// drop, reorder or disguise what a dump's signature, temporaries and launch are inferred from, so this infers nothing
/// and takes those of `input`.
TC_EXPORT Kernel make_kernel_like(Context& context, const Program& optimized, const Kernel& input,
                                  const KernelOptions& options = {});

/// Options that make a function of another program with the types and shapes of `kernel`'s parameters.
KernelOptions with_parameters_of(const Kernel& kernel, KernelOptions options);

}  // namespace tc
