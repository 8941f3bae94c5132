#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <tc/ir/stmt.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/scope.h>

namespace tc::text {

/// The types that the uses of a dump's undeclared names suggest, or Unknown where another use leaves that in doubt. For
/// an absent name nothing is suggested.
struct InferredTypes {
  NameMap<Type> variables;
  /// By the name of their memory; see `memory_of`.
  NameMap<Type> buffers;
  /// The results of unknown calls.
  NameMap<Type> calls;
};

/// Reads the uses in code whose undeclared names are typed Unknown. The names in the result belong to its Context.
InferredTypes infer_types(Expr expr);

/// Does not enter the functions among `stmts`: each has names of its own.
InferredTypes infer_types(const std::vector<Stmt>& stmts);

/// A variable that `assumption` uses as a float, although `program` has it as an integer that only a guess supports.
/// `declared` holds the names whose types the user gave.
std::optional<std::string_view> guess_doubted_by(Expr assumption, const Program& program, const Declarations& declared);

}  // namespace tc::text
