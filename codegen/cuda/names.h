#pragma once

#include <string>
#include <string_view>

namespace tc::cuda {

/// `name`, changed if need be so that it can name a variable in CUDA C++.
std::string variable_name(std::string_view name);

/// The same for a kernel, which also must not clash with the functions that CUDA declares.
std::string entry_name(std::string_view name);

}  // namespace tc::cuda
