#pragma once

#include <string>

namespace tc::rules {

/// A digest of the machine code that proves rules in this process: this library's and Z3's.
const std::string& build_identity();

}  // namespace tc::rules
