#include <tc/ir/cinn/names.h>

namespace tc {

bool is_size_name(std::string_view name) {
  return name.size() > 1 && name[0] == 'S' && name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

bool is_thread_index_name(std::string_view name) {
  const bool has_axis = name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z");
  const std::string_view stem = name.substr(0, name.size() - 2);
  return has_axis && (stem == "threadIdx" || stem == "blockIdx");
}

std::optional<Type> conventional_type(std::string_view name) {
  if (is_size_name(name)) return Type::Int64;
  return is_thread_index_name(name) ? std::optional(Type::Int32) : std::nullopt;
}

std::string_view memory_named(std::string_view name) {
  constexpr std::string_view kAliasSuffix = "__reduce_init";
  while (name.size() > kAliasSuffix.size() && name.ends_with(kAliasSuffix)) name.remove_suffix(kAliasSuffix.size());
  return name;
}

}  // namespace tc
