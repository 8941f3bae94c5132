#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstddef>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <tc/ir/type.h>

namespace tc::text {

template <class T>
using NameMap = boost::unordered_flat_map<std::string_view, T, std::hash<std::string_view>>;

/// What a declared name stands for.
struct Symbol {
  Type type = Type::Unknown;
  /// Present for a buffer.
  std::optional<std::size_t> rank;
};

/// The names that are visible at one place. A later one hides an earlier one. It does not own their text.
class Scope {
 public:
  void declare(std::string_view name, Symbol symbol) {
    symbols_[name].push_back(symbol);
    order_.push_back(name);
  }

  const Symbol* find(std::string_view name) const {
    const auto found = symbols_.find(name);
    return found == symbols_.end() || found->second.empty() ? nullptr : &found->second.back();
  }

  /// Forgets, when it ends, the names that were declared while it lived.
  class Level {
   public:
    explicit Level(Scope& scope) : scope_(scope), size_(scope.order_.size()) {}
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() {
      for (; scope_.order_.size() > size_; scope_.order_.pop_back()) {
        scope_.symbols_.find(scope_.order_.back())->second.pop_back();
      }
    }

   private:
    Scope& scope_;
    std::size_t size_;
  };

 private:
  NameMap<std::vector<Symbol>> symbols_;
  std::vector<std::string_view> order_;
};

}  // namespace tc::text
