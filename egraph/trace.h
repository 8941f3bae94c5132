#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <tc/egraph/rewrite_step.h>
#include <tc/ir/error.h>
#include <tc/ir/type.h>

namespace tc {

/// What the optimizer did, for people to read. Set what is wanted and point Options::trace at it; each optimization
/// then adds to it, on one thread. Tracing never changes a result. Terms are in the IR's printed form.
struct Trace {
  struct Wanted {
    bool explanations = false;
    /// `rules` and `nodes_after_round`.
    bool work = false;
    bool graphs = false;
    /// The rule to fill `attempts` and `nearest_miss` for.
    std::string attempts_of;
    /// The passes after which to print the program.
    std::set<std::string> dumps_after;
    /// Unless 0, explanations, attempts and graphs are only of the statements that start on this line, and of those
    /// that a pass moves their expressions into.
    int line = 0;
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
      /// The rule would apply, but had no turn because of `obstacle`.
      NotTried,
    };

    enum class Obstacle : std::uint8_t {
      /// A `final` rule replaced the term or a part of it first, or the term arose after the rule's last turn.
      Replaced,
      /// The term, or the expression around it, was found to be constant.
      Constant,
      Budget,
      /// The rule is a lowering one, and the term did not last until the `lower` pass.
      NotLowered,
    };

    Location location;
    std::string matched;
    /// `x = j`, for each variable of the rule.
    std::vector<std::string> bindings;
    Outcome outcome = Outcome::Used;
    Obstacle obstacle = Obstacle::Replaced;
    std::string condition;
    /// `j = 3`, for each variable and load of the condition.
    std::vector<std::string> counterexample;
    std::string result;
    std::int64_t result_cost = 0;
    std::string winner;
    std::int64_t winner_cost = 0;
  };

  /// A term that is like a rule's left side, and the first difference between them.
  struct Miss {
    enum class Kind : std::uint8_t {
      /// There is none as the term is written, but the rules see it as `part`.
      NormalForm,
      /// The rule has the operator `wanted` in place of `part`.
      Operator,
      /// The rule has the literal `wanted` in place of `part`.
      Literal,
      /// `part` has `found_type`, and the rule takes the types `wanted`.
      Type,
      /// `variable` is `const`, and `part` is not.
      NotConstant,
      /// `variable` is both `wanted` and `part`.
      RepeatedVariable,
    };

    Location location;
    std::string term;
    /// The less, the nearer. It has no unit.
    int distance = 0;
    Kind kind = Kind::NormalForm;
    std::string part;
    std::string wanted;
    /// The rule's variable that stands where `part` does, if any.
    std::string variable;

    // For another type.
    Type found_type = Type::Unknown;
    Type wanted_type = Type::Unknown;
    /// The variable or buffer that gives `part` its type, if any.
    std::string name;
    /// Each literal that has the wrong type, and the same in the right one.
    std::vector<std::pair<std::string, std::string>> respellings;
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

      bool operator==(const Node&) const = default;
    };

    Location location;
    std::string input;
    std::vector<Node> nodes;
  };

  /// One run of a pass on one function.
  struct PassRun {
    std::string pass;
    bool has_changed = false;
    /// `before` and `after` are there to show the change: the function, or the statements of `wanted.line`.
    bool is_explained = false;
    std::string before;
    std::string after;
    /// The function afterwards, if that is wanted.
    std::string dump;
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
  /// Of use only if there are no attempts.
  std::optional<Miss> nearest_miss;
  std::vector<PassRun> passes;
  std::vector<Remark> remarks;
  /// By name, for the rules that were tried.
  std::map<std::string, RuleWork> rules;
  /// Summed over the graphs that had that round. Entry 0 is the size as loaded.
  std::vector<std::int64_t> nodes_after_round;
  /// One for each expression that is more than a name or a literal. No statement has the same one twice.
  std::vector<Graph> graphs;
};

}  // namespace tc
