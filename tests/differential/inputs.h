#pragma once

#include <map>
#include <string>
#include <vector>

#include <tc/ir/eval/arguments.h>
#include <tc/tests/differential/case.h>

namespace tc::differential {

/// The values of one run. Each depends only on the seed, the number of the point and its own name, so it stays the same
/// while a case shrinks.
struct Point {
  std::map<std::string, Argument, std::less<>> values;
  /// `B` names the memory of `A`.
  bool is_aliased = false;

  Valuation scalars() const;
  /// The arguments of `kernel`, which point into `values`.
  std::vector<Argument*> arguments_for(const Kernel& kernel);
};

/// Mostly small values. At later points, more are at or near the limits of their types, NaN, infinite or -0.0.
Point draw_point(const Case& subject, std::uint64_t seed, int number);

std::string describe(const Argument& argument);
/// One line for each value.
std::string describe(const Point& point);

}  // namespace tc::differential
