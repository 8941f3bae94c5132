#pragma once

#include <tc/egraph/statistics.h>
#include <tc/tools/tc-rewrite/request.h>

namespace tc::cli {

/// Writes to standard error.
void report_statistics(const Statistics& statistics, StatsFormat format);

}  // namespace tc::cli
