#pragma once

#include <tc/ir/context.h>
#include <tc/ir/declaration.h>
#include <tc/ir/error.h>
#include <tc/ir/stmt.h>

namespace tc {

/// Lets a text call `definition`. A variable may have the same name.
void declare_function(const Definition& definition, Declarations& declarations);

/// Reads and type-checks a whole file. Throws Error.
TC_EXPORT Program parse_program(Context& context, const Source& source, const Declarations& declarations = {});

/// Reads and type-checks one expression. Undeclared variables are int32, whatever their names. Throws Error.
TC_EXPORT Expr parse_expr(Context& context, const Source& source, const Declarations& declarations = {});

/// Reads `NAME=TYPE`, `NAME=TYPE[EXTENT,...]` or `NAME=pure TYPE(TYPE,...)` into `declarations`. Throws Error.
TC_EXPORT void parse_declaration(Context& context, const Source& source, Declarations& declarations);

}  // namespace tc
