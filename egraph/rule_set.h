#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/error.h>

namespace tc {

/// When the runner applies a rewrite. It has no bearing on whether the rewrite is true.
enum class Strategy : std::uint8_t {
  /// The result joins the matched form, and both go on to be matched.
  Plain,
  /// The result replaces the matched form for all later matching. Extraction may still choose either.
  Final,
  /// Like Plain, but only from the second round on, and never at the `fast` effort.
  Explore,
  /// Applied once, after saturation, to replaced forms too. The result is for extraction alone.
  Late,
  /// Applied only near the end of level 2, when no other kind is. Its result may be a form that the others undo.
  Lowering,
};

/// One rule at one choice of types and operators: `left` equals `right` wherever `condition` holds.
/// Every Var in it is a pattern variable. One rewrite at int64 serves int32 too, as the graph has one sort for both.
struct Rewrite {
  std::string name;
  std::string file;
  Location location;
  Expr left;
  Expr right;
  /// Null if there is none.
  Expr condition;
  /// The variables that match only constants.
  std::vector<Expr> constants;
  Strategy strategy = Strategy::Plain;
  bool fast_math = false;
  /// It is tried before the Final rules, and sees the forms that they replaced. This lets a user's rule match what
  /// the user wrote, whatever the built-in rules make of it.
  bool goes_first = false;
};

/// Rewrites, compiled and indexed for matching. Copies are cheap, and any number of threads may share one.
class TC_EXPORT RuleSet {
 public:
  RuleSet();

  /// `owners` keeps the rewrites' expressions alive. Throws Error, with the rewrite's location, for a left side that
  /// cannot be matched.
  RuleSet(std::vector<Rewrite> rewrites, std::vector<std::shared_ptr<const Context>> owners);

  const std::vector<Rewrite>& rewrites() const;

  struct Index;
  const Index& index() const { return *index_; }

 private:
  std::shared_ptr<const Index> index_;
};

/// Throws the Error that RuleSet would for `rewrite`, if any.
void check_matchable(const Rewrite& rewrite);

}  // namespace tc
