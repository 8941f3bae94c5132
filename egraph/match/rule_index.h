#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include <tc/egraph/match/probe.h>

namespace tc {

/// The compiled rewrites, found by the operator and operand sort of their root. Deferred rewrites are typed and
/// compiled one family at a time, when a thread first meets a node of that family.
struct [[gnu::visibility("hidden")]] RuleSet::Index {
  /// All that the runner reads to pass a rule over, so that it scans one small array.
  struct Entry {
    egraph::OpMask near;
    egraph::OpMask twice;
    egraph::OpMask deep;
    const egraph::MatchProgram* program;
    /// Dense within the set.
    std::uint32_t number;
    Strategy strategy;
    bool fast_math;
  };

  /// The rules of one root.
  struct Bucket {
    /// The rules that go first, then Final, Plain, Explore and Late ones, each in the order of their files.
    std::vector<Entry> entries;
    egraph::Probes probes;
  };

  /// Makes at least the rewrites whose root is of a family, or all of them. None may define a function.
  using Deferred = std::function<std::vector<Rewrite>(Context&, std::optional<Op> family)>;

  /// Stands for the operators that the normal form may turn `op` into.
  static constexpr Op family_of(Op op) {
    if (is_comparison(op)) return is_ordering(op) ? Op::Ge : Op::Eq;
    return is_ring_operation(op) ? Op::Add : op;
  }

  static RuleSet defer(Deferred deferred);

  const Bucket& bucket_for(const egraph::Shape& shape) const {
    const Family& family = prepared(family_of(shape.op));
    const std::size_t key = key_of(shape);
    return family.places[key] == 0 ? no_rules_ : family.buckets[family.places[key] - 1];
  }

  /// Compiles now all that is deferred, so that no later question pays for it.
  void prepare_all() const;

  /// How many rewrites have been compiled so far.
  std::size_t compiled() const;

  /// The rewrites that were not deferred.
  const std::vector<Rewrite>& given() const { return given_; }

  /// False if no rule is marked `lowering`.
  bool may_lower() const { return may_lower_; }

 private:
  friend RuleSet;
  static constexpr std::size_t kOpCount = op_traits::kTable.size();

  struct Family {
    std::vector<Rewrite> rewrites;
    std::vector<Context> owners;
    std::vector<egraph::MatchProgram> programs;
    std::vector<Bucket> buckets;
    /// By key: 1 more than the place of its bucket, or 0.
    std::array<std::uint8_t, kOpCount * kTypeCount> places{};
  };

  static std::size_t key_of(const egraph::Shape& shape) {
    return (static_cast<std::size_t>(shape.op) * kTypeCount) + static_cast<std::size_t>(shape.domain);
  }

  const Family& prepared(Op family) const {
    const Family* ready = ready_[static_cast<std::size_t>(family)].load(std::memory_order_acquire);
    return ready != nullptr ? *ready : prepare(family);
  }
  const Family& prepare(Op family) const;

  std::vector<Rewrite> given_;
  std::vector<std::shared_ptr<const Context>> owners_;
  /// Those of `given_`, in turn. Each waits here for its family.
  mutable std::vector<egraph::MatchProgram> waiting_;
  Deferred deferred_;
  bool may_lower_ = false;
  Bucket no_rules_;

  /// Guards what is mutable. A family does not change once it is ready.
  mutable std::mutex mutex_;
  mutable std::array<std::atomic<const Family*>, kOpCount> ready_{};
  mutable std::vector<std::unique_ptr<Family>> families_;
  mutable std::uint32_t compiled_ = 0;
  mutable Context context_;
  /// All deferred rewrites, once someone asks for the list.
  mutable std::optional<std::vector<Rewrite>> listed_;
};

}  // namespace tc
