#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

namespace tc::fuzz {

/// Each target defines this. An Error that leaves it is a refusal of the input; any other exception is a finding.
void try_input(std::string_view input);

/// Ends the process, which is how a finding is reported.
[[noreturn]] inline void report(std::string_view fault, std::string_view evidence) {
  std::cerr << "finding: " << fault << '\n' << evidence << '\n';
  std::abort();
}

inline void require_same(std::string_view fault, std::string_view first, std::string_view second) {
  if (first != second) report(fault, std::string(first) + "\n-- and --\n" + std::string(second));
}

}  // namespace tc::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size);
