#pragma once

#include <string>

#include <tc/ir/stmt.h>

namespace tc {

// CINN's printed form. Reading the text back gives the same IR.
std::string to_string(Value value);
std::string to_string(Expr expr);
std::string to_string(const Program& program);

}  // namespace tc
