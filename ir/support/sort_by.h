#pragma once

#include <algorithm>
#include <functional>
#include <type_traits>
#include <utility>
#include <vector>

namespace tc {

/// By ascending `key`, which is computed once for each item. libstdc++ 12's `stable_sort` draws a warning from clang.
template <class Item, class Key>
void stable_sort_by(std::vector<Item>& items, const Key& key) {
  std::vector<std::pair<std::decay_t<std::invoke_result_t<Key, const Item&>>, std::size_t>> order;
  order.reserve(items.size());
  for (const Item& item : items) order.emplace_back(std::invoke(key, item), order.size());
  std::ranges::sort(order);
  std::vector<Item> sorted;
  sorted.reserve(items.size());
  for (const auto& [rank, place] : order) sorted.push_back(std::move(items[place]));
  items = std::move(sorted);
}

}  // namespace tc
