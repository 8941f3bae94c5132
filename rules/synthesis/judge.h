#pragma once

#include <optional>
#include <random>
#include <vector>

#include <tc/ir/smt/theorem.h>
#include <tc/rules/proof/counterexample.h>
#include <tc/rules/synthesis/work.h>

namespace tc::synthesis {

/// That `left` equals `right` where `condition` holds, over the variables that those mention. The last two may be null.
RuleInstance claim_of(Expr left, Expr right, Expr condition);

/// Draws points for the claims of a search, and has Z3 decide them.
class Judge {
 public:
  Judge(Work& work, bool fast_math) : work_(work), fast_math_(fast_math) {}

  Work& work() const { return work_; }
  bool fast_math() const { return fast_math_; }

  /// Up to `count` points that meet the condition. Where those are rare, it finds more by moving `known` ones.
  std::vector<Valuation> draw(const RuleInstance& claim, int count, std::span<const Valuation> known = {});

  /// The same, with a start from Z3 if chance finds none.
  std::vector<Valuation> draw_examples(const RuleInstance& claim, int count);

  rules::Comparison compare(const RuleInstance& claim, const Valuation& point) const;

  struct Ruling {
    /// Refuted only with a point, at which the evaluator finds the sides different.
    Verdict verdict = Verdict::Undecided;
    std::optional<Valuation> point;
  };
  Ruling decide(const RuleInstance& claim);

  std::size_t below(std::size_t end) { return bits_() % end; }

 private:
  Work& work_;
  bool fast_math_;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every run gives the same answer.
  std::mt19937_64 bits_{1};
  smt::TheoremProver z3_;
};

}  // namespace tc::synthesis
