#pragma once

#include <optional>
#include <span>
#include <vector>

#include <tc/egraph/optimizer.h>
#include <tc/rules/rule.h>
#include <tc/rules/synthesis/work.h>

namespace tc::synthesis {

/// An optimizer with some rules on trial, whose work is counted.
class Rulebook {
 public:
  /// The rules of `added` take their turn as those of a user's file do.
  Rulebook(Context& context, RuleSet base, std::vector<Rule> added, Work& work);

  /// One rule by itself.
  Rulebook(Context& context, const Rule& rule, Work& work) : Rulebook(context, {}, {rule}, work) {}

  struct Outcome {
    Expr result;
    std::int64_t cost;
    /// Whether the watched rule's left side matched with its condition proved.
    bool has_fired;
  };
  Outcome simplify(Expr e, Options options, const std::string& watched = {});

 private:
  Context& context_;
  Work& work_;
  // These own what the optimizer's rules refer to.
  RuleSet base_;
  RuleSet added_;
  Optimizer optimizer_;
};

/// The options under which a rule's examples are checked: those of `model`, with only these facts and no overflow.
Options options_for_example(const Options& model, Expr facts);

}  // namespace tc::synthesis
