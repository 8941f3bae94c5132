#pragma once

#include <tc/ir/declaration.h>
#include <tc/ir/stmt.h>

namespace tc {

/// The parameters, free variables, buffers and unknown functions of `program`, with the types they have there. An
/// expression that is read with these declarations speaks of the same things.
Declarations free_names(const Program& program);

/// Each variable of `roots` once, from left to right. A null root has none.
std::vector<Expr> variables_in(std::vector<Expr> roots);

/// The entry of an unknown function in Declarations. No variable or buffer can have this name.
inline std::string callee_key(std::string_view function) { return std::string(function) + "(...)"; }
inline bool is_callee_key(std::string_view name) { return name.ends_with("(...)"); }

/// What gives other calls of the same unknown function the types of `call`.
Declaration declaration_of(Expr call);

}  // namespace tc
