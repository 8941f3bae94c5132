#pragma once

#include <cstdint>
#include <vector>

namespace tc::egraph {

/// A map from dense ids that is emptied in constant time, so that a small query pays nothing for a large earlier one.
template <class T>
class IdMap {
 public:
  void clear() {
    if (++generation_ != 0) return;
    entries_.clear();
    generation_ = 1;
  }

  T* find(std::uint32_t id) {
    return id < entries_.size() && entries_[id].generation == generation_ ? &entries_[id].value : nullptr;
  }
  const T* find(std::uint32_t id) const { return const_cast<IdMap*>(this)->find(id); }

  /// Adds a default value if there is none. References do not outlive the next addition.
  T& operator[](std::uint32_t id) {
    if (id >= entries_.size()) entries_.resize((std::size_t{id} * 2) + 64);
    Entry& entry = entries_[id];
    if (entry.generation != generation_) entry = {T{}, generation_};
    return entry.value;
  }

 private:
  struct Entry {
    T value{};
    std::uint32_t generation = 0;
  };

  std::vector<Entry> entries_;
  std::uint32_t generation_ = 1;
};

}  // namespace tc::egraph
