#include <tc/egraph/decide/z3_question.h>

#include <vector>

#include <tc/egraph/graph/term_writer.h>

namespace tc::egraph {

Verdict ask_z3(Solver& solver, Context& context, const EGraph& graph, const Loader& loader,
               const GraphFacts& graph_facts, Claim claim, unsigned work_limit) {
  TermWriter writer(context, graph, loader, TermWriter::Style::ForZ3);
  const auto spell = [&](Claim each) {
    return each.truth ? writer.of_class(each.id) : context.unary(Op::Not, writer.of_class(each.id));
  };
  std::vector<Expr> facts;
  for (const GraphFacts::Entry& fact : graph_facts.all()) facts.push_back(spell(fact.claim));
  return solver.implies(facts, spell(claim), work_limit);
}

}  // namespace tc::egraph
