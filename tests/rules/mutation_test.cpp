// A mutant is a built-in rule with part of its condition dropped, a number moved by 1, or an operator swapped for a
// close relative. Each well-formed one must be refuted or proved, or have a condition that never holds. The property
// tests alone must catch 95% of the refuted ones. TC_MUTANTS=all takes many minutes, and fails on a few mutants of the
// `join_*` rules that Z3 cannot decide.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <optional>
#include <sstream>

#include <tc/rules/builtin.h>
#include <tc/rules/proof/lint.h>
#include <tc/rules/proof/properties.h>
#include <tc/rules/prover.h>
#include <tc/tests/rules/mutants.h>

namespace tc {
namespace {

std::optional<Rule> parse(const std::string& text) {
  try {
    return parse_rules(Source{"mutant", text}).at(0);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Depends only on the text, so a change to one rule leaves the choice for the others alone.
std::uint32_t scramble(const std::string& text) {
  std::uint32_t hash = 0;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash;
}

bool fails_property_tests(const Rule& rule) {
  return std::ranges::any_of(rule.instances, [&](const RuleInstance& instance) {
    return !rules::is_covered_by_others(instance) &&
           rules::test_instance(instance, rules::match_for(rule.fast_math), rules::usual_input_count(instance))
               .counterexample;
  });
}

std::string setting(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : otherwise;
}

class Tally {
 public:
  /// False if the mutant is no rule.
  bool add(const std::string& mutant, const std::string& lemmas) {
    const std::optional<Rule> rule = parse(mutant);
    if (!rule) return false;
    if (fails_property_tests(*rule)) {
      ++refuted_by_tests_;
      return true;
    }
    // The original's `have` lines may be what a proof needs, or may no longer follow.
    RuleProof proof = prove_rule(parse(mutant + lemmas).value_or(*rule));
    if (proof.verdict == RuleVerdict::Undecided && !lemmas.empty()) proof = prove_rule(*rule);
    if (proof.verdict == RuleVerdict::Undecided) {
      ++undecided_;
      ADD_FAILURE() << mutant << "\n" << describe(*rule, proof);
    } else if (proof.verdict == RuleVerdict::Refuted) {
      ++refuted_later_;
      std::cout << "missed by the property tests: " << mutant << "\n  " << proof.detail << '\n';
    } else {
      ++proved_;
    }
    return true;
  }

  double share_caught() const { return static_cast<double>(refuted_by_tests_) / (refuted_by_tests_ + refuted_later_); }

  void print() const {
    std::cout << proved_ << " proved, " << undecided_ << " undecided, " << refuted_by_tests_ + refuted_later_
              << " refuted, " << refuted_by_tests_ << " of them by the property tests alone\n";
  }

 private:
  int refuted_by_tests_ = 0;
  int refuted_later_ = 0;
  int proved_ = 0;
  int undecided_ = 0;
};

TEST(Mutation, ChangesOneThingAtATime) {
  EXPECT_THAT(mutants_of("rule r(x: int): floordiv(x, 2) => x if p and q"),
              testing::UnorderedElementsAre(
                  "rule r(x: int): floordiv(x, 2) => x if q", "rule r(x: int): floordiv(x, 2) => x if p ",
                  "rule r(x: int): floormod(x, 2) => x if p and q", "rule r(x: int): ((x) / ( 2)) => x if p and q",
                  "rule r(x: int): floordiv(x, 3) => x if p and q", "rule r(x: int): floordiv(x, 1) => x if p and q",
                  "rule r(x: int): floordiv(x, 2) => x if p or q"));
}

// The tutorial ends by adding its rule to the built-in ones.
TEST(Mutation, TheTutorialsRuleMeetsTheDemandsOnABuiltinOne) {
  std::ostringstream page;
  page << std::ifstream(TC_TUTORIAL).rdbuf();
  const std::string text = page.str();
  const std::size_t start = text.find('\n', text.rfind("```rules")) + 1;
  const Source file{"my.rules", text.substr(start, text.find("```", start) - start)};
  const RuleProof proof = prove_rule(parse_rules(file).at(0));
  EXPECT_EQ(proof.verdict, RuleVerdict::Proved);
  EXPECT_FALSE(proof.is_at_finite_width);
  // Unlike a user's rule, it then sees only what the `final` rules leave.
  const std::vector<Rule> added = parse_rules(file);
  for (const LintFinding& finding : lint_rules(added, overlay_rules(parse_rules(builtin_rule_files()), added))) {
    EXPECT_FALSE(finding.is_failure()) << describe(finding);
  }
  Tally tally;
  const RuleText rule = split_rules(file).at(0);
  for (const std::string& mutant : mutants_of(rule.statement)) tally.add(mutant, rule.lemmas);
  EXPECT_GE(tally.share_caught(), 0.95);
}

// TC_MUTANTS is the number for each rule, or `all`. TC_MUTATED_FILES is a regular expression for the files' names.
TEST(Mutation, EveryMutantIsRefutedOrProved) {
  const std::string count = setting("TC_MUTANTS", "2");
  const std::size_t mutants_per_rule = count == "all" ? SIZE_MAX : std::stoul(count);
  const testing::Matcher<const std::string&> is_chosen = testing::ContainsRegex(setting("TC_MUTATED_FILES", "."));
  Tally tally;
  std::size_t rule_count = 0;
  for (const Source& file : builtin_rule_files()) {
    for (const RuleText& rule : split_rules(file)) {
      ++rule_count;
      if (!is_chosen.Matches(file.name)) continue;
      std::vector<std::string> mutants = mutants_of(rule.statement);
      std::ranges::sort(mutants, {}, scramble);
      std::size_t tried = 0;
      for (const std::string& mutant : mutants) {
        if (tried < mutants_per_rule && tally.add(mutant, rule.lemmas)) ++tried;
      }
      EXPECT_GT(tried, 0U) << rule.statement;
    }
  }
  tally.print();
  EXPECT_EQ(rule_count, parse_rules(builtin_rule_files()).size());
  EXPECT_GE(tally.share_caught(), 0.95);
}

}  // namespace
}  // namespace tc
