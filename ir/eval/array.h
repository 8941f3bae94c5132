#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <tc/ir/value.h>

namespace tc {

/// The scalar in the machine's layout at `bytes`.
Value read_value(Type type, const std::byte* bytes);
void write_value(Value value, std::byte* bytes);

/// The contents of a buffer: dense, row-major, in the machine's layout, and aligned for any vector instruction.
class Array {
 public:
  /// All zeros. Throws Error if an extent is negative or the memory cannot be had.
  Array(Type element, std::vector<std::int64_t> shape);

  Type element() const { return element_; }
  const std::vector<std::int64_t>& shape() const { return shape_; }
  /// The number of elements.
  std::size_t size() const { return size_; }
  std::size_t byte_size() const { return size_ * byte_width(element_); }

  std::byte* data() { return reinterpret_cast<std::byte*>(lines_.data()); }
  const std::byte* data() const { return reinterpret_cast<const std::byte*>(lines_.data()); }

  Value get(std::size_t offset) const { return read_value(element_, data() + (offset * byte_width(element_))); }
  /// `value` must have the element type.
  void set(std::size_t offset, Value value) { write_value(value, data() + (offset * byte_width(element_))); }

  /// The same type, shape and values. Any NaN equals any other, and -0.0 differs from 0.0.
  friend bool operator==(const Array& a, const Array& b);

 private:
  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  Type element_;
  std::vector<std::int64_t> shape_;
  std::size_t size_ = 1;
  std::vector<Line> lines_;
};

}  // namespace tc
