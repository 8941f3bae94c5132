#include <tc/ir/type.h>

#include <algorithm>
#include <array>

namespace tc {
namespace {

constexpr std::array<std::string_view, kTypeCount> kNames = {"bool",     "int8",    "int16",   "int32",   "int64",
                                                             "uint8",    "uint16",  "uint32",  "uint64",  "float16",
                                                             "bfloat16", "float32", "float64", "unknown", "opaque"};

}  // namespace

Type common_type(Type a, Type b) {
  if (a == b) return a;
  if (!is_known(a) || !is_known(b)) return std::max(a, b);
  if (is_float(a) != is_float(b)) return is_float(a) ? a : b;
  if (bit_width(a) != bit_width(b)) return bit_width(a) > bit_width(b) ? a : b;
  if (is_float(a)) return Type::Float32;
  return is_unsigned(a) ? a : b;
}

std::string_view type_name(Type type) { return kNames[static_cast<int>(type)]; }

std::optional<Type> type_named(std::string_view name) {
  for (int i = 0; is_known(static_cast<Type>(i)); ++i) {
    if (kNames[i] == name) return static_cast<Type>(i);
  }
  return std::nullopt;
}

}  // namespace tc
