#pragma once

#include <string>
#include <vector>

#include <tc/ir/kernel/kernel.h>

namespace tc {

/// A variable or buffer that a body uses and does not declare.
struct FreeName {
  std::string name;
  bool is_buffer = false;
  /// The type that its uses have; Unknown if the text leaves it out.
  Type type = Type::Unknown;
  /// Another type that some use has.
  Type conflicting_type = Type::Unknown;
  /// It stands where only an integer can.
  bool needs_integer = false;
  bool read = false;
  bool written = false;
  Location first_use;
};

/// In order of first use. Throws Error for a form that cannot run. `declared` holds the function's typed parameters,
/// and the functions that rule files define.
std::vector<FreeName> find_free_names(const Block& body, const Declarations& declared);

}  // namespace tc
