#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tc/egraph/options.h>
#include <tc/egraph/rule_set.h>
#include <tc/egraph/statistics.h>
#include <tc/egraph/trace.h>

// Turns traces into text for people and for other tools. Each result is whole lines.
namespace tc::report {

/// The trace of one input, and the name that messages call that input by.
struct NamedTrace {
  std::string name;
  Trace trace;
};

/// Each change, with its steps. Needs `wanted.explanations`.
std::string explain(const NamedTrace& input);

/// What became of each match of `rule`, or why it had none. Needs `wanted.attempts_of`, and the options that were used.
std::string why_not(const Rewrite& rule, const Options& options, const std::vector<NamedTrace>& inputs);

// The e-graphs of all the inputs as one document. These need `wanted.graphs`.
std::string graphs_as_text(const std::vector<NamedTrace>& inputs);
std::string graphs_as_dot(const std::vector<NamedTrace>& inputs);
/// In the format of egraph-serialize.
std::string graphs_as_json(const std::vector<NamedTrace>& inputs);

// The counters, and the work of all the traces together. These need `wanted.work`.
std::string statistics_as_text(const Statistics& statistics, const std::vector<NamedTrace>& inputs);
std::string statistics_as_json(const Statistics& statistics, const std::vector<NamedTrace>& inputs);

enum class Colour : std::uint8_t { None, Ansi };

/// Empty if the texts have the same lines.
std::string unified_diff(std::string_view name, std::string_view before, std::string_view after,
                         Colour colour = Colour::None);

}  // namespace tc::report
