#include <tc/ir/eval/array.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include <tc/ir/error.h>
#include <tc/ir/eval/floats.h>
#include <tc/ir/support/limits.h>

namespace tc {
namespace {

/// More than any machine can address, and small enough that no size in bytes overflows.
constexpr std::size_t kMaxElements = std::size_t{1} << 48;

template <class Stored>
Stored read(const std::byte* bytes) {
  Stored stored{};
  std::memcpy(&stored, bytes, sizeof stored);
  return stored;
}

template <class Stored>
void write(Stored stored, std::byte* bytes) {
  std::memcpy(bytes, &stored, sizeof stored);
}

}  // namespace

Value read_value(Type type, const std::byte* bytes) {
  // clang-format off
  switch (type) {
    case Type::Bool: return Value::boolean(read<std::uint8_t>(bytes) != 0);
    case Type::Int8: return Value::integer(type, read<std::int8_t>(bytes));
    case Type::Int16: return Value::integer(type, read<std::int16_t>(bytes));
    case Type::Int32: return Value::integer(type, read<std::int32_t>(bytes));
    case Type::UInt8: return {type, read<std::uint8_t>(bytes)};
    case Type::UInt16: return {type, read<std::uint16_t>(bytes)};
    case Type::UInt32: return {type, read<std::uint32_t>(bytes)};
    case Type::Float16: case Type::BFloat16: return Value::real(type, decode_half(type, read<std::uint16_t>(bytes)));
    case Type::Float32: return Value::real(type, read<float>(bytes));
    case Type::Float64: return Value::real(type, read<double>(bytes));
    default: return {type, read<std::uint64_t>(bytes)};
  }
  // clang-format on
}

void write_value(Value value, std::byte* bytes) {
  if (value.type == Type::Float32) return write(static_cast<float>(value.as_double()), bytes);
  if (is_half(value.type)) return write(encode_half(value.type, value.as_double()), bytes);
  // clang-format off
  switch (byte_width(value.type)) {
    case 1: return write(static_cast<std::uint8_t>(value.bits), bytes);
    case 2: return write(static_cast<std::uint16_t>(value.bits), bytes);
    case 4: return write(static_cast<std::uint32_t>(value.bits), bytes);
    default: return write(value.bits, bytes);
  }
  // clang-format on
}

Array::Array(Type element, std::vector<std::int64_t> shape) : element_(element), shape_(std::move(shape)) {
  const auto refusal = [&](std::string_view why) {
    return Error(fmt::format("{}[{}] {}", type_name(element_), fmt::join(shape_, ", "), why));
  };
  if (std::ranges::find(shape_, 0) != shape_.end()) size_ = 0;
  for (const std::int64_t extent : shape_) {
    if (extent < 0) throw refusal("has a negative extent");
    if (__builtin_mul_overflow(size_, extent, &size_) || size_ > kMaxElements) throw refusal("does not fit in memory");
  }
  // Asking the system for the limit takes longer than making a small array.
  if (const std::size_t limit = byte_size() > kMebibyte ? buffer_memory_limit() : kMebibyte; byte_size() > limit) {
    throw refusal("does not fit in memory: it needs " + beyond_buffer_memory(static_cast<double>(byte_size()), limit));
  }
  try {
    lines_.resize((byte_size() / sizeof(Line)) + 1);
  } catch (const std::bad_alloc&) {
    throw refusal("does not fit in memory");
  }
}

bool operator==(const Array& a, const Array& b) {
  if (a.element_ != b.element_ || a.shape_ != b.shape_) return false;
  for (std::size_t offset = 0; offset < a.size_; ++offset) {
    if (a.get(offset) != b.get(offset)) return false;
  }
  return true;
}

}  // namespace tc
