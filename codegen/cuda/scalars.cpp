#include <tc/codegen/cuda/scalars.h>

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cmath>
#include <limits>

#include <tc/ir/error.h>
#include <tc/ir/eval/floats.h>
#include <tc/ir/functions.h>

namespace tc::cuda {
namespace {

/// C++ promotes these to int.
bool is_narrow(Type type) { return !is_float(type) && bit_width(type) < 32; }

Code applied(const std::string& function, const Code& x) { return {function + '(' + x.text + ')'}; }
Code applied(const std::string& function, const Code& x, const Code& y) {
  return {function + '(' + x.text + ", " + y.text + ')'};
}

std::string math_name(std::string_view name, Type type) {
  return "::" + std::string(name) + (type == Type::Float32 ? "f" : "");
}

/// For an operator that C++ writes as the IR does.
Code operation(const Code& x, Op op, const Code& y) {
  if (op_info(op).precedence == 0) throw Error(fmt::format("CUDA has no '{}' here", op_info(op).name));
  return infix(x, op_info(op).symbol, y);
}

constexpr int kComparison = 2;

int binding_of(std::string_view symbol) {
  if (symbol == "*" || symbol == "/" || symbol == "%") return kComparison + 2;
  if (symbol == "+" || symbol == "-") return kComparison + 1;
  if (symbol == "<" || symbol == ">" || symbol.ends_with('=')) return kComparison;
  return symbol == "&&" ? kComparison - 1 : 0;
}

Code signed_literal(std::int64_t number, std::int64_t least, const char* suffix) {
  // The digits of the least value do not fit its type.
  if (number == least) return {fmt::format("{}{} - 1", number + 1, suffix), true};
  return {fmt::format("{}{}", number, suffix), number < 0};
}

}  // namespace

Code infix(const Code& x, std::string_view symbol, const Code& y) {
  const int binding = binding_of(symbol);
  const bool is_chain = x.binding == binding && binding != kComparison;
  const bool is_x_bare = binding != 0 && (x.binding > binding || is_chain);
  const bool is_y_bare = binding != 0 && y.binding > binding;
  return {(is_x_bare ? x.text : x.operand()) + ' ' + std::string(symbol) + ' ' + (is_y_bare ? y.text : y.operand()),
          true, binding};
}

std::string Scalars::type(Type type) {
  static constexpr std::array kNames = {
      "bool",     "signed char",        "short",       "int",          "long long", "unsigned char", "unsigned short",
      "unsigned", "unsigned long long", "tc::float16", "tc::bfloat16", "float",     "double"};
  if (!is_known(type)) throw Error("a value without a known type has no meaning in CUDA");
  if (is_half(type)) helpers_.insert(Helper::Halves);
  return kNames[static_cast<std::size_t>(type)];
}

Code Scalars::float_literal(Type type, double number) {
  const auto narrow = static_cast<float>(number);
  if (!std::isfinite(number)) {
    if (type == Type::Float32) {
      return {fmt::format("{}({:#x}u)", intrinsic("uint_as_float"), std::bit_cast<std::uint32_t>(narrow))};
    }
    return {fmt::format("{}({:#x}ull)", intrinsic("longlong_as_double"), std::bit_cast<std::uint64_t>(number))};
  }
  std::string digits = type == Type::Float32 ? fmt::format("{}", narrow) : fmt::format("{}", number);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return {digits + (type == Type::Float32 ? "f" : ""), std::signbit(number)};
}

Code Scalars::literal(Value value) {
  if (is_half(value.type)) return convert(float_literal(Type::Float32, value.as_double()), Type::Float32, value.type);
  if (is_float(value.type)) return float_literal(value.type, value.as_double());
  if (value.type == Type::Bool) return {value.bits != 0 ? "true" : "false"};
  if (value.type == Type::Int64) return signed_literal(value.as_int(), std::numeric_limits<std::int64_t>::min(), "ll");
  if (value.type == Type::UInt32) return {fmt::format("{}u", value.bits)};
  if (value.type == Type::UInt64) return {fmt::format("{}ull", value.bits)};
  const Code number = signed_literal(value.as_int(), std::numeric_limits<std::int32_t>::min(), "");
  return is_narrow(value.type) ? cast(value.type, number) : number;
}

Code Scalars::cast(Type to, const Code& x) { return {'(' + type(to) + ')' + x.operand()}; }

Code Scalars::wrapped(Type type, const Code& promoted) { return is_narrow(type) ? cast(type, promoted) : promoted; }

Code Scalars::helper(Helper needed, const char* name, const Code& x) {
  helpers_.insert(needed);
  return applied(std::string("tc::") + name, x);
}

Code Scalars::helper(Helper needed, const char* name, const Code& x, const Code& y) {
  return helper(needed, name, {x.text + ", " + y.text});
}

Code Scalars::half_helper(const char* name, const Code& x) {
  if (side_ == Side::Device) return helper(Helper::Halves, name, x);
  helpers_.insert({Helper::Halves, Helper::HostHalves});
  return applied(std::string("tc::host::") + name, x);
}

std::string Scalars::intrinsic(const std::string& name) {
  if (side_ == Side::Device) return "__" + name;
  helpers_.insert(Helper::HostIntrinsics);
  return "tc::host::" + name;
}

Code Scalars::convert(const Code& x, Type from, Type to) {
  if (from == to) return x;
  if (is_half(from)) return convert(half_helper("widen", x), Type::Float32, to);
  if (!is_half(to)) return cast(to, x);
  const char* rounding = to == Type::Float16 ? "to_float16" : "to_bfloat16";
  if (side_ == Side::Host) return half_helper(rounding, x);
  const bool is_exact_in_float = from == Type::Float32 || is_narrow(from);
  const Code single = is_exact_in_float ? convert(x, from, Type::Float32)
                                        : half_helper("round_to_odd", bit_width(from) == 64 ? x : cast(Type::Int64, x));
  return half_helper(rounding, single);
}

Code Scalars::unary(Op op, Type type, const Code& x) {
  if (is_half(type)) return convert(unary(op, Type::Float32, convert(x, type, Type::Float32)), Type::Float32, type);
  if (type == Type::Bool) return {'!' + x.operand()};
  return wrapped(type, {(op == Op::Neg ? '-' : '~') + x.operand(), true});
}

Code Scalars::binary(Op op, Type type, const Code& x, const Code& y, bool hides_order) {
  if (is_half(type)) {
    const Code result =
        binary(op, Type::Float32, convert(x, type, Type::Float32), convert(y, type, Type::Float32), hides_order);
    return is_comparison(op) ? result : convert(result, Type::Float32, type);
  }
  if (hides_order && side_ == Side::Device) return opaque_order(op, x, y);
  if (is_comparison(op)) return operation(x, op, y);
  if (is_min_or_max(op)) return helper(Helper::MinMax, op == Op::Min ? "min" : "max", x, y);
  return is_float(type) ? float_binary(op, type, x, y) : integer_binary(op, type, x, y);
}

Code Scalars::opaque_order(Op op, const Code& x, const Code& y) {
  if (!is_comparison(op)) return helper(Helper::OpaqueOrder, op == Op::Min ? "exact_min" : "exact_max", x, y);
  const char* name = op == Op::Lt || op == Op::Gt ? "less" : "less_equal";
  return op == Op::Lt || op == Op::Le ? helper(Helper::OpaqueOrder, name, x, y)
                                      : helper(Helper::OpaqueOrder, name, y, x);
}

Code Scalars::integer_binary(Op op, Type type, const Code& x, const Code& y) {
  if (is_floor(op) && is_signed(type))
    return helper(Helper::FloorDivision, op == Op::FloorDiv ? "floordiv" : "floormod", x, y);
  if (is_floor(op)) op = is_remainder(op) ? Op::Mod : Op::Div;
  // Promoted to int, these could overflow; and C++17 does not shift a negative number left.
  if (is_narrow(type) && (op == Op::Mul || op == Op::Shl)) {
    return wrapped(type, operation(cast(Type::UInt32, x), op, y));
  }
  if (is_index(type) && op == Op::Shl) return cast(type, infix(cast(unsigned_of(type), x), "<<", y));
  return wrapped(type, operation(x, op, y));
}

Code Scalars::float_binary(Op op, Type type, const Code& x, const Code& y) {
  if (op == Op::Mod) return applied(math_name("fmod", type), x, y);
  if (needs_integers(op)) throw Error(fmt::format("'{}' needs integers", op_info(op).name));
  if (fast_math_ || op == Op::Mul || op == Op::Div) return operation(x, op, y);
  // These never fuse with a product, whatever flags the source is compiled with.
  return applied(intrinsic(fmt::format("{}{}_rn", type == Type::Float32 ? 'f' : 'd', op == Op::Add ? "add" : "sub")), x,
                 y);
}

Code Scalars::call(Function function, Type type, const Code& x, const Code& y) {
  if (!is_float(type)) return integer_call(function, type, x, y);
  if (!is_half(type)) return float_call(function, type, x, y);
  const Code result =
      float_call(function, Type::Float32, convert(x, type, Type::Float32), convert(y, type, Type::Float32));
  return function_info(function).returns_bool ? result : convert(result, Type::Float32, type);
}

Code Scalars::fma(Type type, const Code& x, const Code& y, const Code& z) {
  const Type wide = is_half(type) ? Type::Float32 : type;
  const Code result{fmt::format("{}({}, {}, {})", math_name("fma", wide), convert(x, type, wide).text,
                                convert(y, type, wide).text, convert(z, type, wide).text)};
  return convert(result, wide, type);
}

Code Scalars::bit_cast(const Code& x, Type from, Type to) {
  Code result = helper(Helper::BitCast, ("bit_cast<" + type(to) + '>').c_str(), x);
  if (is_float(to)) return result;
  return helper(Helper::BitCast, "one_nan", result, literal({to, encode_float(from, std::nan(""))}));
}

Code Scalars::integer_call(Function function, Type type, const Code& x, const Code& y) {
  const Code bits = convert(x, type, unsigned_of(type));
  const bool is_long = bit_width(type) == 64;
  const auto leading_zeros = [&] {
    const Code count = applied(intrinsic(is_long ? "clzll" : "clz"), bits);
    return is_narrow(type) ? infix(count, "-", {std::to_string(32 - bit_width(type))}) : count;
  };
  const auto ones_in = [&](const Code& word) {
    return cast(type, applied(intrinsic(is_long ? "popcll" : "popc"), word));
  };
  // clang-format off
  switch (function) {
    case Function::Abs: return is_signed(type) ? helper(Helper::IntegerAbs, "abs", x) : x;
    case Function::IsNan: case Function::IsInf: return {"false"};
    case Function::IsFinite: return {"true"};
    case Function::Pow: return cast(type, helper(Helper::IntegerPow, "pow", x, y));
    case Function::Mod: return integer_binary(Op::FloorMod, type, x, y);
    case Function::LogicalShr: return cast(type, infix(bits, ">>", y));
    case Function::Clz: return cast(type, leading_zeros());
    case Function::Ctz: return ones_in(helper(Helper::TrailingZeros, "trailing_zeros_mask", bits));
    case Function::Popc: return ones_in(bits);
    default: throw Error("'" + std::string(function_info(function).name) + "' has no meaning on integers");
  }
  // clang-format on
}

Code Scalars::float_call(Function function, Type type, const Code& x, const Code& y) {
  const FunctionInfo& info = function_info(function);
  if (info.domain == Domain::Integer) throw Error("'" + std::string(info.name) + "' has no meaning on floats");
  if (info.returns_bool) return cast(Type::Bool, applied("::" + std::string(info.name), x));
  if (function == Function::Mod) return helper(Helper::FloatFloorMod, "mod", x, y);
  if (function == Function::Rsqrt && side_ == Side::Host) {
    return infix(float_literal(type, 1), "/", float_call(Function::Sqrt, type, x, {}));
  }
  if (function == Function::Sigmoid) {
    const Code one = float_literal(type, 1);
    return infix(one, "/",
                 float_binary(Op::Add, type, one, float_call(Function::Exp, type, unary(Op::Neg, type, x), {})));
  }
  const std::string name = math_name(function == Function::Abs ? "fabs" : info.name, type);
  return info.arity == 1 ? applied(name, x) : applied(name, x, y);
}

}  // namespace tc::cuda
