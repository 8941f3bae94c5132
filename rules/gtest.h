#pragma once

#include <gtest/gtest.h>

#include <fstream>
#include <functional>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <tc/rules/prover.h>

/// Makes a GoogleTest case `suite.NAME` for each rule in `rules`: the path of a rule file, or a vector of tc::Source.
/// A case passes if the rule is proved, or is `trusted` and not refuted. If the rules do not load, or there are none,
/// the one case `suite.Loads` fails. Use it at namespace scope, and link tc::core.
#define TC_TEST_RULES(suite, rules)                          \
  [[maybe_unused]] static const bool tc_test_rules_##suite = \
      ::tc::detail::register_rule_tests(#suite, __FILE__, __LINE__, [] { return ::tc::detail::rules_in(rules); })

namespace tc::detail {

class RuleTest : public ::testing::Test {
 public:
  explicit RuleTest(std::function<void()> body) : body_(std::move(body)) {}
  void TestBody() override { body_(); }

 private:
  std::function<void()> body_;
};

inline std::vector<Rule> rules_in(const std::vector<Source>& sources) { return parse_rules(sources); }

inline std::vector<Rule> rules_in(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw Error("cannot be read", {}, Source{path, ""});
  std::ostringstream text;
  text << file.rdbuf();
  return parse_rules(Source{path, text.str()});
}

inline void expect_sound(const Rule& rule) {
  const RuleProof proof = prove_rule(rule);
  if (proof.verdict == RuleVerdict::Proved || (proof.verdict == RuleVerdict::Undecided && rule.trusted)) return;
  ADD_FAILURE_AT(rule.file.c_str(), rule.location.line) << describe(rule, proof);
}

/// It runs before `main`, where an exception would end the program with no report.
inline bool register_rule_tests(const char* suite, const char* file, int line, std::vector<Rule> (*load)()) noexcept {
  const auto add = [&](const std::string& name, const std::function<void()>& body) {
    // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): GoogleTest calls the factory later, and catches for it.
    ::testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, file, line, [body] { return new RuleTest(body); });
  };
  try {
    const std::vector<Rule> rules = load();
    if (rules.empty()) throw Error("there are no rules to test");
    for (const Rule& rule : rules) add(rule.name, [rule] { expect_sound(rule); });
  } catch (const std::exception& error) {
    add("Loads", [file, line, cause = std::string(error.what())] { ADD_FAILURE_AT(file, line) << cause; });
  }
  return true;
}

}  // namespace tc::detail
