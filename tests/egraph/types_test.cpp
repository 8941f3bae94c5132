#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tests/egraph/support.h>

// The graph has one sort for int32 and int64 and one for all unknown types. Extraction must tell them apart again.
namespace tc::egraph {
namespace {

std::string with_builtin_rules(const std::string& text, const Options& options = {}) {
  Optimizer optimizer(builtin_rules());
  return simplify(optimizer, text, "", options).text;
}

/// The value that a dump stores, after optimizing. `U` and `V` have no known type.
std::string stored_in_dump(const std::string& value) {
  Context context;
  const Program input =
      parse_program(context, {"test", "B[0] = " + value}, {{"c", {Type::Int32}}, {"x", {Type::Int32}}});
  return to_string(Optimizer(builtin_rules()).optimize(context, input, {.level = 1}).stmts.at(0).as<Store>()->value);
}

TEST(Widths, AValueThatFitsInt32OnlyUnderItsGuardIsNotNarrowedOutsideIt) {
  EXPECT_EQ(with_builtin_rules("select(x < 100, 0.5f * (x * 1000), 0.5f * (int64(x) * 1000))"),
            "(0.5f * (x * 1000ll))");
}

TEST(Widths, IgnoringOverflowDoesNotNarrow) {
  EXPECT_EQ(with_builtin_rules("select(x < 100, x * y, int64(x) * y)", {.overflow = Overflow::Ignore}),
            "(int64(x) * y)");
}

TEST(Widths, ANewCallComputesInTheWidthOfItsArgument) {
  EXPECT_EQ(with_builtin_rules("abs(-x)"), "abs(x)");
  EXPECT_EQ(with_builtin_rules("abs(-int64(x))"), "abs(int64(x))");
}

TEST(UnknownTypes, AnOperandKeepsItsWidth) {
  EXPECT_EQ(stored_in_dump("select(c > 0, U[0] * 65536, U[0] * 65536ll)"),
            "select((c > 0), (U[0] * 65536), (U[0] * 65536ll))");
  EXPECT_EQ(stored_in_dump("U[0] * int64(x) + U[0] * x"), "((U[0] * int64(x)) + (U[0] * x))");
}

TEST(UnknownTypes, AnArmThatGivesASelectItsTypeStays) {
  EXPECT_EQ(stored_in_dump("select(1 < 2, x, U[0]) / V[0]"), "(select((1 < 2), x, U[0]) / V[0])");
  EXPECT_EQ(stored_in_dump("select(1 < 2, U[0], 0) / V[0]"), "(U[0] / V[0])");
}

TEST(UnknownTypes, AnArmThatMayWidenAChoiceStays) {
  EXPECT_EQ(stored_in_dump("select(true, U[0], int64(x)) * 65536"), "(select(true, U[0], int64(x)) * 65536)");
  EXPECT_EQ(stored_in_dump("select(false, 1ll, U[0]) * 65536"), "(select(false, 1ll, U[0]) * 65536)");
  EXPECT_EQ(stored_in_dump("select(true, U[0], V[0] + 1ll) * 65536"), "(select(true, U[0], (V[0] + 1ll)) * 65536)");
  EXPECT_EQ(stored_in_dump("select(c > 0, select(c > 0, U[0], 1ll), V[0]) * 2"),
            "(select((c > 0), select((c > 0), U[0], 1ll), V[0]) * 2)");
  EXPECT_EQ(stored_in_dump("select(true, U[0] + 1ll, V[0] + 1ll)"), "(U[0] + 1ll)");
  EXPECT_EQ(stored_in_dump("select(true, U[0], V[0] + 1)"), "select(true, U[0], (V[0] + 1))");
  EXPECT_EQ(stored_in_dump("select(true, U[0] * 2, 0)"), "(U[0] * 2)");
  EXPECT_EQ(stored_in_dump("min(U[x * 8 / 8], 1ll)"), "cinn_min(U[x], 1ll)");
}

TEST(UnknownTypes, AnArmThatBecomesANumberKeepsItsType) {
  EXPECT_EQ(stored_in_dump("select(true, U[0], x * 8 - x * 8) * U[1]"), "(select(true, U[0], int32(0)) * U[1])");
  Context context;
  const Program input = parse_program(context, {"test", "for (i, 0, 1)\n{\n  B[i] = select(i < 5, U[0], i) * U[1]\n}"});
  const Program output = Optimizer(builtin_rules()).optimize(context, input);
  EXPECT_EQ(to_string(output), "B[0] = (select(true, U[0], int32(0)) * U[1])\n");
}

}  // namespace
}  // namespace tc::egraph
