#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tc {

/// `; did you mean 'NAME'?` for the candidate that `word` most likely misspells, or nothing if none is close.
std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace tc
