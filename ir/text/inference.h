#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <tc/ir/stmt.h>
#include <tc/ir/text/scope.h>

namespace tc::text {

/// The type that CINN gives a name by convention: int64 for `S0`, `S1`, ... and int32 for a thread or block index.
std::optional<Type> conventional_type(std::string_view name);

/// The types that the uses of a dump's undeclared names reveal. A name that is absent has none.
struct InferredTypes {
  NameMap<Type> variables;
  NameMap<Type> buffers;
};

/// Reads the uses in code whose undeclared names are typed Unknown. The names in the result belong to its Context.
InferredTypes infer_types(Expr expr);

/// Does not enter the functions among `stmts`: each has names of its own.
InferredTypes infer_types(const std::vector<Stmt>& stmts);

}  // namespace tc::text
