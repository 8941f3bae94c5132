#pragma once

#include <string>

#include <tc/rules/rule.h>

namespace tc::rules {

/// All that the truth of `rule` depends on, the functions that it calls included, as text. Its name, place, examples
/// and strategy are no part of it, so two rules with the same statement have the same proof.
std::string statement_of(const Rule& rule);

}  // namespace tc::rules
