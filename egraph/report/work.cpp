#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/format.h>

#include <tc/egraph/passes/pass_list.h>
#include <tc/egraph/report/report.h>
#include <tc/egraph/report/text.h>

namespace tc::report {
namespace {

struct Counter {
  std::string_view name;
  std::int64_t Statistics::* field;
};

constexpr std::array kCounters = {
    Counter{"cost_before", &Statistics::cost_before},
    Counter{"cost_after", &Statistics::cost_after},
    Counter{"graphs", &Statistics::graphs},
    Counter{"nodes", &Statistics::nodes},
    Counter{"rounds", &Statistics::rounds},
    Counter{"matches", &Statistics::matches},
    Counter{"applications", &Statistics::applications},
    Counter{"stopped_at_constant", &Statistics::stopped_at_constant},
    Counter{"stopped_saturated", &Statistics::stopped_saturated},
    Counter{"stopped_at_budget", &Statistics::stopped_at_budget},
    Counter{"settled_by_analyses", &Statistics::settled_by_analyses},
    Counter{"refuted_by_samples", &Statistics::refuted_by_samples},
    Counter{"proved_by_bounds", &Statistics::proved_by_bounds},
    Counter{"proved_by_z3", &Statistics::proved_by_z3},
    Counter{"left_open", &Statistics::left_open},
    Counter{"z3_calls", &Statistics::z3_calls},
    Counter{"cache_hits", &Statistics::cache_hits},
    Counter{"fused_loops_split", &Statistics::fused_loops_split},
    Counter{"ranges_split", &Statistics::ranges_split},
    Counter{"values_hoisted", &Statistics::values_hoisted},
    Counter{"values_shared", &Statistics::values_shared},
};
static_assert(sizeof(Statistics) == kCounters.size() * sizeof(std::int64_t), "kCounters must list every counter");

constexpr std::array kStops = {
    Counter{"reached a constant", &Statistics::stopped_at_constant},
    Counter{"saturated", &Statistics::stopped_saturated},
    Counter{"ran out of budget", &Statistics::stopped_at_budget},
};

std::string stop_reason(const Statistics& statistics) {
  std::vector<std::string> parts;
  for (const auto& [words, field] : kStops) {
    if (statistics.*field > 0) parts.push_back(fmt::format("{} {}", counted(statistics.*field, "graph"), words));
  }
  return parts.empty() ? "no graph was searched" : listed(parts);
}

std::vector<std::int64_t> nodes_after_round(const std::vector<NamedTrace>& inputs) {
  std::vector<std::int64_t> total;
  for (const NamedTrace& input : inputs) {
    const std::vector<std::int64_t>& sizes = input.trace.nodes_after_round;
    total.resize(std::max(total.size(), sizes.size()));
    for (std::size_t round = 0; round < sizes.size(); ++round) total[round] += sizes[round];
  }
  return total;
}

struct PassRow {
  std::string_view name;
  int runs = 0;
  int changes = 0;
};

/// The passes that ran, in the order of their list.
std::vector<PassRow> pass_rows(const std::vector<NamedTrace>& inputs) {
  std::vector<PassRow> rows;
  for (const egraph::Pass& pass : egraph::all_passes()) rows.push_back({pass.name});
  for (const NamedTrace& input : inputs) {
    for (const Trace::PassRun& run : input.trace.passes) {
      PassRow& row = *std::ranges::find(rows, run.pass, &PassRow::name);
      ++row.runs;
      row.changes += run.has_changed ? 1 : 0;
    }
  }
  std::erase_if(rows, [](const PassRow& row) { return row.runs == 0; });
  return rows;
}

std::string pass_table(const std::vector<PassRow>& rows) {
  constexpr std::string_view kLine = "{:<24} {:>9} {:>9}\n";
  std::string text = rows.empty() ? "" : '\n' + fmt::format(kLine, "pass", "runs", "changes");
  for (const auto& [name, runs, changes] : rows) text += fmt::format(kLine, name, runs, changes);
  return text;
}

using RuleRow = std::pair<std::string, Trace::RuleWork>;

/// The busiest first. The order rests on counts alone, so it is the same on every run.
std::vector<RuleRow> rule_rows(const std::vector<NamedTrace>& inputs) {
  std::map<std::string, Trace::RuleWork> totals;
  for (const NamedTrace& input : inputs) {
    for (const auto& [name, work] : input.trace.rules) {
      Trace::RuleWork& total = totals[name];
      total.matches += work.matches;
      total.firings += work.firings;
      total.applications += work.applications;
      total.seconds += work.seconds;
    }
  }
  std::vector<RuleRow> rows(totals.begin(), totals.end());
  std::ranges::sort(rows, {}, [](const RuleRow& row) {
    return std::tuple(-row.second.applications, -row.second.matches, std::string_view(row.first));
  });
  return rows;
}

std::string rule_table(const std::vector<RuleRow>& rows) {
  if (rows.empty()) return "";
  std::size_t width = 24;
  for (const RuleRow& row : rows) width = std::max(width, row.first.size());
  const auto line = [width](std::string_view name, const auto& matches, const auto& fired, const auto& applied,
                            std::string_view time) {
    return fmt::format("{:<{}} {:>9} {:>9} {:>13} {:>12}\n", name, width, matches, fired, applied, time);
  };
  const auto time = [](double seconds) { return fmt::format("{:.3f} ms", seconds * 1e3); };

  std::string text = '\n' + line("rule", "matches", "firings", "applications", "time");
  std::int64_t idle = 0;
  double idle_seconds = 0;
  for (const auto& [name, work] : rows) {
    if (work.matches > 0) {
      text += line(name, work.matches, work.firings, work.applications, time(work.seconds));
    } else {
      ++idle;
      idle_seconds += work.seconds;
    }
  }
  return idle == 0 ? text : text + line(fmt::format("({} tried in vain)", idle), 0, 0, 0, time(idle_seconds));
}

}  // namespace

std::string statistics_as_text(const Statistics& statistics, const std::vector<NamedTrace>& inputs) {
  std::string text;
  for (const auto& [name, field] : kCounters) text += fmt::format("{:<22}{}\n", name, statistics.*field);
  text += fmt::format("\nstop reason: {}\n", stop_reason(statistics));
  if (const std::vector<std::int64_t> sizes = nodes_after_round(inputs); !sizes.empty()) {
    text += fmt::format("nodes as loaded and after each round: {}\n", fmt::join(sizes, ", "));
  }
  return text + pass_table(pass_rows(inputs)) + rule_table(rule_rows(inputs));
}

std::string statistics_as_json(const Statistics& statistics, const std::vector<NamedTrace>& inputs) {
  std::string text = "{";
  for (const auto& [name, field] : kCounters) text += fmt::format(R"("{}": {}, )", name, statistics.*field);
  std::vector<std::string> passes;
  for (const auto& [name, runs, changes] : pass_rows(inputs)) {
    passes.push_back(fmt::format(R"("{}": {{"runs": {}, "changes": {}}})", name, runs, changes));
  }
  text += fmt::format(R"("passes": {{{}}}, )", fmt::join(passes, ", "));
  std::vector<std::string> rules;
  for (const auto& [name, work] : rule_rows(inputs)) {
    rules.push_back(fmt::format(R"({}: {{"matches": {}, "firings": {}, "applications": {}, "micros": {:.3f}}})",
                                in_quotes(name), work.matches, work.firings, work.applications, work.seconds * 1e6));
  }
  text += fmt::format(R"("stop_reason": {}, "nodes_after_round": [{}], "rules": {{{}}})",
                      in_quotes(stop_reason(statistics)), fmt::join(nodes_after_round(inputs), ", "),
                      fmt::join(rules, ", "));
  return text + "}\n";
}

}  // namespace tc::report
