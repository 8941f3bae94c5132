#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include <tc/ir/support/scoped_map.h>
#include <tc/ir/type.h>

namespace tc::text {

template <class T>
using NameMap = boost::unordered_flat_map<std::string_view, T, std::hash<std::string_view>>;

/// What a declared name stands for.
struct Symbol {
  Type type = Type::Unknown;
  /// Present for a buffer.
  std::optional<std::size_t> rank;
  /// It was bound by a schedule block without braces, which has ended. A use may have been meant to lie inside.
  bool is_loose = false;
};

/// The names that are visible at one place. A later one hides an earlier one. It does not own their text.
using Symbols = ScopedMap<std::string_view, Symbol>;

}  // namespace tc::text
