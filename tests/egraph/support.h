#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include <tc/egraph/decide/ladder.h>
#include <tc/egraph/optimizer.h>

namespace tc::egraph {

/// Compiles a rule file without proving it.
RuleSet rules_of(const std::string& text);

/// Reads an expression. `l` and `m` are int64, `u` and `v` uint8, `f` and `g` float32, `p` and `q` bool, and the other
/// variables and the buffer `A` int32.
Expr read(Context& context, const std::string& text);

/// `text` as the printer would write it.
std::string printed(const std::string& text);

/// What is given beside an expression.
struct Given {
  std::string rules;
  /// A predicate, or nothing.
  std::string facts;
  Options options;
};

struct Simplified {
  std::string text;
  Statistics statistics;
};

Simplified simplify(Optimizer& optimizer, const std::string& text, const std::string& facts = "", Options options = {});
Simplified simplify(const std::string& text, const Given& given = {});

/// Whether the result is spelled as `expected`, but for spaces and parentheses.
testing::AssertionResult becomes(const std::string& text, const std::string& expected, const Given& given = {});
testing::AssertionResult stays(const std::string& text, const Given& given = {});

/// The parts of the engine around one graph, for tests that look inside.
struct Workbench {
  explicit Workbench(const std::string& facts = "", Effort effort = Effort::Default);

  ClassId load(const std::string& text) { return graph.find(loader.load(read(context, text))); }
  bool is_same(const std::string& a, const std::string& b);

  Context context;
  Statistics statistics;
  LevelOf level_of = [](Expr) { return std::uint8_t{0}; };
  EGraph graph;
  Loader loader{graph};
  GraphFacts graph_facts{graph};
  Ladder ladder{graph, loader, graph_facts, statistics};
};

}  // namespace tc::egraph
