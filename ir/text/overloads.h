#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <tc/ir/definition.h>
#include <tc/ir/text/parser.h>

// Chooses the types at which a defined function is called.
namespace tc::text {

using Definitions = std::span<const std::shared_ptr<const Definition>>;

/// Empty if `declarations` is null or has no such function.
Definitions definitions_named(const Declarations* declarations, std::string_view name);

struct Argument {
  Expr value;
  /// For a number without a suffix: the types that it can take, and its value in each.
  std::vector<Value> readings;
};

/// The call that needs the least conversion, or null. An argument may widen, but in a rule only from int32 to int64.
/// In a rule an int64 also stands for an int32.
Expr best_call(Context& context, Definitions definitions, std::span<const Argument> arguments, bool in_rule);

/// Why `best_call` found none.
std::string why_no_call(Definitions definitions, std::span<const Argument> arguments);

/// Whether the parameter at `position` is an integer at every choice of types.
bool takes_integer(Definitions definitions, std::size_t position);

}  // namespace tc::text
