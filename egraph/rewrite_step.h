#pragma once

#include <string>
#include <vector>

namespace tc {

/// One rewrite of a subterm, as `--explain` shows it. Terms are in the IR's printed form.
struct RewriteStep {
  std::string before;
  std::string after;
  /// Empty where no rule was needed, because the term was shown to be constant.
  std::string rule;
  std::string file;
  int line = 0;
  /// The rule's condition for this match, less the parts that constants settle. May be empty.
  std::string condition;
  /// The dearest means that it took: "analyses", "bounds procedure" or "Z3". Empty if there was nothing to settle.
  std::string settled_by;
  /// The facts that it rests on.
  std::vector<std::string> facts;
};

}  // namespace tc
