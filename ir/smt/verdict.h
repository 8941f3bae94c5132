#pragma once

#include <cstdint>

namespace tc {

enum class Verdict : std::uint8_t { Proved, Refuted, Undecided };

}  // namespace tc
