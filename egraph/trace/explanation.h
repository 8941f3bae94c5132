#pragma once

#include <tc/egraph/trace.h>
#include <tc/egraph/trace/replay.h>

namespace tc::egraph {

/// Finds the facts and the steps that the output needs, by replaying without each in turn.
///
/// Normal forms hide which unions a result rests on: flattening a sum uses many without naming one. Replaying needs no
/// such record, and the steps that it leaves are known to be enough, because they were run.
Trace::Explanation explain(Replay replay);

}  // namespace tc::egraph
