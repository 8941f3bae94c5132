#pragma once

#include <span>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include <tc/egraph/engine.h>
#include <tc/egraph/graph/term_writer.h>
#include <tc/egraph/trace.h>

namespace tc::egraph {

/// One trip through the engine, to be made again as often as it takes to understand it. The engine is not the one that
/// does the real work, which therefore cannot be disturbed.
struct Replay {
  Engine& engine;
  Context& context;
  Expr input;
  Expr output;
  std::vector<Fact> facts;
  Width width;
  int z3_calls;

  Expr run(Observer* observer) const {
    engine.ladder().set_z3_calls_left(z3_calls);
    return engine.rewrite(input, facts, width, observer);
  }

  TermWriter writer() const { return {context, engine.graph(), engine.loader(), TermWriter::Style::ForPeople}; }
};

/// A part of a rule, with what its variables matched put in.
Expr spell_template(const Replay& replay, TermWriter& writer, Instance& instance, TemplateId id);

/// The printed form, or a placeholder if sharing would make that unreasonably long.
std::string describe(Expr e);

/// Finds the facts and the steps that the output needs, by replaying without each in turn.
///
/// Normal forms hide which unions a result rests on: flattening a sum uses many without naming one. Replaying needs no
/// such record, and the steps that it leaves are known to be enough, because they were run.
Trace::Explanation explain(Replay replay);

/// Tries `programs` on every node of the graph that a replay has just left behind, and says what came of each match.
/// They are one rule's, compiled with Guards::Last. `is_used` says whether the explanation has that rule.
std::vector<Trace::Attempt> find_attempts(const Replay& replay, std::span<const MatchProgram> programs, bool is_used);

// Views of the graph that a replay has just left behind.

/// The classes under the root, by any node, the root first.
std::vector<ClassId> classes_under_root(const Replay& replay);

/// The part of the output that stands for each class that it uses.
boost::unordered_flat_map<ClassId, Expr> written_classes(const Replay& replay);

Trace::Graph snapshot(const Replay& replay);

}  // namespace tc::egraph
