#include <tc/tools/tc-rewrite/stats.h>

#include <array>
#include <iomanip>
#include <iostream>
#include <string_view>

namespace tc::cli {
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
};
static_assert(sizeof(Statistics) == kCounters.size() * sizeof(std::int64_t), "kCounters must list every counter");

}  // namespace

void report_statistics(const Statistics& statistics, StatsFormat format) {
  if (format == StatsFormat::Text) {
    for (const auto& [name, field] : kCounters) {
      std::cerr << std::left << std::setw(22) << name << statistics.*field << '\n';
    }
  } else if (format == StatsFormat::Json) {
    std::string_view separator = "{";
    for (const auto& [name, field] : kCounters) {
      std::cerr << separator << '"' << name << "\": " << statistics.*field;
      separator = ", ";
    }
    std::cerr << "}\n";
  }
}

}  // namespace tc::cli
