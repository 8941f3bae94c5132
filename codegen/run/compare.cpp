#include <tc/codegen/run/compare.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/kernel/reductions.h>
#include <tc/ir/support/numerals.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

bool agree(Value expected, Value actual, double tolerance) {
  if (expected == actual) return true;
  if (tolerance == 0 || !is_float(expected.type) || !std::isfinite(expected.as_double())) return false;
  if (expected.type == Type::Float16) tolerance = std::max(tolerance, 0x1p-10);
  if (expected.type == Type::BFloat16) tolerance = std::max(tolerance, 0x1p-7);
  return std::abs(expected.as_double() - actual.as_double()) <=
         tolerance * std::max(1.0, std::abs(expected.as_double()));
}

double tolerance_of(Expr expr) {
  if (!is_float(expr.type())) return 0;
  if (expr.op() == Op::Call) return is_exact(expr.function()) ? 0 : kInexactTolerance;
  const std::optional<Reduction> reduction = as_reduction(expr);
  if (!reduction) return 0;
  // A 16-bit float may be rounded at each level of a tree: eight units in the last place.
  const bool rounds = reduction->combiner == Combiner::Sum || reduction->combiner == Combiner::Product;
  if (rounds && bit_width(expr.type()) == 16) return expr.type() == Type::Float16 ? 0x1p-7 : 0x1p-4;
  return kInexactTolerance;
}

std::optional<std::string> compare_arrays(const std::string& name, const Array& expected, const Array& actual,
                                          double tolerance) {
  if (expected.element() != actual.element() || expected.shape() != actual.shape())
    return name + " differs in type or shape";
  std::size_t first = 0;
  std::size_t count = 0;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (!agree(expected.get(i), actual.get(i), tolerance) && count++ == 0) first = i;
  }
  if (count == 0) return std::nullopt;
  return fmt::format("{}[{}] is {}, expected {}; {} of {} elements differ", name, index_text(expected.shape(), first),
                     to_string(actual.get(first)), to_string(expected.get(first)), count, expected.size());
}

}  // namespace

double tolerance_for(const Kernel& kernel, bool fast_math) {
  double tolerance = fast_math ? kInexactTolerance : 0;
  for (const Expr expr : parts_of(exprs_in(kernel.body.stmts))) {
    tolerance = std::max(tolerance, tolerance_of(expr));
  }
  return tolerance;
}

std::optional<std::string> compare_results(const Kernel& kernel, std::span<const Argument> expected,
                                           std::span<const Argument> actual, double tolerance) {
  if (expected.size() != kernel.parameters.size() || actual.size() != expected.size()) {
    return "the results differ in their number of parameters";
  }
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const auto* wanted = std::get_if<Array>(&expected[i]);
    const auto* got = std::get_if<Array>(&actual[i]);
    if (wanted == nullptr) continue;
    if (got == nullptr) return kernel.parameters[i].name + " is not a buffer in both results";
    if (auto difference = compare_arrays(kernel.parameters[i].name, *wanted, *got, tolerance)) return difference;
  }
  return std::nullopt;
}

}  // namespace tc
