#pragma once

#include <optional>

#include <tc/egraph/match/program.h>

namespace tc::egraph {

/// Empty if the normal form leaves nothing of the left side to match, as with `x + 0`. Throws Error if its variables
/// cannot be determined. The program points to `rewrite` and into `context`.
std::optional<MatchProgram> compile(Context& context, const Rewrite& rewrite, Guards guards = Guards::Early);

}  // namespace tc::egraph
