#pragma once

#include <boost/rational.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>

namespace tc::cuda {

inline constexpr std::int64_t kInt32Max = std::numeric_limits<std::int32_t>::max();

/// A sum of positive multiples of products of sizes, each of which is at least 1; or unknown, which absorbs arithmetic.
/// Powers may be negative, so that `(n + 255) / S1 * S1` keeps the bound `n + 255`.
class Magnitude {
 public:
  /// The power of each size, by its number.
  using Powers = std::map<std::size_t, int>;
  using Coefficient = boost::rational<std::int64_t>;
  using Terms = std::map<Powers, Coefficient>;

  /// Unknown.
  Magnitude() = default;
  /// `number` must not be negative.
  static Magnitude constant(std::int64_t number);
  static Magnitude size(std::size_t number);

  bool known() const { return known_; }
  bool is_constant() const;
  const Terms& terms() const { return terms_; }

  /// Roughly, its value when every size is `size`. Infinite if unknown.
  double at(double size) const;

  /// One that is no smaller, with whole coefficients and no negative power.
  Magnitude rounded_up() const;
  /// Whether it is certain to be no smaller than `other`. Both must be rounded up.
  bool covers(const Magnitude& other) const;

  friend Magnitude operator+(Magnitude a, const Magnitude& b);
  friend Magnitude operator*(const Magnitude& a, const Magnitude& b);
  /// Unknown unless `b` has a single term.
  friend Magnitude operator/(const Magnitude& a, const Magnitude& b);
  /// No smaller than either.
  friend Magnitude join(Magnitude a, const Magnitude& b);

 private:
  void add(const Powers& powers, Coefficient coefficient);

  bool known_ = false;
  Terms terms_;
};

}  // namespace tc::cuda
