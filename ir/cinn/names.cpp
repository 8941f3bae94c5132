#include <tc/ir/cinn/names.h>

namespace tc {

bool is_size_name(std::string_view name) {
  return name.size() > 1 && name[0] == 'S' && name.find_first_not_of("0123456789", 1) == std::string_view::npos;
}

std::string_view memory_named(std::string_view name) {
  constexpr std::string_view kAliasSuffix = "__reduce_init";
  while (name.size() > kAliasSuffix.size() && name.ends_with(kAliasSuffix)) name.remove_suffix(kAliasSuffix.size());
  return name;
}

}  // namespace tc
