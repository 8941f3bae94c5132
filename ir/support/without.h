#pragma once

#include <cstddef>
#include <vector>

namespace tc {

/// All but the item at `place`.
template <class T>
std::vector<T> without(std::vector<T> items, std::size_t place) {
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(place));
  return items;
}

}  // namespace tc
