#include <tc/ir/text/literal.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>

#include <tc/ir/eval/floats.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

constexpr std::string_view kFloat32Bits = "__int_as_float";
constexpr std::string_view kFloat16Bits = "cinn::common::raw_uint16_to_float16";
constexpr std::string_view kBFloat16Bits = "cinn::common::raw_uint16_to_bfloat16";
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// As `printf("%#.*g")` in the C locale.
std::string with_digits(double number, int digits) {
  std::string scientific = fmt::format("{:.{}e}", number, digits - 1);
  const int exponent = std::stoi(scientific.substr(scientific.find('e') + 1));
  if (exponent < -4 || exponent >= digits) return scientific;
  return fmt::format("{:.{}f}{}", number, digits - 1 - exponent, exponent == digits - 1 ? "." : "");
}

std::string non_finite(Type type, double number) {
  const auto pick = [&](std::string_view nan, std::string_view positive, std::string_view negative) {
    if (std::isnan(number)) return nan;
    return number > 0 ? positive : negative;
  };
  if (type == Type::Float16) return fmt::format("{}({})", kFloat16Bits, pick("0x7e00", "0x7c00", "0xfc00"));
  if (type == Type::BFloat16) return fmt::format("{}({})", kBFloat16Bits, pick("0x7FC0", "0x7F80", "0xFF80"));
  const std::string_view single = pick("nan", "__int_as_float(0x7f800000)", "__int_as_float(0xff800000)");
  // CINN prints both widths alike, which would read back as float32.
  return type == Type::Float32 ? std::string(single) : fmt::format("float64({})", single);
}

}  // namespace

std::string to_string(Value value) {
  if (is_float(value.type) && !std::isfinite(value.as_double())) return non_finite(value.type, value.as_double());
  switch (value.type) {
    case Type::Bool:
      return value.bits != 0 ? "true" : "false";
    case Type::Int32:
      return (value.as_int() == std::numeric_limits<std::int32_t>::min() ? "(int32_t)" : "") +
             std::to_string(value.as_int());
    case Type::Int64:
      return std::to_string(value.as_int()) + "ll";
    case Type::UInt64:
      return std::to_string(value.bits) + "ull";
    case Type::Float16:
      return "(float16)" + with_digits(value.as_double(), 5) + 'f';
    case Type::BFloat16:
      return "(bfloat16)" + with_digits(value.as_double(), 9) + 'f';
    case Type::Float32:
      return with_digits(value.as_double(), 9) + 'f';
    case Type::Float64:
      return with_digits(value.as_double(), 17);
    default:
      return fmt::format("({}_t){}", type_name(value.type), value.as_int());
  }
}

namespace text {
namespace {

struct Integer {
  std::uint64_t magnitude = 0;
  bool negative = false;

  bool fits(Type type) const {
    const std::uint64_t all = ~std::uint64_t{0} >> (64 - bit_width(type));
    if (is_unsigned(type)) return magnitude <= (negative ? 0 : all);
    return magnitude <= (all / 2) + (negative ? 1 : 0);
  }
};

bool is_hex(std::string_view text) { return text.starts_with("0x") || text.starts_with("0X"); }
bool is_real(std::string_view text) { return !is_hex(text) && text.find_first_of(".eEfF") != std::string_view::npos; }

[[noreturn]] void fail_malformed(const TokenCursor& tokens, const Token& token) {
  tokens.fail(fmt::format("'{}' is not a number", token.text), token.location);
}

[[noreturn]] void fail_range(const TokenCursor& tokens, const Token& token, Type type) {
  tokens.fail(fmt::format("the number is out of range for {}", type_name(type)), token.location);
}

std::optional<Type> integer_suffix(std::string_view suffix) {
  if (suffix == "ll" || suffix == "LL" || suffix == "l" || suffix == "L") return Type::Int64;
  if (suffix == "ull" || suffix == "ULL" || suffix == "ul" || suffix == "UL") return Type::UInt64;
  if (suffix == "u" || suffix == "U") return Type::UInt32;
  return std::nullopt;
}

/// `wanted` overrides the type that the number has alone.
Literal read_integer(const TokenCursor& tokens, const Token& token, bool negative, std::optional<Type> wanted) {
  const bool hex = is_hex(token.text);
  const std::string_view digits = token.text.substr(hex ? 2 : 0);
  Integer number{0, negative};
  const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), number.magnitude, hex ? 16 : 10);
  const std::optional<Type> suffix = integer_suffix({rest, digits.end()});
  if (error == std::errc::invalid_argument || (rest != digits.end() && !suffix)) fail_malformed(tokens, token);
  const Type type =
      wanted.value_or(suffix.value_or(number.fits(Type::Int32) && error == std::errc() ? Type::Int32 : Type::Int64));
  if (error != std::errc() || !number.fits(type)) fail_range(tokens, token, type);
  return {{type, negative ? 0 - number.magnitude : number.magnitude}, {}, !suffix};
}

template <class Real>
Value read_real_as(Type type, const TokenCursor& tokens, const Token& token, bool negative) {
  const std::string_view digits = token.text.substr(0, token.text.size() - (type == Type::Float32 ? 1 : 0));
  Real number = 0;
  const auto [rest, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (rest != digits.end()) fail_malformed(tokens, token);
  if (error != std::errc()) fail_range(tokens, token, type);
  return Value::real(type, negative ? -number : number);
}

Literal read_real(const TokenCursor& tokens, const Token& token, bool negative) {
  if (token.text.ends_with('f') || token.text.ends_with('F')) {
    return {read_real_as<float>(Type::Float32, tokens, token, negative), {}, false};
  }
  return {read_real_as<double>(Type::Float64, tokens, token, negative), {}, true};
}

std::optional<Type> bit_pattern_type(std::string_view callee) {
  if (callee == kFloat32Bits) return Type::Float32;
  if (callee == kFloat16Bits) return Type::Float16;
  if (callee == kBFloat16Bits) return Type::BFloat16;
  return std::nullopt;
}

/// A literal and the number of tokens that spell it.
struct Match {
  Literal literal;
  std::size_t length = 0;
};

/// `__int_as_float(0x7f800000)` and its 16-bit kin.
std::optional<Match> match_bit_pattern(const TokenCursor& tokens, std::size_t at) {
  const std::optional<Type> type = bit_pattern_type(tokens.peek(at).text);
  const Token& number = tokens.peek(at + 2);
  if (!type || !tokens.at("(", at + 1) || number.kind != TokenKind::Number || !tokens.at(")", at + 3)) {
    return std::nullopt;
  }
  const Type pattern = *type == Type::Float32 ? Type::UInt32 : Type::UInt16;
  const std::uint64_t bits = read_integer(tokens, number, false, pattern).value.bits;
  return Match{{Value::real(*type, decode_float(*type, bits)), {}, false}, 4};
}

std::optional<Match> match_number(const TokenCursor& tokens, std::size_t at, std::optional<Type> integer_type = {}) {
  const bool negative = tokens.at("-", at);
  const std::size_t length = negative ? 2 : 1;
  const Token& token = tokens.peek(at + length - 1);
  if (token.kind == TokenKind::Number) {
    if (is_real(token.text)) return Match{read_real(tokens, token, negative), length};
    return Match{read_integer(tokens, token, negative, integer_type), length};
  }
  if (token.text != "inf" && token.text != "nan") return match_bit_pattern(tokens, at);
  const double magnitude = token.text == "inf" ? kInfinity : kNan;
  return Match{{Value::real(Type::Float32, negative ? -magnitude : magnitude), {}, true}, length};
}

std::optional<Match> match_prefixed(const TokenCursor& tokens, Type type) {
  constexpr std::size_t kPrefix = 3;
  const std::optional<Match> number =
      match_number(tokens, kPrefix, is_integer(type) ? std::optional(type) : std::nullopt);
  if (!number) return std::nullopt;
  const std::optional<Value> value = convert(number->literal.value, type);
  if (!value) fail_range(tokens, tokens.peek(kPrefix), type);
  return Match{{*value, {}, false}, kPrefix + number->length};
}

/// `float64(nan)` and the like: the only spelling that these values have.
std::optional<Match> match_wide_non_finite(const TokenCursor& tokens) {
  const std::optional<Match> inner = match_number(tokens, 2);
  if (!inner || inner->literal.value.type != Type::Float32 || !tokens.at(")", 2 + inner->length)) return std::nullopt;
  const double number = inner->literal.value.as_double();
  if (std::isfinite(number)) return std::nullopt;
  return Match{{Value::real(Type::Float64, number), {}, false}, inner->length + 3};
}

/// The type of a prefix that CINN makes part of a literal, such as `(int8_t)` or `(float16)`.
std::optional<Type> peek_type_prefix(const TokenCursor& tokens) {
  if (!tokens.at("(") || !tokens.at(")", 2)) return std::nullopt;
  const std::string_view name = tokens.peek(1).text;
  if (name == "float16" || name == "bfloat16") return type_named(name);
  if (!name.ends_with("_t")) return std::nullopt;
  const std::optional<Type> type = type_named(name.substr(0, name.size() - 2));
  return type && is_integer(*type) ? type : std::nullopt;
}

std::optional<Match> match_literal(const TokenCursor& tokens) {
  const bool is_true = tokens.at("true") || tokens.at("True");
  if (is_true || tokens.at("false") || tokens.at("False")) return Match{{Value::boolean(is_true), {}, false}, 1};
  if (const std::optional<Type> type = peek_type_prefix(tokens)) return match_prefixed(tokens, *type);
  if (tokens.at("float64") && tokens.at("(", 1)) return match_wide_non_finite(tokens);
  return match_number(tokens, 0);
}

}  // namespace

std::optional<Literal> accept_literal(TokenCursor& tokens) {
  std::optional<Match> match = match_literal(tokens);
  if (!match) return std::nullopt;
  for (std::size_t i = 0; i < match->length; ++i) match->literal.spelling += tokens.next().text;
  // Python's spelling would not go back to CINN.
  if (match->literal.value.type == Type::Bool) match->literal.spelling = to_string(match->literal.value);
  return std::move(match->literal);
}

}  // namespace text
}  // namespace tc
