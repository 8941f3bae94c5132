#include <tc/tests/differential/case.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cctype>

namespace tc::differential {

std::vector<Name> scalar_inputs() {
  std::vector<Name> all;
  for (auto type = Type::Bool; is_known(type); type = static_cast<Type>(static_cast<int>(type) + 1)) {
    all.push_back({fmt::format("v{}", type_name(type)), type});
  }
  for (const char* name : {"S2", "S1", "S0", "n"}) all.push_back({name, Type::Int64});
  for (const char* name : {"y", "x"}) all.push_back({name, Type::Int32});
  all.push_back({"f", Type::Float32});
  return all;
}

bool mentions(std::string_view text, std::string_view name) {
  const auto continues = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '.');
  };
  for (std::size_t at = text.find(name); at != std::string_view::npos; at = text.find(name, at + 1)) {
    if (!continues(at - 1) && !continues(at + name.size())) return true;
  }
  return false;
}

std::string spell_type(const Name& name, std::string_view between) {
  const std::string shape = name.shape.empty() ? "" : fmt::format("[{}]", fmt::join(name.shape, ", "));
  return fmt::format("{}{}{}", type_name(name.type), between, shape);
}

}  // namespace tc::differential
