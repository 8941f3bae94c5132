#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tc/egraph/options.h>
#include <tc/egraph/rewrite_step.h>
#include <tc/egraph/rule_set.h>
#include <tc/ir/stmt.h>
#include <tc/ir/substitute.h>

namespace tc {

/// The least and greatest value of an integer, both included. Where nothing more is known they are those of its
/// type. One that is past int64 is absent.
struct IntegerBounds {
  std::optional<std::int64_t> min;
  std::optional<std::int64_t> max;
};

/// The same as expressions. One that is not known is null.
struct SymbolicBounds {
  Expr min;
  Expr max;
};

/// A box of cells in a buffer: the bounds of the index on each axis.
using Region = std::vector<SymbolicBounds>;

/// By the buffer's name, a box that holds every cell that a statement may read, or write.
struct BufferRegions {
  std::map<std::string, Region> reads;
  std::map<std::string, Region> writes;
  /// False if the statement has an unknown call, an opaque leaf or a form without meaning, which may access more.
  bool is_complete = true;
};

/// A value is `modulus * k + remainder` for some integer k, and `0 <= remainder < modulus`. A modulus of 1 says
/// nothing, and one of 0 that the value is `remainder`.
struct Alignment {
  std::int64_t modulus = 1;
  std::int64_t remainder = 0;
};

/// Masks of the bits that are always 0 and always 1, within the width of the type.
struct KnownBits {
  std::uint64_t zeros = 0;
  std::uint64_t ones = 0;
};

enum class Truth : std::uint8_t { Unknown, Always, Never };

struct Decision {
  Truth truth = Truth::Unknown;
  /// Values of variables at which the facts about them hold and the predicate is false, if any were found.
  std::optional<std::vector<std::pair<Expr, Value>>> counterexample;
};

/// A simplification. Between its steps sums are kept in normal form and constants are folded, so it may have none.
struct Explanation {
  Expr result;
  std::vector<RewriteStep> steps;
  /// All the facts that it needs.
  std::vector<std::string> facts;
};

/// Answers questions about expressions, under the facts that a compiler pass tells it as it walks its own IR. Each
/// answer holds wherever the expression is defined. One thread may use it at a time. All members throw Error for an
/// expression that has no meaning, or belongs to another context.
class TC_EXPORT Analyzer {
  struct State;

 public:
  /// Holds a fact until it is destroyed. Assumptions may end in any order.
  class TC_EXPORT Assumption {
   public:
    Assumption(Assumption&&) noexcept = default;
    Assumption& operator=(Assumption&& other) noexcept;
    ~Assumption();

   private:
    friend class Analyzer;
    Assumption(std::weak_ptr<State> state, std::uint64_t number) : state_(std::move(state)), number_(number) {}
    std::weak_ptr<State> state_;
    std::uint64_t number_;
  };

  /// `context` must outlive the analyzer. Of `options`, `level` and what concerns statements have no effect.
  Analyzer(Context& context, RuleSet rules, Options options = {});
  Analyzer(Analyzer&&) noexcept;
  Analyzer& operator=(Analyzer&&) noexcept;
  ~Analyzer();

  /// From now on `var` is a let that has computed `value`. What was known about an earlier `var` is forgotten.
  /// Of a load or an opaque leaf in `value`, only the range that it has now is kept.
  void bind(Expr var, Expr value);

  /// The same for a loop: `begin <= var < end`. Only questions that lead to `var` learn that the loop runs.
  void bind(Expr var, Expr begin, Expr end);

  /// End an assumption about a load or an opaque leaf before its value may change.
  [[nodiscard]] Assumption assume(Expr predicate);

  /// The cheapest known form of `expr`, in the same type.
  Expr simplify(Expr expr);

  /// False means unknown, and not that the opposite holds. Under facts that contradict each other, all is unknown.
  bool can_prove(Expr predicate);

  /// For an integer or a bool. Otherwise both are absent.
  IntegerBounds bounds(Expr expr);

  /// Bounds of an integer that mention none of `variables`, and hold for all their values that the facts allow. Other
  /// variables stand for themselves. With `0 <= i < n`, `i * 4` over `i` has the bounds `0` and `n * 4 - 4`.
  /// Bounds, strides and inverses are exact over the mathematical integers, and may overflow where `expr` does not.
  SymbolicBounds bounds_over(Expr expr, Operands variables);

  /// `bounds_over` for each index of `access`, which is a load.
  Region region(Expr access, Operands variables);

  /// What `nest` accesses over all trips of its loops, but for the buffers that it allocates.
  BufferRegions regions(const Stmt& nest);

  // For an integer or a bool. Of anything else nothing is known.
  Alignment alignment(Expr expr);
  KnownBits known_bits(Expr expr);

  /// What an integer gains when `var` grows by 1 within its range, free of `var`. Null if no one such value is known.
  Expr stride(Expr expr, Expr var);

  /// Whether different values of `variables` are proved to give different `indices`, with other variables fixed.
  bool is_one_to_one(Operands indices, Operands variables);

  /// Each of `variables` in terms of `outputs`, which are new variables, one for each index. It is proved to give
  /// the variables back wherever the outputs equal the indices. `i * 4 + j` gives `floordiv(f, 4)` and `floormod(f,
  /// 4)`.
  std::optional<std::vector<Expr>> inverse(Operands indices, Operands variables, Operands outputs);

  /// Tries `can_prove` and then Z3, on a predicate and on its opposite. One that reads memory has no counterexample.
  Decision decide(Expr predicate);

  /// `simplify`, with the rules that it took.
  Explanation explain(Expr expr);

 private:
  std::shared_ptr<State> state_;
};

}  // namespace tc
