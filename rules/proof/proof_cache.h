#pragma once

#include <cstdint>
#include <filesystem>

#include <tc/rules/rule.h>

namespace tc {

/// Remembers which rules were proved or left undecided, by their content and by the builds of this library and of Z3.
/// Any number of a user's processes may share the folder. If it cannot be read or written, or is damaged, the only
/// effect is that rules are proved again.
class TC_EXPORT ProofCache {
 public:
  enum class Outcome : std::uint8_t { Proved, Undecided, ProvedAtFiniteWidth };

  /// An empty path gives a cache that holds nothing.
  explicit ProofCache(std::filesystem::path folder = {}) : folder_(std::move(folder)) {}

  /// `tc-rewrite/proofs` in `$XDG_CACHE_HOME`, or else in `$HOME/.cache`.
  static ProofCache of_user();

  bool contains(const Rule& rule, Outcome outcome = Outcome::Proved) const;
  void add(const Rule& rule, Outcome outcome = Outcome::Proved) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace tc
