#include <tc/egraph/decide/overflow_points.h>

#include <algorithm>
#include <boost/container/static_vector.hpp>

// Most values that extraction asks about can overflow, and the bounds procedure is slow to find out. Sample points lie
// near 0, where nothing does. So each point moves one variable of the value, up or down, to where the value first
// leaves its type. An index is nearly linear far from 0, so two steps of the secant method find that place.
//
// For example, the input computes `x + y`, and the question is `x + y + 6`. A point with y = 2 moves to x = 2^31 - 8,
// where the first fits int32 and the second does not.
namespace tc::egraph {
namespace {

/// Each takes two points.
using Variables = boost::container::static_vector<ClassId, kLaneCount / 2>;

void collect_variables(const EGraph& graph, ClassId id, std::uint64_t& support_left, Variables& found) {
  const Node& node = graph.node(graph.origin(id));
  if ((graph[id].support & support_left) == 0 || found.size() == found.capacity()) return;
  if (node.shape.is_leaf()) {
    const Range& range = graph[id].range;
    if (node.shape.exact == Type::Int32 && range.modulus == 1 && range.hi - range.lo >= kWideBound) found.push_back(id);
  }
  const std::uint64_t support = graph[id].support;
  for (const Term& operand : node.operands) collect_variables(graph, operand.id, support_left, found);
  support_left &= ~support;
}

/// Where the moving variable of each point stands, and the value there.
struct Probe {
  Lanes at;
  Lanes value;
};

}  // namespace

bool finds_overflow(const EGraph& graph, Samples& samples, const Fit& goal, std::span<const Fit> known) {
  if (goal.type != Type::Int32 || !samples.satisfies_facts()) return false;
  Variables variables;
  std::uint64_t support = graph[goal.value].support;
  collect_variables(graph, goal.value, support, variables);
  if (variables.empty()) return false;

  const auto variable_of = [&](std::size_t lane) { return variables[(lane / 2) % variables.size()]; };
  const auto move_to = [&](const Lanes& at) {
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) samples.set(variable_of(lane), lane, at[lane]);
  };
  Probe inside{.value = samples.of(goal.value)};
  Probe outside;
  for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
    const Range& range = graph[variable_of(lane)].range;
    inside.at[lane] = samples.of(variable_of(lane))[lane];
    outside.at[lane] = static_cast<std::int64_t>(lane % 2 == 0 ? range.hi : range.lo);
  }
  const Lanes start = inside.at;
  move_to(outside.at);
  outside.value = samples.of(goal.value);

  const Range limits = Range::of_type(goal.type);
  for (int step = 0; step < 2; ++step) {
    Probe next = outside;
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
      if (fits_int32(outside.value[lane]) || !fits_int32(inside.value[lane])) continue;
      const Wide first_outside = outside.value[lane] > 0 ? limits.hi + 1 : limits.lo - 1;
      next.at[lane] -= static_cast<std::int64_t>(
          trunc_div((outside.value[lane] - first_outside) * (outside.at[lane] - inside.at[lane]),
                    Wide{outside.value[lane]} - inside.value[lane]));
    }
    if (next.at == outside.at) break;
    move_to(next.at);
    next.value = samples.of(goal.value);
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) {
      Probe& end = fits_int32(next.value[lane]) ? inside : outside;
      end.at[lane] = next.at[lane];
      end.value[lane] = next.value[lane];
    }
  }
  move_to(outside.at);

  const auto failing = [&](const Fit& fit) {
    std::uint32_t lanes = 0;
    const Lanes& values = samples.of(fit.value);
    for (std::size_t lane = 0; lane < kLaneCount; ++lane) lanes |= std::uint32_t{!fits_int32(values[lane])} << lane;
    return lanes == 0 ? 0 : lanes & samples.different_lanes(Lanes(samples.of(fit.where)), 0);
  };
  std::uint32_t witnesses = failing(goal);
  for (const Fit& fit : known) {
    if (witnesses != 0 && fit.type == Type::Int32) witnesses &= ~failing(fit);
  }
  move_to(start);
  return witnesses != 0;
}

}  // namespace tc::egraph
