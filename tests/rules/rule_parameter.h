#pragma once

#include <gtest/gtest.h>

#include <ostream>

#include <tc/rules/rule.h>

// Lets a Rule be the parameter of a test.
namespace tc {

inline std::ostream& operator<<(std::ostream& out, const Rule& rule) { return out << rule.name; }

struct RuleName {
  std::string operator()(const testing::TestParamInfo<Rule>& test) const { return test.param.name; }
};

}  // namespace tc
