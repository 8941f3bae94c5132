#pragma once

#include <string>

#include <tc/ir/stmt.h>

namespace tc {

// CINN's printed form. Reading the text back gives the same IR.
TC_EXPORT std::string to_string(Value value);
TC_EXPORT std::string to_string(Expr expr);
TC_EXPORT std::string to_string(const Program& program);

}  // namespace tc
