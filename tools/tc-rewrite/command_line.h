#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tc/tools/tc-rewrite/request.h>

namespace tc::cli {

/// Reads the words after the program's name. Returns nothing if they ask for help, which it prints. Throws UsageError.
std::optional<Request> parse_command_line(const std::vector<std::string>& words);

}  // namespace tc::cli
