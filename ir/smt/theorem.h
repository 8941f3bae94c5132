#pragma once

#include <memory>
#include <utility>
#include <vector>

#include <tc/ir/expr.h>
#include <tc/ir/smt/verdict.h>

namespace tc::smt {

/// The fewest bits of a pattern variable in bit-vectors. It is more than either type has, as a term in the graph may
/// be.
inline constexpr unsigned kPatternVariableWidth = 72;

/// The text lies in Z3's own library.
const char* z3_version();

/// A claim in the total meaning.
struct Theorem {
  std::vector<Expr> facts;
  /// The claim is that the two have the same bits. If `right` is null, it is that `left` is true.
  Expr left;
  Expr right;
  /// The variables and loads that a counterexample gives values for.
  std::vector<Expr> variables;
  /// Those of them that are worth trying value by value, should the facts leave them few.
  std::vector<Expr> constants;
  bool over_reals = false;
  /// A pattern variable of int32 or int64 stands for any integer, and a typed one for those of its type.
  bool has_typed_variables = false;
  /// More facts: pairs that have the same bits. They call no defined function.
  std::vector<std::pair<Expr, Expr>> identities;
};

enum class Method : std::uint8_t {
  /// Like Lemmas, with float arithmetic as unknown functions.
  Skeleton,
  /// Like Skeleton, but of a power of two it knows how it divides and masks, and not its value.
  PowerLaws,
  /// Like Skeleton, with more laws about bit operators.
  BitLaws,
  /// Like Lemmas, with only short checks, for the optimizer's many small questions.
  Cautious,
  Lemmas,
  Nonlinear,
  Reals,
  /// Like Nonlinear and then Reals, with the laws of `exp` and `log`.
  ExpLaws,
  /// Decides the theorem at each value of a variable that has few. Only `decide` does this.
  Cases,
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
  /// Whether the proof covers only pattern variables of `kPatternVariableWidth` bits.
  bool is_at_finite_width = false;
  /// In Z3's units, with what Z3 leaves out.
  std::int64_t work = 0;
};

/// Z3 starts at the first theorem. A finding depends only on the theorems that this object was given so far, never on
/// time.
class TheoremProver {
 public:
  TheoremProver();
  ~TheoremProver();

  /// Tries the encodings and searches that suit `given`, with growing limits on their work, which it takes from
  /// `work_left`. It recurses through the expressions.
  Finding decide(const Theorem& given, std::int64_t& work_left);

  /// One of those tries.
  Finding attempt(const Theorem& given, Attempt attempt);

 private:
  Finding decide_by_cases(const Theorem& theorem, bool needs_any_width, std::int64_t& work_left);

  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tc::smt
