#pragma once

#include <string_view>

// The names that compilers and their standard headers have taken.
namespace tc {

/// A keyword, a built-in variable, a type of `<stdint.h>` or a macro of standard C: nothing may have this name.
bool is_reserved_word(std::string_view name);

/// It has the look of a macro from some other header.
bool may_be_macro(std::string_view name);

/// The C library has a function, a type or a variable of this name.
bool is_c_library_name(std::string_view name);

/// The same for CUDA's headers and for PTX.
bool is_cuda_name(std::string_view name);

}  // namespace tc
