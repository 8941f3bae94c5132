#pragma once

#include <cstdint>
#include <optional>

#include <tc/ir/context.h>

// Reductions across threads. In a Kernel each is an Extern that is the whole value of a Let of the same type, so it is
// a statement that threads reach together, like a barrier. CINN's scratch argument is gone: a back end brings its own
// scratch space.
namespace tc {

inline constexpr std::int64_t kWarpSize = 32;

enum class Combiner : std::uint8_t { Sum, Product, Max, Min, All, Any };

constexpr Op operator_of(Combiner combiner) {
  return std::array{Op::Add, Op::Mul, Op::Max, Op::Min, Op::BitAnd, Op::BitOr}[static_cast<std::size_t>(combiner)];
}

/// The threads that work together. Each of them gets the result.
enum class ReductionScope : std::uint8_t {
  /// Those of a block that differ only in `threadIdx.x`. It is a barrier for the whole block.
  AlongX,
  /// Those of a block that differ only in `threadIdx.y`. It is a barrier for the whole block.
  AlongY,
  /// All of a block, over elements in memory. It is a barrier.
  Block,
  /// kWarpSize consecutive threads of a block, counted with x fastest, over elements in memory. The last warp may be
  /// short. It is no barrier, and other warps need not reach it.
  Warp,
  /// Those of such a warp that differ only in `threadIdx.x`. All of the warp must reach it, and it is no barrier.
  AlongXInWarp,
};

/// The order of combining is left open. Integer sums and products wrap.
struct Reduction {
  Combiner combiner = Combiner::Sum;
  ReductionScope scope = ReductionScope::AlongX;
  /// Of the result. What is combined converts to it first. Bool for All and Any.
  Type type = Type::Float32;
  /// Along an axis: each thread's share. Over elements: a Load of the first, with one flat index.
  Expr value;
  /// Over elements: how many consecutive ones. It and the first's index are the same in all the threads, and a count
  /// below 1 gives the identity. Null along an axis.
  Expr count;

  bool is_over_elements() const { return scope == ReductionScope::Block || scope == ReductionScope::Warp; }
  bool is_barrier() const { return scope != ReductionScope::Warp && scope != ReductionScope::AlongXInWarp; }
};

/// What `expr`, from a Kernel's body, reduces; nothing if it is no reduction. Its operands are for `ir/kernel` alone.
std::optional<Reduction> as_reduction(Expr expr);

/// The value that changes nothing when combined: -0.0 for a float sum, and an infinity for a float max or min.
Value identity_of(Combiner combiner, Type type);

}  // namespace tc
