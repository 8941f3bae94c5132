#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <vector>

#include <tc/ir/expr.h>

namespace tc {

/// Draws the values that rules, rewrites and kernels are tried on, and knows the order in which they shrink.
class Sampler {
 public:
  static constexpr int kFullSize = 100;

  /// `bits` is a seeded generator. The literals among `parts` deserve a try, and so do their neighbours.
  explicit Sampler(std::function<std::uint64_t()> bits, Operands parts = {});

  std::size_t below(std::size_t end) { return bits_() % end; }
  bool one_in(std::size_t count) { return below(count) == 0; }

  /// Small numbers at a small `size`. As it grows, also the edges of the type, the literals and any bit pattern.
  Value draw(Type type, int size = kFullSize);

  /// Facts often leave a variable only such values.
  Value draw_near_literal(Type type);

  /// Floats lie in [-1, 1). Integers lie in 1..6, so that they can be divisors, shift counts and most indices.
  Value draw_harmless(Type type);

  /// How hard `value` is to read. Shrinking lowers it.
  double weight(Value value);

  /// Values that weigh less than `value`, the plainest first.
  std::vector<Value> plainer_than(Value value);

 private:
  /// The plainest first.
  const std::vector<Value>& notable(Type type);
  Value any_bits(Type type);

  std::function<std::uint64_t()> bits_;
  std::vector<Value> literals_;
  std::map<Type, std::vector<Value>> notable_;
};

}  // namespace tc
