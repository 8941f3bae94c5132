#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <tc/tests/differential/check.h>

namespace tc::differential {

/// Runs `check` in a child process, so that a crash can be shrunk like any other failure. Empty if it crashed.
std::optional<std::vector<Verdict>> in_child_process(const std::function<std::vector<Verdict>()>& check);

}  // namespace tc::differential
