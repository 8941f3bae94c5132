#pragma once

#include <array>
#include <span>
#include <vector>

#include <tc/egraph/match/program.h>

namespace tc {

/// The compiled rewrites, found by the operator and operand sort of their root.
struct RuleSet::Index {
  /// All that the runner reads to pass a rule over, so that it scans one small array.
  struct Entry {
    egraph::OpMask near;
    egraph::OpMask twice;
    egraph::OpMask deep;
    std::uint32_t program;
    Strategy strategy;
    bool fast_math;
  };

  /// The rules that go first, then Final, Plain, Explore and Late ones, each in the order of their files.
  std::span<const Entry> entries_for(const egraph::Shape& shape) const { return entries[key_of(shape)]; }

  static std::size_t key_of(const egraph::Shape& shape) {
    return (static_cast<std::size_t>(shape.op) * kTypeCount) + static_cast<std::size_t>(shape.domain);
  }

  std::vector<Rewrite> rewrites;
  std::vector<std::shared_ptr<const Context>> owners;
  Context context;
  std::vector<egraph::MatchProgram> programs;
  std::array<std::vector<Entry>, (static_cast<std::size_t>(Op::Verbatim) + 1) * kTypeCount> entries;
};

}  // namespace tc
