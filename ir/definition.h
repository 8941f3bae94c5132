#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tc/ir/context.h>

namespace tc {

/// The most operands that an operation has.
inline constexpr std::size_t kMostParameters = 3;

/// The greatest cost that a function or an entry of a cost table may be given.
inline constexpr int kGreatestCost = 10'000;

/// A function that a rule file defines, at one choice of types. A call means the body with its arguments put in.
/// A call holds its address, aligned to leave the low byte to `Function::Defined`, and the call's Context shares in it.
struct alignas(256) Definition : std::enable_shared_from_this<Definition> {
  struct Body {
    std::vector<Expr> parameters;
    Expr value;
  };

  std::string name;
  /// If unset, a call costs what the body does.
  std::optional<int> cost;
  /// The choices of int32 and int64 that a program may call, narrowest first. They agree in the total meaning.
  std::vector<Body> bodies;
  /// What a rule means by a call: the body with int64 for int32, unless it `sees_width`.
  Body total;
  /// The body tells int32 from int64, as `clz` does. Each width is then a Definition of its own.
  bool sees_width = false;
  /// The number of operations and leaves in the body, with all calls expanded.
  std::size_t size = 0;
  /// Owns the bodies.
  Context context;

  /// The first of `bodies` that takes `arguments`, which may widen from int32 to int64. Null if there is none.
  const Body* body_taking(Operands arguments) const;

  /// What a call holds as its bits.
  std::uint64_t code() const;
  static const Definition& of(std::uint64_t code);
  static const Definition& of(Expr call) { return of(call.value().bits); }
};

inline bool is_defined_call(Expr e) { return e.op() == Op::Call && e.function() == Function::Defined; }

/// The body of a defined function, with the arguments of `call` in it. The arguments may belong to another context.
Expr expand_call(Context& context, Expr call);

/// `expr` without calls of defined functions. It recurses to the depth of `expr`.
Expr expand_calls(Context& context, Expr expr);

}  // namespace tc
