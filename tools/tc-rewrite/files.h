#pragma once

#include <functional>
#include <string>
#include <string_view>

#include <tc/ir/error.h>
#include <tc/ir/support/limits.h>

namespace tc::cli {

// A path of `-` is the standard stream. On failure each function throws an Error that names the file.

Source read_source(const std::string& path, std::size_t most_bytes = kMaxSourceBytes);

/// Hands over each line, without its line break or a byte-order mark, as soon as it has arrived.
void read_lines(const std::string& path, const std::function<void(std::string_view)>& visit);

/// Replaces the file in one step, so that a failure leaves it as it was.
void write_file(const std::string& path, std::string_view contents);

/// Writes to standard output, unbuffered.
void print(std::string_view text);

}  // namespace tc::cli
