#include <tc/rules/admission.h>
#include <tc/tests/rules/parse_text.h>

#include <gmock/gmock.h>
#include <sys/stat.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <tc/egraph/optimizer.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/language/statement.h>
#include <tc/rules/proof/build_identity.h>
#include <tc/rules/prover.h>

namespace tc {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string contents_of(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

class Cache : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(::mkdtemp(folder.data()), nullptr); }
  void TearDown() override { fs::remove_all(folder); }

  std::size_t examined() const { return require_proofs(rules, ProofCache(folder)).examined; }

  /// Proves the rule, and gives the file that says so.
  fs::path first_entry() const {
    EXPECT_EQ(examined(), 1U);
    return *fs::directory_iterator(folder);
  }

  std::string folder = testing::TempDir() + "proofs-XXXXXX";
  std::vector<Rule> rules = parse("rule r(q: int): q / 2 / 3 => q / 6");
};

TEST_F(Cache, SparesASecondProof) {
  EXPECT_EQ(examined(), 1U);
  EXPECT_EQ(examined(), 0U);
  EXPECT_EQ(require_proofs(rules, ProofCache()).examined, 1U);
}

TEST_F(Cache, DistrustsAnotherBuild) {
  const std::string& identity = rules::build_identity();
  EXPECT_THAT(identity, testing::MatchesRegex("tc-rewrite( [0-9]+)+, Z3( [0-9]+)+"));
  const fs::path entry = first_entry();
  std::string text = contents_of(entry);
  ASSERT_THAT(text, HasSubstr(identity));
  text[text.find(identity) + identity.size() - 1] ^= 1;
  std::ofstream(entry) << text;
  EXPECT_EQ(examined(), 1U);
}

TEST_F(Cache, NamesOperationsByTheirSpelling) {
  EXPECT_THAT(rules::statement_of(parse("rule r(q: int): abs(q / 1) => abs(q)").at(0)),
              HasSubstr("(abs int64 (/ int64 (variable int64 q)(1 int64 "));
}

TEST_F(Cache, ReplacesAPipe) {
  const fs::path entry = first_entry();
  fs::remove(entry);
  ASSERT_EQ(::mkfifo(entry.c_str(), S_IRWXU), 0);
  EXPECT_EQ(examined(), 1U);
  EXPECT_EQ(examined(), 0U);
}

TEST_F(Cache, NeitherReadsNorWritesThroughALink) {
  const fs::path entry = first_entry();
  const fs::path other = fs::path(folder) / "other";
  fs::rename(entry, other);
  fs::create_symlink(other, entry);
  EXPECT_FALSE(ProofCache(folder).contains(rules.at(0)));
  std::ofstream(other) << "precious";
  EXPECT_EQ(examined(), 1U);
  EXPECT_EQ(contents_of(other), "precious");
  EXPECT_EQ(examined(), 0U);
}

TEST_F(Cache, LeavesAFolderInAnEntrysPlaceAlone) {
  const fs::path entry = first_entry();
  fs::remove(entry);
  fs::create_directory(entry);
  EXPECT_EQ(examined(), 1U);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 1);
}

/// `a`, `b` and `n` are int64.
std::string simplify(const RuleSet& rules, const std::string& text, const std::string& fact = "true") {
  Context context;
  const Declarations types = {{"a", {Type::Int64}}, {"b", {Type::Int64}}, {"n", {Type::Int64}}};
  const Options options{.overflow = Overflow::Ignore, .assumptions = {parse_expr(context, {"fact", fact}, types)}};
  return to_string(Optimizer(rules).simplify(context, parse_expr(context, {"text", text}, types), options));
}

// False from 2^126 on.
constexpr const char* kNarrow = "rule r(x: int, n: int): (x | 1) >> n >> n => 0 if n == 63 and x >= 0";

TEST_F(Cache, AProofAtAFiniteWidthLicensesOnlyTermsThatFit) {
  const RuleProof proof = prove_rule(parse(kNarrow).at(0));
  EXPECT_EQ(proof.verdict, RuleVerdict::Proved);
  EXPECT_THAT(proof.detail, HasSubstr("up to 72 bits"));
  for (const char* source : {"the prover", "the cache"}) {
    const RuleSet loaded = load_proved_rules({{{"mine.rules", kNarrow}}, BuiltinRules::Exclude}, ProofCache(folder));
    const std::string facts = "a >= 0 and 0 <= b and b < 1000 and i >= 0 and n == 63";
    for (const std::string term : {"a", "a + 1", "b * i * 8 + b"}) {
      EXPECT_EQ(simplify(loaded, "((" + term + ") | 1) >> n >> n", facts), "0ll") << source << ": " << term;
    }
    for (const std::string term : {"a * a * b", "a * 1024"}) {
      EXPECT_NE(simplify(loaded, "((" + term + ") | 1) >> n >> n", facts), "0ll") << source << ": " << term;
    }
  }
}

TEST(FiniteWidth, AConditionThatFailsOnlyAtThatWidthIsNoProofBeyondIt) {
  const RuleProof proof =
      prove_rule(parse("rule r(x: int, n: int): x / n => 0 if (x | 1) >> n >> n > 0 and n == 63")[0]);
  EXPECT_EQ(proof.verdict, RuleVerdict::NeverApplies);
  EXPECT_TRUE(proof.is_at_finite_width);
}

TEST(FiniteWidth, NeedsNoGuardWhereTheConditionBoundsTheVariables) {
  const std::string rule = "rule r(x: int): (x ^ 5) & 10 => x & 10";
  EXPECT_TRUE(prove_rule(parse(rule).at(0)).is_at_finite_width);
  const RuleProof bounded = prove_rule(parse(rule + " if abs(x) < 1000000").at(0));
  EXPECT_EQ(bounded.verdict, RuleVerdict::Proved);
  EXPECT_FALSE(bounded.is_at_finite_width);
}

TEST(FiniteWidth, TheBuiltinBitRulesFireOnTermsOfAnySize) {
  EXPECT_EQ(simplify(builtin_rules(), "((a * a * b) ^ n) ^ (a * a * b)"), "n");
  EXPECT_EQ(simplify(builtin_rules(), "((a * a * b * 8) | 3) & 7"), "3ll");
}

}  // namespace
}  // namespace tc
