#pragma once

#include <map>
#include <tuple>

#include <tc/codegen/llvm/module/lane_plan.h>

namespace tc::llvm_module {

/// What the trips of an `unroll` loop share while they are emitted.
struct Unrolling {
  ConsecutiveLoads consecutive;
  unsigned trips = 0;
  unsigned trip = 0;
  /// For a lane loop, the id of a load, a chunk's first lane and a trip: the values of that trip and some after it.
  std::map<std::tuple<const For*, std::uint32_t, unsigned, unsigned>, std::vector<llvm::Value*>> loaded = {};
};

/// Emits a lane loop, whose end has the positive value `end`, as vector instructions. `unrolling` is null unless it has
/// consecutive loads for this loop.
void emit_lanes(llvm::IRBuilder<>& builder, const Target& target, Expressions& expressions, const For& loop,
                LanePlan& plan, llvm::Value* end, Unrolling* unrolling);

}  // namespace tc::llvm_module
