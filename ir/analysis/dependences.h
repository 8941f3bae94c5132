#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

// Which trips of a loop may touch the same cell. The statements must be in the plain form.
namespace tc {

struct Access {
  /// A Load, with the values of integer lets in place of their names.
  Expr cell;
  bool is_store = false;
  /// The loops around it, among the statements that were searched. The outermost comes first.
  std::vector<const For*> loops;
};

/// The loads and stores of `stmts`, but for those of the buffers that they declare.
std::vector<Access> accesses_in(Context& context, std::span<const Stmt> stmts);

/// Two accesses, of which one is a store, that may meet and must then stay in order. Both are null if the statements
/// have effects, or more accesses than are compared.
struct Dependence {
  Expr earlier;
  Expr later;
};

/// Each question gives a dependence that stands in the way, or nothing if there is none.
class Dependences {
 public:
  /// What is known where the loop stands.
  struct Oracle {
    /// Whether `claim` follows from the facts there and `given`. Unknown means no.
    std::function<bool(Expr claim, Operands given)> proves;
    /// Whether two loads may read the same buffer, whatever their indices.
    std::function<bool(Expr a, Expr b)> may_alias;
  };

  Dependences(Context& context, Oracle oracle) : context_(context), oracle_(std::move(oracle)) {}

  /// Against running the trips of `loop` in any order, or at once.
  std::optional<Dependence> carried_by(const For& loop);

  /// Against running all trips of the first `cut` statements of the body before any trip of the others.
  std::optional<Dependence> against_fission(const For& loop, std::size_t cut);

  /// Against swapping `outer` with the loop that is its whole body.
  std::optional<Dependence> against_interchange(const For& outer);

 private:
  std::optional<Dependence> find(const For& loop, std::span<const Access> earlier, std::span<const Access> later,
                                 Operands order);
  Expr primed(Expr var);

  Context& context_;
  Oracle oracle_;
};

}  // namespace tc
