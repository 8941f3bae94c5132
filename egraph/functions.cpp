#include <tc/egraph/functions.h>

#include <tc/egraph/match/rule_index.h>
#include <tc/ir/definition.h>

namespace tc {

// Each definition comes with a rewrite from its call to its body.
void declare_functions(const RuleSet& rules, Declarations& declarations) {
  for (const Rewrite& rewrite : rules.index().given()) {
    if (is_defined_call(rewrite.left)) declare_function(Definition::of(rewrite.left), declarations);
  }
}

}  // namespace tc
