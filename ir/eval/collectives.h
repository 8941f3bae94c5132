#pragma once

#include <functional>
#include <span>

#include <tc/ir/eval/machine.h>
#include <tc/ir/kernel/reductions.h>

// What the threads of a block do together.
namespace tc {

/// Those of a block's threads that have reached a statement, in order.
using ActiveThreads = std::span<Machine::Thread* const>;
using BlockAction = std::function<void(ActiveThreads)>;

BlockAction translate_barrier(Machine& machine, const Triple& block);

/// Declares `var`, which gets the result.
BlockAction translate_reduction(Machine& machine, const Triple& block, Expr var, const Reduction& reduction);

}  // namespace tc
