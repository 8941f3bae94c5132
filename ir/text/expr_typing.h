#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <tc/ir/context.h>
#include <tc/ir/text/inference.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/scope.h>
#include <tc/ir/text/syntax.h>

namespace tc::text {

/// What kind of text is being read, which decides what an undeclared name is.
enum class TextKind : std::uint8_t {
  /// It has the type that convention or its uses give it.
  Dump,
  /// It is an error, unless it is a thread index.
  TypedFunction,
  /// A variable is int32.
  Expression,
  /// It is an error. See `type_rule_expr`.
  Rule,
};

struct Environment {
  TextKind kind = TextKind::Dump;
  Symbols scope;
  /// Consulted in this order for a name that is not in scope. Either may be null.
  const Declarations* declarations = nullptr;
  const InferredTypes* inferred = nullptr;
};

/// Checks `syntax` and builds its expression. Only a rule's literals heed `expected`. Throws Error.
Expr type_expr(Context& context, const Source& source, const Environment& environment, const Syntax& syntax,
               std::optional<Type> expected = std::nullopt);

// `type_expr` for an expression in a role that allows only some types.
Expr type_condition(Context& context, const Source& source, const Environment& environment, const Syntax& syntax);
Expr type_loop_bound(Context& context, const Source& source, const Environment& environment, const Syntax& syntax);
Expr type_extent(Context& context, const Source& source, const Environment& environment, const Syntax& syntax);

}  // namespace tc::text
