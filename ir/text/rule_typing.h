#pragma once

#include <optional>
#include <span>
#include <string_view>

#include <tc/ir/context.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/syntax.h>

namespace tc::text {

struct TypedName {
  std::string_view name;
  Type type = Type::Int32;
};

/// Types one expression of a rule. Only `variables`, built-in functions and `functions` may be named; `gcd`, `pow2` and
/// `log2` exist on integers. A number without a suffix takes the type of its neighbour, or else `expected`; one with a
/// fraction takes only float types, and an integer only types that hold it. No spelling is kept. Throws Error, located
/// in `source`.
Expr type_rule_expr(Context& context, const Source& source, const Syntax& syntax, std::span<const TypedName> variables,
                    std::optional<Type> expected = std::nullopt, const Declarations* functions = nullptr);

}  // namespace tc::text
