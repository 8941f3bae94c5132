#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>

#include <tc/ir/expr.h>

namespace tc {

/// The values of variables, by name. Each converts to its variable's type.
using Valuation = std::map<std::string, Value, std::less<>>;

enum class Meaning : std::uint8_t {
  /// What a program means (docs/semantics.md).
  Machine,
  /// What a rule means (ir/smt/solver.h). int32 and int64 are one unbounded type, so a result of either is given as an
  /// int64, and there is none if it does not fit: evaluate `a == b` to compare two such.
  Total,
  /// Like Total, but an integer division by zero is undefined.
  Unbounded,
};

/// What keeps an operation from having a value.
enum class Fault : std::uint8_t {
  Other,
  DivisionByZero,
  /// Of an int32 or int64.
  Overflow,
  /// A count outside the width of the type.
  LongShift,
};

struct Outcome {
  /// Empty where the expression is undefined, or where its total meaning rests on an unknown function.
  std::optional<Value> value;
  /// Why there is no value.
  std::string reason;
  /// The digits of a result that has no `value` only because it does not fit int64.
  std::string large_number = {};
  Fault fault = Fault::Other;
  /// The type of the operation that has the fault.
  Type fault_type = Type::Unknown;
};

/// Gives the value of `load`, in its type, at these indices.
using ReadCell = std::function<Outcome(Expr load, std::span<const Value> indices)>;

/// `select`, `and` and `or` are lazy. An extern call, a variable that `variables` lacks, and a load without `read` have
/// no value.
Outcome evaluate(Expr expr, const Valuation& variables = {}, Meaning meaning = Meaning::Machine,
                 const ReadCell& read = {});

/// For a message, without a mark of its type: `3`, `-0.0`, `nan`, `true`.
std::string number_text(Value value);

/// As in `i = 3, x = 0.5`.
std::string values_text(const Valuation& variables);

}  // namespace tc
