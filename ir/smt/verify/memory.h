#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>

#include <tc/ir/smt/verify/claim.h>

namespace tc::smt {

/// Numbers the states of memory. A buffer keeps its version until something may have written to it.
class Memory {
 public:
  Memory(const Buffers& buffers, bool no_alias) : buffers_(&buffers), no_alias_(no_alias) {}

  std::size_t version_of(std::string_view buffer) const;
  bool has_changed(std::string_view buffer) const { return version_of(buffer) != 0; }
  /// Whether it may share memory with any other buffer.
  bool may_overlap(std::string_view buffer) const;
  void store_to(std::string_view buffer);
  void change_all() { last_change_of_all_ = ++clock_; }

  /// A number that no version, and no earlier call, has.
  std::size_t tick() { return ++clock_; }

  /// Keeps later versions apart from those of a copy that went its own way.
  void skip_versions_of(const Memory& copy) { clock_ = std::max(clock_, copy.clock_); }

 private:
  const Buffers* buffers_;
  bool no_alias_;
  std::size_t clock_ = 0;
  std::size_t last_change_of_all_ = 0;
  std::size_t last_store_ = 0;
  std::map<std::string, std::size_t, std::less<>> last_store_to_;
};

}  // namespace tc::smt
