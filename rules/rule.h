#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tc/egraph/rule_set.h>
#include <tc/ir/context.h>
#include <tc/ir/error.h>

namespace tc {

/// A rule at one choice of types and operators.
struct RuleInstance {
  /// The choices, such as `x: float32, op: min`. Empty if the rule leaves none.
  std::string label;
  Expr left;
  Expr right;
  /// What follows `if`, after the domains of any `pow2` and `log2` in the rule. Null if there is neither.
  Expr condition;
  /// In the order of their declaration.
  std::vector<Expr> variables;
  /// The variables that match only constants.
  std::vector<Expr> constants;
  /// The `have` lines, in order.
  std::vector<Expr> lemmas;
  /// How many parts of `condition`, from its start, are those domains.
  std::size_t domain_count = 0;
  /// For each of `variables`, the type that the rule gives it: int32 where the variable itself is the graph's int64.
  /// May be empty.
  std::vector<Type> declared_types = {};
};

/// `example input => expected if facts`, or `example not input if facts`.
struct RuleExample {
  Location location;
  Expr input;
  /// Null if the example gives no result.
  Expr expected;
  /// Null if there are none.
  Expr facts;
  /// If false, the rule must not fire on the input.
  bool must_fire = true;
};

/// One rule of a rule file, checked and typed. docs/rules.md describes the language.
struct Rule {
  std::string name;
  std::string file;
  Location location;
  Strategy strategy = Strategy::Plain;
  bool fast_math = false;
  std::vector<RuleInstance> instances;
  std::vector<RuleExample> examples;
  /// Owns the expressions.
  std::shared_ptr<const Context> context;
  /// Written with `<=>`: each instance is also applied from right to left.
  bool two_way = false;
  /// Marked `trusted`: it is loaded even if its proof is undecided.
  bool trusted = false;
  /// See Rewrite::goes_first.
  bool goes_first = false;
  /// The text of `file`, for messages. May be null.
  std::shared_ptr<const Source> source;
};

/// Reads one rule file and those that it includes, which are found relative to `source.name`. It proves nothing. Throws
/// Error.
TC_EXPORT std::vector<Rule> parse_rules(const Source& source);

/// Reads several rule files, in which a name may be used only once. Throws Error.
TC_EXPORT std::vector<Rule> parse_rules(const std::vector<Source>& sources);

/// `rule` with its expressions in `context`, where they can be built on.
Rule copied_into(const std::shared_ptr<Context>& context, Rule rule);

/// `base` and then `added`. An added rule takes the place of a base rule of the same name.
std::vector<Rule> overlay_rules(std::vector<Rule> base, std::vector<Rule> added);

/// Compiles and indexes `rules` for the optimizer.
RuleSet compile_rules(const std::vector<Rule>& rules);

}  // namespace tc
