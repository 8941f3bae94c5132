#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tc {

bool are_equal_but_for_case(std::string_view a, std::string_view b);

/// Whether `word` is `intended` but for case and at most one letter that is added, lost, wrong or swapped with the
/// next.
bool is_slip_for(std::string_view word, std::string_view intended);

/// `; did you mean 'NAME'?` for the candidate that `word` most likely misspells, or nothing if none is close.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace tc
