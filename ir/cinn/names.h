#pragma once

#include <tc/ir/conventions.h>

namespace tc {

inline std::string_view memory_named(std::string_view name) { return conventions_of(Dialect::Cinn).memory_named(name); }

}  // namespace tc
