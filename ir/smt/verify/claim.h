#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <tc/ir/expr.h>

// A question for the prover. Its expressions are terms: pure, over names that each have one meaning, with every load
// naming the version of memory that it reads.
namespace tc::smt {

struct Fact {
  enum class Kind : std::uint8_t {
    /// `term` is true in the total meaning.
    Given,
    /// `term` is defined and true.
    Holds,
    /// Like Given, for what follows from an access being in bounds.
    Bounds,
    /// `term` is defined.
    Evaluated,
    /// `term`, a variable or a load, has the bits of `value`.
    Names,
  };

  Kind kind;
  Expr term;
  Expr value;
};

struct DeclaredBuffer {
  std::vector<Expr> shape;
  /// Its cells may be unwritten, so being in bounds does not make one readable.
  bool is_local = false;
};

using Buffers = std::map<std::string, DeclaredBuffer, std::less<>>;

/// Wherever the facts hold and `before` is defined, `after` is defined and has the same bits.
struct Claim {
  std::vector<Fact> facts;
  /// Null if `after` need only be defined. Else both have one type, or both are int32 or int64.
  Expr before;
  Expr after;
  /// Facts that may matter were left out, so values that meet the others show nothing.
  bool lacks_facts = false;
  /// Only terms that are known to be defined were left out. They seldom matter, but may rule out a counterexample.
  bool lacks_evaluations = false;
  /// `after` may overflow, as a statement about numbers may.
  bool ignores_overflow = false;
};

/// Every expression of `claim`, the extents of the buffers that it reads included.
std::vector<Expr> terms_of(const Claim& claim, const Buffers& buffers);

}  // namespace tc::smt
