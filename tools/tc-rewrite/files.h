#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/error.h>
#include <tc/ir/support/limits.h>

namespace tc::cli {

// A path of `-` is the standard stream. On failure each function throws an Error that names the file.

Source read_source(const std::string& path, std::size_t most_bytes = kMaxSourceBytes);
std::vector<Source> read_sources(const std::vector<std::string>& paths);

/// Hands over each line, without its line break or a byte-order mark, as soon as it has arrived.
void read_lines(const std::string& path, const std::function<void(std::string_view)>& visit);

/// Writes to standard output, unbuffered.
void print(std::string_view text);

}  // namespace tc::cli
