#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <tc/ir/value.h>

namespace rc {
class Random;
}

// The single values that property tests draw, and the order in which they shrink.
namespace tc::rules {

/// The largest of RapidCheck's sizes.
inline constexpr int kFullSize = 100;

/// Random choices, from RapidCheck's generator.
class RandomSource {
 public:
  explicit RandomSource(rc::Random& random) : random_(random) {}
  std::uint64_t bits();
  std::size_t below(std::size_t end) { return bits() % end; }
  bool one_in(std::size_t count) { return below(count) == 0; }

 private:
  rc::Random& random_;
};

class TestValues {
 public:
  /// `literals` are numbers that deserve a try, with their neighbours.
  TestValues(Type type, const std::vector<Value>& literals);

  /// Small numbers at a small `size`. As it grows, also the edges of the type, the literals and any bit pattern.
  Value draw(RandomSource& random, int size) const;

  /// How hard `value` is to read. Shrinking lowers it.
  double weight(Value value) const;

  /// Values that weigh less than `value`, the plainest first.
  std::vector<Value> plainer_than(Value value) const;

 private:
  Value any_bits(RandomSource& random) const;

  Type type_;
  /// The plainest first.
  std::vector<Value> notable_;
};

}  // namespace tc::rules
