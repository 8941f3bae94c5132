#pragma once

#include <tc/egraph/analyzer.h>

namespace tc::egraph {

struct WalkContext;

/// Bounds each access under the facts around it, and joins the boxes of one buffer.
BufferRegions regions_of(const WalkContext& walk, Program nest);

}  // namespace tc::egraph
