// A portable result must also suit a back end that evaluates every operand, and gets `%` of a negative number wrong.

#include <gtest/gtest.h>

#include <algorithm>
#include <bitset>
#include <cmath>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/step.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tests/differential/check.h>
#include <tc/tests/differential/inputs.h>

namespace tc::differential {
namespace {

enum Trouble : std::uint8_t { kZeroDivisor, kNegativeDividend, kNanInExtreme, kTroubleCount };
using Troubles = std::bitset<kTroubleCount>;

/// Every part may divide by zero. Only a part that counts toward the result can give a wrong value.
void find_troubles(Expr e, const Valuation& scalars, bool counts, Troubles& found) {
  std::vector<std::optional<Value>> values;
  for (const Expr operand : e.operands()) values.push_back(evaluate(operand, scalars).value);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const bool is_taken = !is_guarded(e, i) || (values[0] && is_true(*values[0]) == (guard_truth(e, i)));
    find_troubles(e[i], scalars, counts && is_taken, found);
  }
  if (values.size() != 2 || !values[0] || !values[1]) return;
  const auto is_nan = [](Value value) { return is_float(value.type) && std::isnan(value.as_double()); };
  if (is_division(e.op()) && is_integer(e.type()) && values[1]->bits == 0) found.set(kZeroDivisor);
  if (!counts) return;
  if (e.op() == Op::Mod && is_signed(e.type()) && values[0]->as_int() < 0) found.set(kNegativeDividend);
  if ((e.op() == Op::Min || e.op() == Op::Max) && (is_nan(*values[0]) || is_nan(*values[1]))) found.set(kNanInExtreme);
}

Troubles troubles_of(Expr e, const Valuation& scalars) {
  Troubles found;
  find_troubles(e, scalars, true, found);
  return found;
}

/// The first result that has a trouble which its input lacks, or a form that CINN lacks, or another value.
std::string first_failure(bool portable, std::uint64_t seeds) {
  Optimizer optimizer(builtin_rules());
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    Choices choices(seed);
    const Trial trial{generate_expression(choices), seed};
    Context context;
    const Declarations declarations = declarations_of(context, trial.subject.declared);
    const Expr input = parse_expr(context, {"input", trial.subject.text}, declarations);
    Options options = options_for(context, trial, declarations);
    options.portable = portable;
    const std::string text = to_string(optimizer.simplify(context, input, options));
    const Expr output = parse_expr(context, {"output", text}, declarations);
    std::string both = to_string(input) + "\n" + text + "\n" + command_line(trial) + "\n";
    if (portable && (mentions(text, "floordiv") || mentions(text, "floormod"))) return both;
    for (int number = 0; number < 12 && output != input; ++number) {
      const Point point = draw_point(trial.subject, seed, number);
      const Valuation scalars = point.scalars();
      const Outcome wanted = evaluate(input, scalars);
      if (!satisfies(scalars, options) || !wanted.value) continue;
      const Troubles added = troubles_of(output, scalars) & ~troubles_of(input, scalars);
      if (added.any() || evaluate(output, scalars).value != wanted.value)
        return both + added.to_string() + "\n" + describe(point);
    }
  }
  return "";
}

TEST(Portable, GeneratedExpressionsGainNoTrouble) { EXPECT_EQ(first_failure(true, seeds_to_try(3000)), ""); }
TEST(Portable, WithoutTheOptionTheyDo) { EXPECT_NE(first_failure(false, 3000), ""); }

}  // namespace
}  // namespace tc::differential
