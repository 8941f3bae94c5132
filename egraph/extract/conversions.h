#pragma once

#include <tc/ir/context.h>

// Literals and casts for written expressions. Each gives null for null.
namespace tc::egraph {

/// An integer literal of type `wanted`, or of int64 if it does not fit. For a wrapping type it is an int32, which
/// `wrapped_to` converts once it meets a value of that type.
Expr integer_literal(Context& context, std::int64_t value, Type wanted);

/// `e` as a `type`, which its value fits. Null unless both are int32 or int64, or they are the same.
Expr with_type(Context& context, Expr e, Type type);

/// The low bits of the integer `e`, as a value of the wrapping `type`.
Expr wrapped_to(Context& context, Expr e, Type type);

}  // namespace tc::egraph
