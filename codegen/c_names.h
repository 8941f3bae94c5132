#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/kernel/kernel.h>

// Turns the input's names into ones that C, C++ and CUDA compilers take for nothing else.
namespace tc {

/// `name`, changed if need be so that it can name a parameter or a local variable.
std::string variable_name(std::string_view name);

/// Another safe name for one that is taken.
std::string numbered_name(const std::string& name, int number);

enum class Platform : std::uint8_t { Cpu, Cuda };

/// The symbol of each kernel. They are distinct, and a name that can stay as it is does. Throws Error if two kernels
/// have the same name.
std::vector<std::string> function_names(const std::vector<Kernel>& kernels, Platform platform);

/// `variable_name` of each parameter, made distinct in the same way.
std::vector<std::string> parameter_names(const Kernel& kernel);

/// `text`, changed if need be so that it can neither end a comment nor carry it on to the next line.
std::string comment_text(std::string_view text);

}  // namespace tc
