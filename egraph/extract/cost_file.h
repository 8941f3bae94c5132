#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tc/egraph/extract/cost_model.h>

namespace tc {

/// What a cost file says.
struct Costs {
  /// The table that it changes. If unset, that of the target.
  std::optional<Target> base;
  std::vector<std::pair<int egraph::CostTable::*, int>> entries;
  /// Built-in and defined ones, by name.
  std::map<std::string, int, std::less<>> functions;

  egraph::CostTable applied_to(egraph::CostTable table) const;
};

}  // namespace tc
