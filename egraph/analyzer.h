#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include <tc/egraph/options.h>
#include <tc/egraph/rule_set.h>

namespace tc {

/// The least and greatest value of an integer, both included. Where nothing more is known they are those of its
/// type. One that is past int64 is absent.
struct IntegerBounds {
  std::optional<std::int64_t> min;
  std::optional<std::int64_t> max;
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

 private:
  std::shared_ptr<State> state_;
};

}  // namespace tc
