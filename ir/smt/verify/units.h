#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tc/ir/stmt.h>

namespace tc {

/// What runs as a whole: one function, or all the statements of a program that are outside any.
struct ProgramUnit {
  Program program;
  /// Empty for the statements outside any function.
  std::string name;
  /// The headings of the wrappers around it.
  std::string place;
  Location location;
};

/// At least one of the two is present.
struct UnitPair {
  std::optional<ProgramUnit> before;
  std::optional<ProgramUnit> after;
};

/// Pairs the units of two programs by name, and by their modules where a name repeats. Those whose names occur on one
/// side alone count as renamed, and are paired in order, unless their numbers or their names speak against that.
std::vector<UnitPair> pair_units(const Program& before, const Program& after);

}  // namespace tc
