#pragma once

#include <vector>

#include <tc/ir/text/parser.h>

namespace tc {

/// Reads each dump in a log on its own, in order. Locations are the log's. A text that is IR from start to end is one
/// dump. Throws Error if a dump is damaged or cut off, or if there is none.
std::vector<Program> parse_log(Context& context, const Source& log, const Declarations& declarations = {});

/// Whether a text that `parse_program` rejects has a log's line prefixes, or prose around a dump.
bool looks_like_log(const Source& source);

}  // namespace tc
