#include <tc/egraph/queries/decision.h>

#include <algorithm>
#include <cmath>

#include <tc/egraph/engine.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/operations.h>

// A point on each side shows that a predicate is neither always true nor always false, and the engine's samples mostly
// have both. Z3 is asked only about a side that has none.
namespace tc::egraph {
namespace {

class Points {
 public:
  Points(const Reasoner& reasoner, Expr predicate) : facts_(reasoner.predicates()), predicate_(predicate) {
    std::vector<Expr> all = facts_;
    all.push_back(predicate);
    std::ranges::copy_if(parts_of(all), std::back_inserter(variables_), [](Expr e) { return e.op() == Op::Var; });
    std::ranges::sort(variables_, {}, &Expr::text);
  }

  void try_samples(Engine& engine) {
    std::array<Valuation, kLaneCount> points;
    for (const Expr var : variables_) {
      const bool has_lanes = !engine.graph().is_dead() && engine.loader().has_loaded(var);
      const Lanes lanes = has_lanes ? engine.ladder().samples().of(engine.loader().class_of(var)) : Lanes();
      for (std::size_t lane = 0; lane < kLaneCount; ++lane)
        points.at(lane)[std::string(var.text())] = Value::integer(var.type(), lanes[lane]);
    }
    for (const Valuation& point : points) try_point(point);
  }

  void try_counterexample(const Verification& result) {
    if (!result.counterexample) return;
    try_point({result.counterexample->assignments.begin(), result.counterexample->assignments.end()});
  }

  bool has(bool truth) const { return best_.at(truth ? 1 : 0).has_value(); }
  const auto& counterexample() const { return best_[0]; }

 private:
  using Point = std::vector<std::pair<Expr, Value>>;

  /// Small numbers are easier to read.
  static double size_of(const Point& point) {
    double size = 0;
    for (const auto& [var, value] : point)
      size += std::log2(1 + std::abs(convert(value, Type::Float64).value_or(Value()).as_double()));
    return size;
  }

  void try_point(Valuation values) {
    Point point;
    for (const Expr var : variables_) {
      if (!is_known(var.type())) return;
      Value& value = values.try_emplace(std::string(var.text()), Value{var.type(), 0}).first->second;
      // A sample may lie outside its type.
      const std::optional<Value> held =
          convert({is_float(value.type) ? Type::Float64 : Type::Int64, value.bits}, var.type());
      if (!held) return;
      value = *held;
      point.emplace_back(var, value);
    }
    const auto truth_of = [&](Expr e) {
      const std::optional<Value> value = evaluate(e, values, Meaning::Unbounded).value;
      return value ? std::optional(is_true(*value)) : std::nullopt;
    };
    const std::optional<bool> truth = truth_of(predicate_);
    if (!truth || !std::ranges::all_of(facts_, [&](Expr fact) { return truth_of(fact) == true; })) return;
    std::optional<Point>& best = best_.at(*truth ? 1 : 0);
    if (!best || size_of(point) < size_of(*best)) best = std::move(point);
  }

  std::vector<Expr> facts_;
  Expr predicate_;
  std::vector<Expr> variables_;
  /// Where the predicate is false, and where it is true.
  std::array<std::optional<Point>, 2> best_;
};

}  // namespace

Decision decide(const Reasoner& reasoner, Expr predicate, const std::function<bool(Expr)>& can_prove) {
  if (reasoner.proves(predicate)) return {Truth::Always, {}};
  Points points(reasoner, predicate);
  points.try_samples(reasoner.engine());
  const auto is_proved = [&](Expr claim) {
    const Verification result = reasoner.check(claim);
    points.try_counterexample(result);
    return result.verdict() == Verdict::Proved;
  };
  if (!points.has(false) && can_prove(predicate)) return {Truth::Always, {}};
  const bool is_always = !points.has(false) && is_proved(predicate);
  const Expr opposite = reasoner.context().unary(Op::Not, predicate);
  const bool is_never = !points.has(true) && (can_prove(opposite) || is_proved(opposite));
  // Both are proved where the facts contradict each other.
  if (is_always == is_never) return {Truth::Unknown, points.counterexample()};
  return {is_always ? Truth::Always : Truth::Never, points.counterexample()};
}

}  // namespace tc::egraph
