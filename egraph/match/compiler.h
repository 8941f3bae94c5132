#pragma once

#include <vector>

#include <tc/egraph/match/program.h>

namespace tc::egraph {

/// A program for each spelling of the left side, and none if the normal form leaves nothing of it to match, as with
/// `x + 0`. Throws Error if its variables cannot be determined. The programs point to `rewrite` and into `context`.
std::vector<MatchProgram> compile(Context& context, const Rewrite& rewrite, Guards guards = Guards::Early);

}  // namespace tc::egraph
