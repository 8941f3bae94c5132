#pragma once

#include <functional>
#include <optional>
#include <vector>

#include <tc/codegen/cuda/scalars.h>
#include <tc/codegen/cuda/writer.h>

namespace tc::cuda {

struct Variable {
  std::string name;
  Type type = Type::Int32;
  /// See `Expressions::is_input`.
  bool is_input = false;
};

struct Memory {
  std::string name;
  /// The type that flat offsets are computed in, and that `extents` have.
  Type offset_type = Type::Int64;
  std::vector<Code> extents;
  /// A parameter that the kernel never writes.
  bool is_input = false;
};

/// Whether `expr` divides integers by anything but a literal other than 0.
bool may_divide_by_zero(Expr expr);

/// Spells expressions. One that is too large for a line is first computed in steps, through the writer.
class Expressions {
 public:
  Expressions(Writer& writer, Scalars& scalars) : writer_(writer), scalars_(scalars) {}

  /// `expr`, converted to `type`.
  Code code(Expr expr, Type type);

  /// The element that a Load names, to assign to.
  Code cell(Expr access);

  /// Whether `code` writes no lines for `expr`.
  static bool fits_line(Expr expr);

  /// Whether `expr` is float arithmetic on the kernel's float inputs. A compiler can then reduce it neither to a
  /// constant nor to a `min` or `max`.
  bool is_input(Expr expr);

  /// If set, each integer divisor that may be 0 is passed through it.
  std::function<Code(const Code&)> check_divisor;
  ScopedMap<std::string_view, Variable> variables;
  ScopedMap<std::string, Memory> buffers;

 private:
  using Steps = ScopedMap<Expr, std::string>;

  Code operand(Expr expr, Type type);
  Code spell(Expr expr);
  Code by_multiplier(Expr call);
  Code order(Expr expr, Expr otherwise);
  bool is_folded_rightly(Expr smaller, Expr larger, bool is_strict, Expr otherwise);
  Code element(Expr access);
  std::string step(Expr expr);
  std::string lazy_step(Expr expr);

  Writer& writer_;
  Scalars& scalars_;
  /// The temporaries that are certain to have been computed here, within the current expression.
  Steps steps_;
};

}  // namespace tc::cuda
