#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <tc/ir/text/lexer.h>
#include <tc/ir/type.h>

// The ways to write a type: the IR's own, C's, and CINN's for what is not a scalar.
namespace tc::text {

/// The scalar type that `spelling` names in the IR or in C, as `int32`, `int32_t` and `signed int` do.
std::optional<Type> scalar_type_spelled(std::string_view spelling);

/// Whether `name` is a scalar type or a word of one, and so never a variable. `half` or `uint` may be either.
bool is_scalar_type_word(std::string_view name);

/// Whether C code could well mean a type by `name`, as by `ulong`, `half2`, `index_t` or `at::Half`.
bool resembles_type(std::string_view name);

/// One of CINN's accumulators, such as `welford_fp32` or `argidx_fp32_i64`.
bool is_struct_type(std::string_view name);

/// Whether a type can start with `name`: a scalar type, or one of CINN's, such as `void` or `cinn_buffer_t`.
bool is_base_type(std::string_view name);

/// The number of tokens that spell a type, such as `const float32<4>*`, starting `ahead` of the cursor. 0 for no type.
std::size_t type_length(const TokenCursor& tokens, std::size_t ahead = 0);

/// Consumes the type at the cursor and returns its printed form, in which a scalar has the IR's name. Throws Error.
std::string take_type(TokenCursor& tokens);

/// The scalar type whose printed form, with or without `const`, is `spelling`; or else Opaque.
Type type_of_spelling(std::string_view spelling);

}  // namespace tc::text
