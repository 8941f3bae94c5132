#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include <tc/ir/stmt.h>

namespace tc::text {

/// In the order of `LoopKind`.
inline constexpr std::array<std::string_view, 7> kLoopKindNames = {"",       "serial",    "default",    "parallel",
                                                                   "unroll", "vectorize", "thread_bind"};

constexpr std::string_view loop_kind_name(LoopKind kind) { return kLoopKindNames[static_cast<std::size_t>(kind)]; }

constexpr std::optional<LoopKind> loop_kind_named(std::string_view name) {
  for (std::size_t i = 1; i < kLoopKindNames.size(); ++i) {
    if (kLoopKindNames[i] == name) return static_cast<LoopKind>(i);
  }
  return std::nullopt;
}

}  // namespace tc::text
