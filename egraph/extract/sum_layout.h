#pragma once

#include <boost/container/small_vector.hpp>
#include <span>

#include <tc/egraph/extract/cost_model.h>

namespace tc::egraph {

/// How a sum becomes a tree: terms with one coefficient share its multiplication, and outer-loop terms come first, so
/// that partial sums can be hoisted.
class SumLayout {
 public:
  /// `scale * (first term +- the others)`. The scale has the sign of the first term's coefficient.
  struct Group {
    std::int64_t scale;
    std::uint32_t first;
    std::uint32_t count;
    ClassId oldest;
    std::uint8_t level;
  };

  /// Without `shares_multiplications` each term is a group.
  SumLayout(const EGraph& graph, const Form& sum, bool shares_multiplications = true);

  std::span<const Group> groups() const { return {groups_.data(), groups_.size()}; }
  std::span<const Term> terms(const Group& group) const { return {terms_.data() + group.first, group.count}; }

  std::int64_t cost_as_value(const CostModel& model) const;

  /// Of comparing the sum with 0 by `op`, with the subtracted groups moved to the other side.
  std::int64_t cost_as_test(const CostModel& model, Op op) const;

 private:
  std::int64_t cost_of_groups(const CostModel& model) const;
  std::uint8_t level() const { return groups_.empty() ? 0 : groups_.back().level; }

  boost::container::small_vector<Term, 8> terms_;
  boost::container::small_vector<Group, 8> groups_;
  std::int64_t constant_;
};

}  // namespace tc::egraph
