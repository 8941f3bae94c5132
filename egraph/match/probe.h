#pragma once

#include <span>
#include <utility>
#include <vector>

#include <tc/egraph/match/program.h>

namespace tc::egraph {

class EGraph;
class Matcher;

/// Finds, among many programs with one root, the few that may match a node.
///
/// Such programs mostly start with the same steps, and then each demands a literal or an operator of its own. A probe
/// runs the shared steps once, and looks up what it finds there.
class Probes {
 public:
  /// What a step demands of a register.
  enum class Demand : std::uint8_t { Constant, Divisor, Node };

  Probes() = default;
  explicit Probes(std::span<const MatchProgram* const> programs);

  /// If so, the programs are too few or too unlike, and each has to be tried.
  bool empty() const { return probes_.empty(); }

  /// The places of the programs that may match the node, in order.
  std::vector<std::uint32_t> candidates(const EGraph& graph, Matcher& matcher, NodeId id) const;

 private:
  struct Probe {
    /// The shared steps, and then a Report.
    MatchProgram program;
    Demand demand;
    /// Each program's key and place, sorted.
    std::vector<std::pair<std::uint64_t, std::uint32_t>> places;

    void look_up(std::uint64_t key, std::vector<std::uint32_t>& found) const;
    void look_up(const EGraph& graph, const Form& form, std::vector<std::uint32_t>& found) const;
  };

  std::vector<Probe> probes_;
  std::vector<std::uint32_t> unprobed_;
};

}  // namespace tc::egraph
