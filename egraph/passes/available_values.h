#pragma once

#include <algorithm>
#include <functional>
#include <unordered_map>
#include <vector>

#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {

/// The values that have a name at the current place of a walk.
class AvailableValues {
 public:
  /// Null if it has none.
  Expr name_of(Expr value) const {
    const auto found = names_.find(value);
    return found == names_.end() ? Expr() : found->second;
  }

  void add(Expr value, Expr name) {
    if (!names_.emplace(value, name).second) return;
    in_order_.push_back(value);
    if (!value.has_load()) return;
    // Only the newest few are kept, so that a store takes constant time.
    constexpr std::size_t kMostWithLoads = 64;
    if (with_loads_.size() == kMostWithLoads) forget(with_loads_.begin());
    std::vector<Expr> loads = parts_of(value);
    std::erase_if(loads, [](Expr e) { return e.op() != Op::Load; });
    with_loads_.push_back({value, std::move(loads)});
  }

  bool has_loads() const { return !with_loads_.empty(); }

  void forget_loads(const std::function<bool(Expr load)>& is_changed) {
    for (auto entry = with_loads_.begin(); entry != with_loads_.end();) {
      entry = std::ranges::any_of(entry->loads, is_changed) ? forget(entry) : entry + 1;
    }
  }

  std::size_t mark() const { return in_order_.size(); }

  /// Takes back what was added since `mark`.
  void leave(std::size_t mark) {
    for (; in_order_.size() > mark; in_order_.pop_back()) names_.erase(in_order_.back());
    std::erase_if(with_loads_, [this](const Entry& entry) { return !names_.contains(entry.value); });
  }

 private:
  struct Entry {
    Expr value;
    std::vector<Expr> loads;
  };

  std::vector<Entry>::iterator forget(std::vector<Entry>::iterator entry) {
    names_.erase(entry->value);
    return with_loads_.erase(entry);
  }

  std::unordered_map<Expr, Expr> names_;
  std::vector<Expr> in_order_;
  std::vector<Entry> with_loads_;
};

}  // namespace tc::egraph
