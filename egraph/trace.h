#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <tc/egraph/rewrite_step.h>
#include <tc/ir/error.h>

namespace tc {

/// What the optimizer did, for people to read. Set what is wanted and point Options::trace at it; each optimization
/// then adds to it, on one thread. Tracing never changes a result. Terms are in the IR's printed form.
struct Trace {
  struct Wanted {
    bool explanations = false;
    /// `rules` and `nodes_after_round`.
    bool work = false;
    bool graphs = false;
    /// The rule to fill `attempts` for.
    std::string attempts_of;
    /// The passes after which to print the program.
    std::set<std::string> dumps_after;
  };

  using Step = RewriteStep;

  /// One change to an expression. Its steps rewrite subterms, in order, and none can be left out. Between them, sums
  /// are kept in normal form and constants are folded, so a change that needs no more has no steps.
  struct Explanation {
    /// Of the statement.
    Location location;
    std::string input;
    std::string output;
    std::vector<Step> steps;
    /// All the facts that the change needs.
    std::vector<std::string> facts;
  };

  /// One match of a rule's left side.
  struct Attempt {
    enum class Outcome : std::uint8_t {
      /// `condition` is false at `counterexample`, or at every point if that is empty.
      ConditionFalse,
      /// `condition` was neither proved nor refuted.
      ConditionOpen,
      /// The output needs it.
      Used,
      /// The output has its result, but other rules find that too.
      Redundant,
      /// `result` is no cheaper than `winner`, or the expression around it is cheaper in another form.
      LostOnCost,
      /// `result` is cheaper, but may overflow or be undefined where the input is not.
      Unsafe,
      /// The rule would apply, but had no turn: a `final` rule replaced the term first, the term was found to be
      /// constant, or the budget ran out.
      NotTried,
    };

    Location location;
    std::string matched;
    /// `x = j`, for each variable of the rule.
    std::vector<std::string> bindings;
    Outcome outcome = Outcome::Used;
    std::string condition;
    /// `j = 3`, for each variable and load of the condition.
    std::vector<std::string> counterexample;
    std::string result;
    std::int64_t result_cost = 0;
    std::string winner;
    std::int64_t winner_cost = 0;
  };

  struct RuleWork {
    /// Of the left side.
    std::int64_t matches = 0;
    /// Matches whose condition held.
    std::int64_t firings = 0;
    /// Firings that told the graph something new.
    std::int64_t applications = 0;
    double seconds = 0;
  };

  /// The part of a saturated e-graph under its root. Classes are numbered from 0, the root first.
  struct Graph {
    struct Node {
      /// An operator, name or literal. A sum shows its operands as `#0`, `#1`, ...: `4*#0 + #1 - 1`.
      std::string label;
      std::vector<std::uint32_t> operand_classes;
      std::uint32_t eclass = 0;
      std::int64_t cost = 0;
      /// The output is made of it.
      bool is_chosen = false;
    };

    Location location;
    std::string input;
    std::vector<Node> nodes;
  };

  /// One run of a pass on one function.
  struct PassRun {
    std::string pass;
    bool has_changed = false;
    /// `before` and `after` are there to show the change.
    bool is_explained = false;
    std::string before;
    /// Also there if a dump is wanted.
    std::string after;
    /// How many explanations there were when it ended.
    std::size_t explanations_so_far = 0;
  };

  /// What scheduling did with a loop, or why it did not.
  struct Remark {
    Location location;
    std::string text;

    bool operator==(const Remark& other) const { return location.line == other.location.line && text == other.text; }
  };

  Wanted wanted;

  std::vector<Explanation> explanations;
  std::vector<Attempt> attempts;
  std::vector<PassRun> passes;
  std::vector<Remark> remarks;
  /// By name, for the rules that were tried.
  std::map<std::string, RuleWork> rules;
  /// Summed over the graphs that had that round. Entry 0 is the size as loaded.
  std::vector<std::int64_t> nodes_after_round;
  /// One for each expression that is more than a name or a literal.
  std::vector<Graph> graphs;
};

}  // namespace tc
