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

// Calls that exist only in a rule file, and that typing replaces. A defined function hides each.

/// `width(x)` is the number of bits in the type of `x`, as a number without a suffix.
inline constexpr std::string_view kWidth = "width";
/// `bits(x)` is a bit cast to the unsigned type as wide as `x`.
inline constexpr std::string_view kBits = "bits";
/// `bit_cast_like(value, x)` is a bit cast to the type of `x`.
inline constexpr std::string_view kBitCastLike = "bit_cast_like";

/// Whether `node` calls `name`, and none of `functions`, which may be null, has that name.
bool calls_built_in(const Syntax& node, std::string_view name, const Declarations* functions);

/// Types one expression of a rule. Only `variables`, built-in functions and `functions` may be named; the rule-only
/// functions exist. A number without a suffix takes the type of its neighbour, or else `expected`; one with a
/// fraction takes only float types, and an integer only types that hold it. No spelling is kept. Throws Error, located
/// in `source`.
Expr type_rule_expr(Context& context, const Source& source, const Syntax& syntax, std::span<const TypedName> variables,
                    std::optional<Type> expected = std::nullopt, const Declarations* functions = nullptr);

}  // namespace tc::text
