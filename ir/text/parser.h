#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/error.h>
#include <tc/ir/stmt.h>

namespace tc {

/// What the caller knows about a name that the text does not declare.
struct Declaration {
  Type type = Type::Int32;
  /// Present for a buffer whose shape is given.
  std::optional<std::vector<Expr>> shape;
  /// For a defined function, its choices of types. See `declare_function`.
  std::vector<std::shared_ptr<const Definition>> definitions = {};
};

using Declarations = std::map<std::string, Declaration, std::less<>>;

/// Lets a text call `definition`. A variable may have the same name.
void declare_function(const Definition& definition, Declarations& declarations);

/// Reads and type-checks a whole file. Throws Error.
TC_EXPORT Program parse_program(Context& context, const Source& source, const Declarations& declarations = {});

/// Reads and type-checks one expression. Undeclared variables are int32, whatever their names. Throws Error.
TC_EXPORT Expr parse_expr(Context& context, const Source& source, const Declarations& declarations = {});

/// Reads `NAME=TYPE` or `NAME=TYPE[EXTENT,...]` into `declarations`. Throws Error.
TC_EXPORT void parse_declaration(Context& context, const Source& source, Declarations& declarations);

/// The parameters, free variables and buffers of `program`, with the types they have there. An expression that is read
/// with these declarations speaks of the same variables.
Declarations free_names(const Program& program);

}  // namespace tc
