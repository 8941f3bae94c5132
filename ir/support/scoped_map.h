#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <utility>
#include <vector>

namespace tc {

/// A map in which a new entry hides an older one with the same key, until its scope ends. With `std::string` keys it
/// owns the names, and with `std::string_view` keys it does not.
template <class Key, class Mapped>
class ScopedMap {
  using KeyView = std::conditional_t<std::is_same_v<Key, std::string>, std::string_view, Key>;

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

  /// Runs `work` in a scope of its own.
  template <class Work>
  void in_scope(const Work& work) {
    const Scope scope(*this);
    work();
  }

  void add(const KeyView& key, Mapped value) {
    std::vector<Mapped>& stack = entries_[Key(key)];
    stack.push_back(std::move(value));
    added_.push_back(&stack);
  }

  /// Null if there is no entry. Valid until the next change.
  const Mapped* find(const KeyView& key) const {
    const auto found = entries_.find(key);
    return found == entries_.end() || found->second.empty() ? nullptr : &found->second.back();
  }

 private:
  struct Hash : std::hash<KeyView> {
    using is_transparent = void;  // NOLINT(readability-identifier-naming): the standard's name.
  };

  std::unordered_map<Key, std::vector<Mapped>, Hash, std::equal_to<>> entries_;
  std::vector<std::vector<Mapped>*> added_;
};

}  // namespace tc
