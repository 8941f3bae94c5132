// Forms are enumerated on a few points, tested on many, and then given to Z3. A point that refutes a form joins the
// few, and the enumeration starts again: it may have dropped the right form for a cheaper one that only looked like it.
#include <tc/rules/synthesis/cheaper_form.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_set>

namespace tc::synthesis {
namespace {

constexpr int kTestPoints = 96;
constexpr std::size_t kFirstSearchPoints = 24;
constexpr std::size_t kMostNewPoints = 8;
/// Z3 is asked this often in one search without an answer that helps.
constexpr int kMostFailures = 4;

class FormSearch {
 public:
  FormSearch(Context& context, Expr term, Expr facts, TermCosts& costs, Judge& judge,
             const std::function<bool(Expr)>& is_usable)
      : context_(context), claim_(claim_of(term, {}, facts)), costs_(costs), judge_(judge), is_usable_(is_usable) {
    tests_ = judge.draw_examples(claim_, kTestPoints);
    choose_first_points();
  }

  Expr run(Depth deepest) {
    Expr best;
    for (const Depth depth : {Depth::Shallow, Depth::Deep}) {
      if ((depth > deepest && !best) || points_.empty()) break;
      if (const Expr form = run_at(depth, costs_(best ? best : claim_.left))) best = form;
    }
    return best;
  }

 private:
  bool is_usable_value(Cell value) const {
    if (value == kNoValue) return false;
    const Type type = claim_.left.type();
    return !judge_.fast_math() || !is_float(type) || std::isfinite(Value::integer(type, value).as_double());
  }

  /// As many different values of the term as there are, so that a predicate is as often true as false.
  void choose_first_points() {
    const Column values = Table(tests_, judge_.work()).compute(claim_.left);
    std::vector<Valuation> usable;
    std::multimap<std::size_t, std::size_t> by_repetition;
    std::map<Cell, std::size_t> counts;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!is_usable_value(values[i]) || is_extreme(tests_[i])) continue;
      by_repetition.emplace(counts[values[i]]++, usable.size());
      usable.push_back(std::move(tests_[i]));
    }
    tests_ = std::move(usable);
    for (auto it = by_repetition.begin(); it != by_repetition.end() && points_.size() < kFirstSearchPoints; ++it)
      points_.push_back(tests_[it->second]);
  }

  /// Where an equal form may have no value in the table, or over the reals be rounded far off.
  bool is_extreme(const Valuation& point) const {
    return std::ranges::any_of(point, [&](const auto& entry) {
      const Value value = entry.second;
      if (is_index(value.type)) return value.as_int() != static_cast<std::int32_t>(value.as_int());
      const double size = is_float(value.type) && judge_.fast_math() ? std::abs(value.as_double()) : 0;
      return size != 0 && !(size > 1e-2 && size < 1e2);
    });
  }

  Expr run_at(Depth depth, std::int64_t cost_limit) {
    while (cost_limit > 0 && !judge_.work().is_spent() && failures_ < kMostFailures) {
      Table table(points_, judge_.work());
      const std::vector<Expr> forms =
          find_lookalikes(context_, {claim_.left, claim_.condition, cost_limit, depth, judge_.fast_math()}, table,
                          costs_, judge_.work());
      std::vector<Valuation> learnt;
      if (const Expr form = first_confirmed(forms, learnt)) return form;
      learnt.resize(std::min({learnt.size(), kMostNewPoints, kMostTablePoints - points_.size()}));
      if (learnt.empty()) break;
      points_.insert(points_.end(), learnt.begin(), learnt.end());
    }
    return {};
  }

  /// Adds to `learnt` a point for each form that no earlier point of `learnt` refutes.
  Expr first_confirmed(const std::vector<Expr>& forms, std::vector<Valuation>& learnt) {
    std::optional<Table> table(std::in_place, tests_, judge_.work());
    std::vector<std::size_t> refuting;
    for (const Expr form : forms) {
      if (judge_.work().is_spent() || failures_ >= kMostFailures) break;
      if (given_up_.contains(form)) continue;
      const Column& wanted = (*table)[claim_.left];
      const Column& values = (*table)[form];
      const auto differs = [&](std::size_t i) {
        return !is_same(values[i], wanted[i], form.type(), judge_.fast_math());
      };
      if (std::ranges::any_of(refuting, differs)) continue;
      std::size_t at = 0;
      while (at < tests_.size() && !differs(at)) ++at;
      if (at == tests_.size()) {
        const Judge::Ruling ruling = decide(form);
        if (ruling.verdict == Verdict::Proved && is_usable_(form)) return form;
        given_up_.insert(form);
        if (ruling.verdict == Verdict::Undecided) ++failures_;
        if (!ruling.point || !is_usable_value(Table({&*ruling.point, 1}, judge_.work())[claim_.left][0])) continue;
        tests_.push_back(*ruling.point);
        table.emplace(tests_, judge_.work());
      }
      refuting.push_back(at);
      learnt.push_back(tests_[at]);
    }
    return {};
  }

  Judge::Ruling decide(Expr form) {
    RuleInstance claim = claim_;
    claim.right = form;
    return judge_.decide(claim);
  }

  Context& context_;
  RuleInstance claim_;
  TermCosts& costs_;
  Judge& judge_;
  const std::function<bool(Expr)>& is_usable_;
  std::vector<Valuation> tests_;
  /// Those of `tests_` that the enumeration runs on.
  std::vector<Valuation> points_;
  std::unordered_set<Expr> given_up_;
  int failures_ = 0;
};

}  // namespace

Expr find_cheaper_form(Context& context, Expr term, Expr facts, Depth depth, TermCosts& costs, Judge& judge,
                       const std::function<bool(Expr)>& is_usable) {
  return FormSearch(context, term, facts, costs, judge, is_usable).run(depth);
}

}  // namespace tc::synthesis
