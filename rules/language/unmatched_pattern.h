#pragma once

#include <tc/ir/error.h>

namespace tc {

/// A pattern in `RuleChoice::disabled` that matches no rule. The fault is in the request, not in a rule file.
class UnmatchedPattern : public Error {
 public:
  using Error::Error;
};

}  // namespace tc
