#pragma once

#include <string>
#include <vector>

#include <tc/egraph/engine.h>
#include <tc/egraph/graph/term_writer.h>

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

}  // namespace tc::egraph
