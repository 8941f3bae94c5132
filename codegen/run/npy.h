#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <tc/ir/eval/array.h>

// NumPy's file format. bfloat16 is `V2`, as the ml_dtypes package saves it. All of these throw Error.
namespace tc {

/// Reads versions 1 to 3, in either byte order and either axis order.
Array parse_npy(std::string_view bytes);
std::string to_npy(const Array& array);

Array read_npy(const std::filesystem::path& path);

/// Leaves an existing file as it was unless the whole array is written.
void write_npy(const std::filesystem::path& path, const Array& array);

}  // namespace tc
