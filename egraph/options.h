#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/cpu_model.h>
#include <tc/ir/givens.h>

namespace tc {

struct Costs;
struct Revision;
struct Trace;

enum class Effort : std::uint8_t { Fast, Default, Max };
enum class Overflow : std::uint8_t { Safe, Ignore };
enum class Target : std::uint8_t { Generic, Cpu, Cuda };

/// The operators that a result may gain, for a host that cannot hold the others. Those of the input may stay.
struct Operators {
  std::vector<Op> allowed;
  /// Whether a new quotient or remainder must have a constant divisor.
  bool divides_by_constants = false;
};

/// Reads a list such as `add,mul,floordiv`, with the names of Python's `Expr.op`, or `affine`. Throws Error.
TC_EXPORT Operators operators_named(std::string_view list);

struct Options {
  /// 0 changes nothing; 1 rewrites in place and drops dead branches; 2 also splits loops, narrows, shares and hoists.
  int level = 2;
  Effort effort = Effort::Default;
  Overflow overflow = Overflow::Safe;
  /// The cost model. If unset: Generic for an expression, Cuda for a kernel with threads, else Cpu.
  std::optional<Target> target;
  /// Changes to that model, if set. See costs.h.
  std::shared_ptr<const Costs> costs;
  bool fast_math = false;
  /// Undeclared buffers with different names are different memory.
  bool no_alias = false;
  /// Predicates over the free variables. They belong to the Context of the input.
  std::vector<Expr> assumptions;
  /// Free variables that the caller has declared, which therefore get no range from their names, as `S0` otherwise
  /// does.
  std::vector<std::string> declared;
  /// The launch sizes, which bound free `blockIdx.*` and `threadIdx.*`.
  std::optional<std::array<std::int64_t, 3>> grid;
  std::optional<std::array<std::int64_t, 3>> block;
  /// Receives a record of the work, if set. This is for the tool, and no part of the public API.
  Trace* trace = nullptr;
  /// The most threads that optimize the functions of a program. The result and the statistics do not depend on it.
  int jobs = 1;
  /// Receives each step of a program's optimization, if set, for `verify`. It then takes one thread.
  std::vector<Revision>* revisions = nullptr;
  /// Lets level 2 give an access one index into a buffer of several dimensions, where divisions then cancel. The code
  /// generators take such a program, but the parser does not take its text.
  bool flattens_accesses = false;
  /// Gives a result that means the same to CINN's back ends. See docs/portable.md.
  bool portable = false;
  /// The passes to leave out, by name, as a way to find which one makes a change.
  std::vector<std::string> disabled_passes;
  /// If set, level 2 also tiles, interchanges and vectorizes loops for this CPU. See docs/scheduling.md.
  std::optional<CpuModel> schedule;
  /// Lets level 2 make the outermost loops without dependences `parallel`.
  bool threads = false;
  /// Lets level 2 bind the loops of a function without threads to a GPU's blocks and threads.
  bool binds_threads = false;
  /// If unset, a result may have any.
  std::optional<Operators> operators;
};

/// What a check of the result must grant, just as the optimizer did.
inline Givens givens_of(const Options& options) {
  return {options.assumptions, options.declared, options.grid,
          options.block,       options.no_alias, options.overflow == Overflow::Ignore,
          options.fast_math};
}

}  // namespace tc
