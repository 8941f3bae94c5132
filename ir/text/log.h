#pragma once

#include <string>
#include <vector>

#include <tc/ir/text/parser.h>

namespace tc {

/// Reads each dump in a log on its own, in order. Locations are the log's. A text that is IR from start to end is one
/// dump. A fragment that only resembles IR, or is damaged or cut off, is skipped with a line in `notes`, or is an error
/// if that is null. Throws Error if no dump is left.
std::vector<Program> parse_log(Context& context, const Source& log, const Declarations& declarations = {},
                               std::vector<std::string>* notes = nullptr);

/// Whether a text that `parse_program` rejects has a log's line prefixes, or prose around a dump.
bool looks_like_log(const Source& source);

}  // namespace tc
