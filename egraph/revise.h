#pragma once

#include <functional>

#include <tc/egraph/options.h>
#include <tc/ir/stmt.h>

namespace tc::egraph {

/// Runs `step`, which says whether it changed `program`, and returns that. Records it if the options want revisions.
bool revise(Program& program, const Options& options, const std::function<bool()>& step);

}  // namespace tc::egraph
