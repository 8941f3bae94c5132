#pragma once

#include <memory>
#include <vector>

#include <tc/ir/smt/solver.h>

namespace tc::smt {

/// A claim about pattern variables, in the total meaning. Those of int32 and int64 stand for any integer.
struct Theorem {
  std::vector<Expr> premises;
  /// The claim is that the two have the same bits. If `right` is null, it is that `left` is true.
  Expr left;
  Expr right;
  /// The variables that a counterexample gives values for.
  std::vector<Expr> variables;
  /// Those of them that are worth trying value by value, should the premises leave them few.
  std::vector<Expr> constants;
  bool over_reals = false;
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

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tc::smt
