#include <tc/ir/support/lines.h>
#include <tc/ir/text/type_names.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace tc::text {
namespace {

using Alias = std::pair<std::string_view, Type>;

/// With the sizes that they have on 64-bit Linux and in CUDA.
constexpr auto kCTypes = std::to_array<Alias>({
    {"char", Type::Int8},
    {"short", Type::Int16},
    {"short int", Type::Int16},
    {"int", Type::Int32},
    {"long", Type::Int64},
    {"long int", Type::Int64},
    {"long long", Type::Int64},
    {"long long int", Type::Int64},
    {"signed", Type::Int32},
    {"unsigned", Type::UInt32},
    {"uchar", Type::UInt8},
    {"ushort", Type::UInt16},
    {"uint", Type::UInt32},
    {"ulong", Type::UInt64},
    {"size_t", Type::UInt64},
    {"ssize_t", Type::Int64},
    {"ptrdiff_t", Type::Int64},
    {"intptr_t", Type::Int64},
    {"uintptr_t", Type::UInt64},
    {"float", Type::Float32},
    {"double", Type::Float64},
    {"half", Type::Float16},
    {"__half", Type::Float16},
    {"_Float16", Type::Float16},
    {"nv_bfloat16", Type::BFloat16},
    {"__nv_bfloat16", Type::BFloat16},
});

/// The words that join to spell one of C's types.
constexpr auto kCWords =
    std::to_array<std::string_view>({"signed", "unsigned", "char", "short", "int", "long", "double"});
constexpr std::size_t kMostCWords = 4;

bool is_c_word(std::string_view word) { return std::ranges::count(kCWords, word) > 0; }

/// The number of tokens in the type's name alone.
std::size_t name_length(const TokenCursor& tokens, std::size_t ahead) {
  const std::string_view first = tokens.peek(ahead).text;
  if (!is_c_word(first)) return is_base_type(first) || scalar_type_spelled(first) ? 1 : 0;
  std::size_t length = 1;
  while (length < kMostCWords && is_c_word(tokens.peek(ahead + length).text)) ++length;
  return length;
}

}  // namespace

std::optional<Type> scalar_type_spelled(std::string_view spelling) {
  for (const std::string_view space : {"std::", "cinn::common::", "phi::dtype::"}) {
    if (take_prefix(spelling, space)) break;
  }
  if (const std::optional<Type> own = type_named(spelling)) return own;
  if (spelling.ends_with("_t")) {
    const std::optional<Type> sized = type_named(spelling.substr(0, spelling.size() - 2));
    if (sized && *sized != Type::Bool) return sized;
  }
  const bool has_no_sign = take_prefix(spelling, "unsigned ");
  const bool has_sign = take_prefix(spelling, "signed ");
  const auto* alias = std::ranges::find(kCTypes, spelling, &Alias::first);
  if (alias == kCTypes.end() || ((has_sign || has_no_sign) && !is_signed(alias->second))) return std::nullopt;
  return has_no_sign ? unsigned_of(alias->second) : alias->second;
}

bool is_scalar_type_word(std::string_view name) {
  constexpr auto kAlsoNames = std::to_array<std::string_view>({"half", "uchar", "ushort", "uint", "ulong"});
  return std::ranges::count(kAlsoNames, name) == 0 && scalar_type_spelled(name).has_value();
}

bool resembles_type(std::string_view name) {
  const std::string_view element = name.substr(0, name.find_last_not_of("0123456789") + 1);
  return is_base_type(name) || scalar_type_spelled(element) || name.find("::") != std::string_view::npos ||
         name.starts_with("__") || name.ends_with("_t");
}

bool is_struct_type(std::string_view name) {
  if (!take_prefix(name, "welford_") && !take_prefix(name, "argidx_")) return false;
  if (name.ends_with("_i32") || name.ends_with("_i64")) name.remove_suffix(4);
  constexpr auto kElements = std::to_array<std::string_view>(
      {"fp16", "bf16", "fp32", "fp64", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64"});
  return std::ranges::count(kElements, name) > 0;
}

bool is_base_type(std::string_view name) {
  return is_scalar_type_word(name) || is_struct_type(name) || name == "void" || name == "string" ||
         name.starts_with("CudaVectorType::") || (name.starts_with("cinn_") && name.ends_with("_t"));
}

std::size_t type_length(const TokenCursor& tokens, std::size_t ahead) {
  std::size_t at = ahead + (tokens.at("const", ahead) ? 1 : 0);
  const std::size_t words = name_length(tokens, at);
  if (words == 0) return 0;
  at += words;
  if (tokens.at("<", at) && tokens.peek(at + 1).kind == TokenKind::Number && tokens.at(">", at + 2)) at += 3;
  while (tokens.at("*", at)) ++at;
  return at - ahead;
}

std::string take_type(TokenCursor& tokens) {
  std::size_t left = type_length(tokens);
  std::string spelling;
  if (tokens.accept("const")) {
    spelling = "const ";
    --left;
  }
  const Location location = tokens.peek().location;
  const std::size_t words = name_length(tokens, 0);
  std::string name;
  for (std::size_t i = 0; i < words; ++i) name.append(i == 0 ? "" : " ").append(tokens.next().text);
  const std::optional<Type> scalar = scalar_type_spelled(name);
  if (!scalar && words > 1) tokens.fail(fmt::format("the IR has no type '{}'", name), location);
  spelling += scalar ? type_name(*scalar) : std::string_view(name);
  for (left -= words; left > 0; --left) spelling += tokens.next().text;
  return spelling;
}

Type type_of_spelling(std::string_view spelling) {
  take_prefix(spelling, "const ");
  return type_named(spelling).value_or(Type::Opaque);
}

}  // namespace tc::text
