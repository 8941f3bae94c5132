#pragma once

#include <string>
#include <string_view>

namespace tc {

/// Gives the file new contents in one step, so that a failure or a signal leaves it as it was and no other file behind.
/// It keeps its permissions, and a symbolic link stays a link. A device, a pipe or an open descriptor such as
/// `/dev/stdout` is written to as it is. Throws Error.
void replace_file(const std::string& path, std::string_view contents);

/// Writes all of `text`. Throws an Error that calls the file `name`.
void write_all(int descriptor, std::string_view text, const std::string& name);

}  // namespace tc
