#pragma once

#include <string>

#include <tc/rules/rule.h>

namespace tc::synthesis {

/// A condition under which the refuted `rule` is proved, or an empty text if none is found. It includes the rule's own,
/// unless that has an operator variable in it: it then starts with `... and`.
std::string find_repair(const Rule& rule);

}  // namespace tc::synthesis
