#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <tc/ir/stmt.h>

namespace tc::egraph {

struct PassContext;

struct Pass {
  enum class Kind : std::uint8_t {
    /// It has the rules rewrite expressions, so an explanation shows those rules.
    Rules,
    /// An explanation shows what it changed.
    Statements,
    /// The same, but a portable result is wrong without it, so it cannot be disabled.
    Required,
  };

  /// For `--dump-after`, `--disable-pass`, `--explain` and `--stats`.
  std::string_view name;
  bool (*run)(PassContext&, Program&);
  Kind kind;
  std::string_view summary;
};

/// In the order in which they first run.
std::span<const Pass> all_passes();

/// Null if there is none.
const Pass* pass_named(std::string_view name);

/// Empty if it can be.
std::string why_not_disabled(std::string_view name);

}  // namespace tc::egraph
