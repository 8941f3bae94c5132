#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>

#include <tc/ir/context.h>

// Gives vectors a meaning, as scalar expressions over a lane. A vector keeps the nodes that it was read with: ramps,
// broadcasts, casts and loads are Verbatim, and operators on them have the type Opaque.
//
//   A[Ramp(i, 2, 4)] * Broadcast(x, 4)     has 4 lanes, and lane k is     A[i + k * 2] * x
namespace tc {

struct VectorType {
  Type element;
  int lanes;
};

/// The type that is printed as `spelling`, such as `float32<4>`, if that is a vector's.
std::optional<VectorType> vector_type_spelled(std::string_view spelling);

Expr ramp(Context& context, Expr base, Expr stride, int lanes);
Expr broadcast(Context& context, Expr value, int lanes);
bool is_broadcast(Expr e);
bool is_ramp_or_broadcast(Expr e);

/// A load with a vector among its indices.
Expr vector_load(Context& context, std::string_view buffer, Type element, Operands indices);
inline bool is_vector_load(Expr e) { return e.op() == Op::Verbatim && e.value().bits != 0; }
inline std::string_view buffer_of_vector_load(Expr e) { return e.text().substr(0, e.text().find('[')); }
inline Type element_of_vector_load(Expr e) { return static_cast<Type>(e.value().bits - 1); }

/// Takes vectors apart, and remembers what it has seen. It recurses to the depth of an expression.
class Vectors {
 public:
  /// The count of what is neither a scalar nor a vector with a meaning: a pointer, say, or a vector variable.
  static constexpr int kNoMeaning = -1;

  explicit Vectors(Context& context) : context_(context) {}

  /// 0 for a scalar.
  int count(Expr e);

  /// What is wrong with the lanes of the outermost operation of `e`. Empty if nothing is.
  std::string fault_of(Expr e);

  /// The scalar in `lane`, an int32 below the count. A scalar is in all its lanes. Null if `e` has no meaning.
  Expr at(Expr e, Expr lane);
  Expr at(Expr e, int lane) { return at(e, context_.integer(Type::Int32, lane)); }

  /// Makes a ramp for `part`, which equals `base + lane * stride` in unbounded integers, or gives null to refuse it.
  using MakeRamp = std::function<Expr(Expr part, Expr base, Expr stride)>;

  /// The vector whose lanes are `scalar`, over the variable `lane`. Null if there is no way to write it.
  Expr vector_of(Expr scalar, Expr lane, int lanes, const MakeRamp& make_ramp);

 private:
  class Writer;

  int count_anew(Expr e);
  Expr at_anew(Expr e, Expr lane);
  Expr in_ramp_or_broadcast(Expr e, Expr lane);

  Context& context_;
  std::unordered_map<Expr, int> counts_;
  /// By the ids of the vector and of the lane.
  std::map<std::pair<std::uint32_t, std::uint32_t>, Expr> scalars_;
  /// The vectors that `at` has taken apart, by the id of the lane and then by the scalar.
  std::unordered_map<std::uint32_t, std::unordered_map<Expr, Expr>> sources_;
};

/// The message for two vectors that meet, or empty if their counts agree or one of them is no vector.
std::string lane_mismatch(int a, int b);

}  // namespace tc
