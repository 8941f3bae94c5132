#pragma once

#include <cstdint>
#include <set>
#include <string>

#include <tc/codegen/cuda/prelude.h>
#include <tc/ir/expr.h>

namespace tc::cuda {

/// A C++ expression.
struct Code {
  std::string text;
  /// Needs parentheses to be an operand.
  bool compound = false;
  /// How tightly its last operator binds, if a reader can be expected to know; else 0.
  int binding = 0;

  std::string operand() const { return compound ? '(' + text + ')' : text; }
};

Code infix(const Code& x, std::string_view symbol, const Code& y);

/// Where code runs. The host has none of the device's intrinsics.
enum class Side : std::uint8_t { Device, Host };

/// Spells operations on scalars. The C++ type of each result is exactly that of its IR type, so nothing stays promoted.
class Scalars {
 public:
  Scalars(bool fast_math, Side side) : fast_math_(fast_math), side_(side) {}

  std::string type(Type type);
  Code literal(Value value);
  Code convert(const Code& x, Type from, Type to);

  Code unary(Op op, Type type, const Code& x);
  /// On operands of `type`. An ordering, a `min` or a `max` of floats that `hides_order` keeps its comparison from the
  /// device's compiler.
  Code binary(Op op, Type type, const Code& x, const Code& y, bool hides_order = false);

  /// A function of one argument ignores `y`.
  Code call(Function function, Type type, const Code& x, const Code& y);
  Code fma(Type type, const Code& x, const Code& y, const Code& z);
  Code bit_cast(const Code& x, Type from, Type to);

  void require(Helper needed) { helpers_.insert(needed); }
  /// What the code so far needs.
  const std::set<Helper>& helpers() const { return helpers_; }

 private:
  Code cast(Type to, const Code& x);
  Code wrapped(Type type, const Code& promoted);
  Code helper(Helper needed, const char* name, const Code& x);
  Code helper(Helper needed, const char* name, const Code& x, const Code& y);
  Code half_helper(const char* name, const Code& x);
  /// The function that the device calls `__name`.
  std::string intrinsic(const std::string& name);
  Code float_literal(Type type, double number);
  Code opaque_order(Op op, const Code& x, const Code& y);
  Code integer_binary(Op op, Type type, const Code& x, const Code& y);
  Code float_binary(Op op, Type type, const Code& x, const Code& y);
  Code integer_call(Function function, Type type, const Code& x, const Code& y);
  Code float_call(Function function, Type type, const Code& x, const Code& y);

  bool fast_math_;
  Side side_;
  std::set<Helper> helpers_;
};

}  // namespace tc::cuda
