#pragma once

#include <tc/egraph/decide/graph_facts.h>
#include <tc/egraph/graph/loader.h>
#include <tc/ir/context.h>
#include <tc/ir/smt/solver.h>

namespace tc::egraph {

/// Asks Z3 whether the facts imply `claim`. The expressions that say so are made in `context`.
Verdict ask_z3(Solver& solver, Context& context, const EGraph& graph, const Loader& loader,
               const GraphFacts& graph_facts, Claim claim, unsigned work_limit);

}  // namespace tc::egraph
