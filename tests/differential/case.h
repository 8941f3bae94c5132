#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/type.h>
#include <tc/tests/differential/choices.h>

namespace tc::differential {

/// A scalar, or with a shape a buffer. Each extent is a number or the name of a size.
struct Name {
  std::string name;
  Type type;
  std::vector<std::string> shape;
};

/// A generated expression or program, and what is true of its inputs.
struct Case {
  std::string text;
  /// The inputs that it mentions. Scalars come first.
  std::vector<Name> inputs;
  /// Those that the optimizer is told about, as by `--type`.
  std::vector<Name> declared;
  /// For `--assume`, unless empty.
  std::string assumption;
  /// Its buffers are undeclared, so `B` may be `A` unless `no_alias` is set.
  bool is_dump = false;
  bool no_alias = false;
  /// It has free thread indices, and is launched with kGrid and kBlock.
  bool has_free_threads = false;
  /// The threads of a block share buffers and wait for each other.
  bool has_barriers = false;
};

inline constexpr std::array<std::int64_t, 3> kGrid = {3, 1, 1};
inline constexpr std::array<std::int64_t, 3> kBlock = {4, 1, 1};

/// The scalars that any case may mention. `S0` and `S1` are small enough to be extents; `S2` need not be.
std::vector<Name> scalar_inputs();

Case generate_expression(Choices& choices);
/// One function that is free of data races.
Case generate_program(Choices& choices);
/// The same, with barriers, shared buffers and often sibling thread loops.
Case generate_barrier_program(Choices& choices);

/// Whether `text` holds `name` as a whole word, or as the start of `name__reduce_init`.
bool mentions(std::string_view text, std::string_view name);

/// `int32[4, S0]`, or with `between` set to " A", `int32 A[4, S0]`.
std::string spell_type(const Name& name, std::string_view between = {});

}  // namespace tc::differential
