#include <tc/egraph/decide/z3_question.h>

#include <vector>

#include <tc/egraph/graph/term_writer.h>

namespace tc::egraph {

Verdict ask_z3(Solver& solver, Context& context, const EGraph& graph, const Loader& loader, const Premises& premises,
               Claim claim, unsigned work_limit) {
  Speller speller(context, graph, loader, Speller::Style::ForZ3);
  const auto spell = [&](Claim each) {
    return each.truth ? speller.of_class(each.id) : context.unary(Op::Not, speller.of_class(each.id));
  };
  std::vector<Expr> facts;
  for (const Premises::Premise& premise : premises.all()) facts.push_back(spell(premise.claim));
  return solver.implies(facts, spell(claim), work_limit);
}

}  // namespace tc::egraph
