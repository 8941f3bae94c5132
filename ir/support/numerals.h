#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

// Numbers as users write and read them outside the IR: in options, settings and messages.
namespace tc {

/// Empty unless all of `text` is a decimal number that `Number` can hold.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  Number number{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), number);
  return failure == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

/// The indices of the cell at a row-major `offset`: `1, 2` for 5 in the shape [2, 3].
inline std::string index_text(std::span<const std::int64_t> shape, std::size_t offset) {
  std::string text;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const auto extent = static_cast<std::size_t>(shape[axis]);
    text.insert(0, (axis > 0 ? ", " : "") + std::to_string(offset % extent));
    offset /= extent;
  }
  return text;
}

}  // namespace tc
