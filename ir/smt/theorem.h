#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <tc/ir/smt/solver.h>

namespace tc::smt {

/// A claim in the total meaning.
struct Theorem {
  std::vector<Expr> premises;
  /// The claim is that the two have the same bits. If `right` is null, it is that `left` is true.
  Expr left;
  Expr right;
  /// The variables and loads that a counterexample gives values for.
  std::vector<Expr> variables;
  /// Those of them that are worth trying value by value, should the premises leave them few.
  std::vector<Expr> constants;
  bool over_reals = false;
  /// A pattern variable of int32 or int64 stands for any integer, and a typed one for those of its type.
  bool has_typed_variables = false;
  /// More premises: pairs that have the same bits.
  std::vector<std::pair<Expr, Expr>> identities;
};

enum class Method : std::uint8_t {
  /// Like Lemmas, with float arithmetic as unknown functions.
  Skeleton,
  Lemmas,
  Nonlinear,
  Reals,
  Bits,
  BitsByCases,
};

struct Attempt {
  Method method;
  unsigned work_limit;
};

struct Finding {
  /// Refuted says only that Z3 has a model, which may rest on what it does not know about an operation.
  Verdict verdict = Verdict::Undecided;
  /// The model's values of the variables. Empty if one of them does not fit its type.
  std::vector<Value> values;
  /// Whether the model rests on no operation that Z3 was told only a part of.
  bool is_exact = false;
};

/// A finding depends only on the theorems that this object was given so far, never on time.
class TheoremProver {
 public:
  TheoremProver();
  ~TheoremProver();

  /// Tries the encodings and searches that suit `theorem`, with growing limits on their work. It recurses through the
  /// expressions.
  Finding decide(const Theorem& theorem);

  /// One of those tries.
  Finding attempt(const Theorem& theorem, Attempt attempt);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tc::smt
