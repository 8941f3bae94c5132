#pragma once

#include <optional>
#include <span>
#include <vector>

#include <tc/egraph/decide/ladder.h>

namespace tc::egraph {

/// A place in an expression, as the bool class that holds wherever it runs. kTrue is the top.
using Place = ClassId;

/// Says whether an operation is defined at a place, wherever the input is. It knows the facts, and which operations the
/// input is certain to evaluate there.
class Safety {
 public:
  Safety(EGraph& graph, Loader& loader, Ladder& ladder) : graph_(graph), loader_(loader), ladder_(ladder) {}

  /// `evaluated` are loaded expressions that have run by the time `root` does.
  void start(Expr root, std::span<const Expr> evaluated, const Options& options);

  /// For an input that may wrap. Only then may the result, since a host such as TVM takes unsigned values not to. And
  /// wrapping is defined, so it may not turn into an overflow even where that is ignored.
  void let_wrap() {
    may_wrap_ = true;
    overflow_ = Overflow::Safe;
  }
  bool may_wrap() const { return may_wrap_; }
  bool checks_overflow() const { return overflow_ == Overflow::Safe; }

  /// Whether `made`, whose operands are defined and have the values `operands`, is defined. Its value is `value`.
  bool allows(Expr made, ClassId value, std::span<const ClassId> operands, Place place);

  /// Whether every operation of `e`, which is loaded, is defined where it runs.
  bool allows_all(Expr e, Place place);

  /// Whether the result may hold `made`, an operation on a wrapping type that is defined for all operands.
  bool allows_wrapping(Expr made) const;

  /// Whether an integer fits a type, whatever the overflow mode.
  bool fits(ClassId value, Type type, Place place);

  /// Whether an integer is the number of some value of the wrapping `type`.
  bool is_number_of(ClassId value, Type type) const;

  /// Grows with each answer that relied on its place.
  std::uint32_t uses_of_places() const { return uses_of_places_; }

 private:
  struct Evaluation {
    Expr expr;
    Place place;
    std::uint32_t next;
  };

  /// The arguments of a call of a defined function.
  struct Frame {
    std::span<const Expr> parameters;
    std::span<const ClassId> arguments;
  };

  void index();
  void record(Expr e, Place place, bool enters_guards);
  bool holds(ClassId condition, Place place);
  Form number(ClassId value);
  bool can_divide(Expr made, std::span<const ClassId> operands, Place place);
  bool is_portable(Expr made, std::span<const ClassId> operands, Place place);
  bool can_shift(Expr made, ClassId count, Place place);
  bool can_call(Expr made, std::span<const ClassId> arguments, Place place);
  ClassId value_if_defined(Expr e, const Frame& frame, Place place);
  bool repeats_input(Expr made, ClassId value, std::span<const ClassId> operands, Place place);

  template <class Accept>
  bool is_evaluated(ClassId value, Place place, Accept accept);

  EGraph& graph_;
  Loader& loader_;
  Ladder& ladder_;
  Expr root_;
  std::span<const Expr> evaluated_;
  Overflow overflow_ = Overflow::Safe;
  bool must_be_portable_ = false;
  bool may_wrap_ = false;
  bool is_indexed_ = false;
  std::vector<Evaluation> evaluations_;
  /// By class.
  IdMap<std::uint32_t> last_evaluation_;
  /// By expression: where it was last recorded.
  IdMap<Place> recorded_at_;
  /// By expression: it is recorded at the top.
  IdMap<bool> is_certain_;
  std::vector<Fit> fits_;
  std::size_t most_evaluations_ = 0;
  int operations_checked_ = 0;
  std::vector<std::pair<Fit, bool>> answers_;
  std::uint32_t uses_of_places_ = 0;
};

}  // namespace tc::egraph
