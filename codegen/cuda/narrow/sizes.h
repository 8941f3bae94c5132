#pragma once

#include <map>
#include <set>
#include <vector>

#include <tc/codegen/cuda/narrow/range.h>
#include <tc/ir/kernel/kernel.h>

namespace tc::cuda {

/// The positive lower bounds that the assumptions at the top of the kernel give to parameters.
std::map<std::string_view, std::int64_t> assumed_minimums(const Kernel& kernel);

/// The int32 and int64 parameters that a shape or the launch depends on, or that the kernel first assumes positive.
std::set<std::string_view> size_names(const Kernel& kernel);

/// Gathers the tests on the sizes under which ranges fit in int32.
class SizeTests {
 public:
  explicit SizeTests(Context& context) : context_(context) {}

  /// From now on the condition requires that `parameter` lies in 1..2^31-1.
  Range add_size(Expr parameter);

  /// Notes a buffer's number of elements, which shows how large a coefficient real sizes can bear.
  void expect(const Magnitude& elements);

  /// Whether `range` fits in int32, if need be under a new test. If so, it is cut to fit.
  bool admit(Range& range);

  /// A bool over the parameters that is defined for all their values. Null if there is no size.
  Expr condition() const;

 private:
  void add_test(const Magnitude& bound);
  Expr as_float(const Magnitude& bound) const;

  Context& context_;
  std::vector<Expr> sizes_;
  /// Each must be at most 2^31-1. None covers another.
  std::vector<Magnitude> tests_;
  double largest_coefficient_ = 1 << 20;
};

}  // namespace tc::cuda
