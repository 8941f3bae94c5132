#pragma once

#include <string>
#include <vector>

#include <tc/rules/rule.h>

namespace tc {

inline std::vector<Rule> parse(const std::string& text) { return parse_rules(Source{"test.rules", text}); }

inline Rule parse_one(const std::string& text) { return parse(text).at(0); }

}  // namespace tc
