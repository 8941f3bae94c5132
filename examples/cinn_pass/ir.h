#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

// A compiler's own IR, shaped like CINN's: statements are expressions too, and operands agree in type.
namespace cinn {

enum class Type : std::uint8_t { Void, Bool, Int32, Int64, Float32 };

// clang-format off
enum class Kind : std::uint8_t {
  IntImm, FloatImm, Var,
  Minus, Not, Cast,
  Add, Sub, Mul, Div, Mod, Min, Max, EQ, NE, LT, LE, GT, GE, And, Or,
  Select,
  Load,        // indices...
  Store,       // value, indices...
  For,         // variable, begin, end, body
  IfThenElse,  // condition, then, and perhaps otherwise
  Block,       // statements...
  Intrinsic,   // The pass knows nothing of this one, but whether it has effects.
};
// clang-format on

struct Node;
using Expr = std::shared_ptr<const Node>;

struct Node {
  Kind kind;
  Type type;
  std::vector<Expr> operands = {};
  /// Of a variable, a tensor or an intrinsic.
  std::string name = {};
  std::int64_t integer = 0;
  float real = 0;
  bool has_effects = false;
};

inline Expr make(Node node) { return std::make_shared<const Node>(std::move(node)); }

/// Replaces an expression or a statement with a simpler one that does the same.
void Simplify(Expr* expr);  // NOLINT(readability-identifier-naming): CINN's name for it.

}  // namespace cinn
