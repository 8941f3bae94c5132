#include <tc/ir/smt/solver.h>

#include <algorithm>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/smt/encoder.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/unbounded_var.h>

namespace tc {

Verdict Solver::implies(Operands facts, Expr claim, unsigned work_limit) {
  if (!smt::is_encodable(claim)) return Verdict::Undecided;
  smt::Theorem theorem{.left = claim, .has_typed_variables = true};
  std::ranges::copy_if(facts, std::back_inserter(theorem.facts), smt::is_encodable);
  std::vector<Expr> all = theorem.facts;
  all.push_back(claim);
  if (std::ranges::any_of(parts_of(all), is_unbounded_var)) theorem.has_typed_variables = false;
  std::size_t depth = claim.depth();
  for (const Expr fact : facts) depth = std::max<std::size_t>(depth, fact.depth());

  smt::Finding finding;
  // One level of an expression becomes several of a formula.
  with_stack_for(depth * 4, [&] { finding = prover_.attempt(theorem, {smt::Method::Cautious, work_limit}); });
  const bool is_real_model = finding.is_exact && theorem.facts.size() == facts.size();
  return finding.verdict == Verdict::Refuted && !is_real_model ? Verdict::Undecided : finding.verdict;
}

}  // namespace tc
