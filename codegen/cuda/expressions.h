#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include <tc/codegen/cuda/scalars.h>
#include <tc/codegen/cuda/writer.h>

namespace tc::cuda {

struct Variable {
  std::string name;
  Type type = Type::Int32;
};

struct Memory {
  std::string name;
  /// The type that flat offsets are computed in, and that `extents` have.
  Type offset_type = Type::Int64;
  std::vector<Code> extents;
};

/// Spells expressions. One that is too large for a line is first computed in steps, through the writer.
class Expressions {
 public:
  Expressions(Writer& writer, Scalars& scalars) : writer_(writer), scalars_(scalars) {}

  /// `expr`, converted to `type`.
  Code code(Expr expr, Type type);

  /// The element that a Load names, to assign to.
  Code cell(Expr access);

  /// Whether `code` writes no lines for `expr`.
  bool fits_line(Expr expr);

  ScopedMap<std::string_view, Variable> variables;
  ScopedMap<std::string, Memory> buffers;

 private:
  using Steps = ScopedMap<Expr, std::string>;

  Code operand(Expr expr, Type type);
  Code spell(Expr expr);
  Code element(Expr access);
  std::string step(Expr expr);
  std::string lazy_step(Expr expr);
  std::size_t tree_size(Expr expr);

  Writer& writer_;
  Scalars& scalars_;
  /// The temporaries that are certain to have been computed here, within the current expression.
  Steps steps_;
  std::unordered_map<Expr, std::size_t> tree_sizes_;
};

}  // namespace tc::cuda
