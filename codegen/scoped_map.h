#pragma once

#include <cstddef>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tc {

/// A map in which a new entry hides an older one with the same key, until its scope ends.
template <class Key, class Mapped>
class ScopedMap {
 public:
  /// While it lives, new entries belong to it.
  class Scope {
   public:
    explicit Scope(ScopedMap& map) : map_(map), mark_(map.added_.size()) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      for (; map_.added_.size() > mark_; map_.added_.pop_back()) map_.added_.back()->pop_back();
    }

   private:
    ScopedMap& map_;
    std::size_t mark_;
  };

  void add(const Key& key, Mapped value) {
    std::vector<Mapped>& stack = entries_[key];
    stack.push_back(std::move(value));
    added_.push_back(&stack);
  }

  /// Null if there is no entry. Valid until the next change.
  const Mapped* find(const Key& key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() || found->second.empty() ? nullptr : &found->second.back();
  }

 private:
  std::unordered_map<Key, std::vector<Mapped>> entries_;
  std::vector<std::vector<Mapped>*> added_;
};

}  // namespace tc
