#include <tc/ir/functions.h>

#include <array>

namespace tc {
namespace {

// In the order of `Function`.
constexpr std::array<FunctionInfo, kFunctionCount> kFunctions = {{
    {"exp"},
    {"log"},
    {"log2"},
    {"log10"},
    {"sqrt"},
    {"rsqrt"},
    {"cbrt"},
    {"pow", 2, Domain::Number},
    {"erf"},
    {"sigmoid"},
    {"sin"},
    {"cos"},
    {"tan"},
    {"asin"},
    {"acos"},
    {"atan"},
    {"sinh"},
    {"cosh"},
    {"tanh"},
    {"asinh"},
    {"acosh"},
    {"atanh"},
    {"abs", 1, Domain::Number},
    {"floor"},
    {"ceil"},
    {"round"},
    {"rint"},
    {"trunc"},
    {"isnan", 1, Domain::Float, true},
    {"isinf", 1, Domain::Float, true},
    {"isfinite", 1, Domain::Float, true},
    {"remainder", 2},
    {"mod", 2, Domain::Number},
    {"fma", 3},
    {"logical_right_shift", 2, Domain::Integer},
    {"clz", 1, Domain::Integer},
    {"popc", 1, Domain::Integer},
    {"gcd", 2, Domain::Integer},
    {"pow2", 1, Domain::Integer},
    {"log2", 1, Domain::Integer},
    {"", 0, Domain::Number},
}};

// In the order of `Type`.
constexpr std::array<std::string_view, static_cast<int>(Type::Unknown)> kSuffixes = {
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "fp16", "bf16", "fp32", "fp64"};

constexpr std::string_view kHostPrefix = "cinn_host_";
constexpr std::array<std::string_view, 5> kTargetPrefixes = {"cinn_nvgpu_", "cinn_hip_", "cinn_sycl_",
                                                             "cinn_custom_device_", kHostPrefix};

std::optional<Callee> find_plain(std::string_view name) {
  if (name == "min" || name == "max") return Callee{name == "min" ? Op::Min : Op::Max, {}, 2, {}};
  for (const OpInfo& info : op_traits::kTable) {
    if (!name.empty() && info.call_name == name) return Callee{info.op, {}, info.arity, {}};
  }
  for (int i = 0; !is_rule_only(static_cast<Function>(i)); ++i) {
    if (kFunctions[i].name == name) return Callee{Op::Call, static_cast<Function>(i), kFunctions[i].arity, {}};
  }
  return std::nullopt;
}

/// `NAME_T`, which follows a target's prefix.
std::optional<Callee> find_suffixed(std::string_view name, bool is_on_device) {
  const std::optional<Type> type = type_suffix(name);
  if (!type) return std::nullopt;
  std::optional<Callee> callee = find_plain(name.substr(0, name.rfind('_')));
  // A target's own minimum and maximum treat NaN differently from the operators.
  if (!callee || (callee->op != Op::Call && !works_on_bits(callee->op))) {
    return std::nullopt;
  }
  if (callee->op == Op::Call) {
    // A target has its own way to make an integer of the result, as in `exp_int32`.
    if (function_info(callee->function).domain == Domain::Float && !is_float(*type)) return std::nullopt;
    // The device's only instruction for this takes halves to even.
    if (is_on_device && callee->function == Function::Round && type == Type::BFloat16)
      callee->function = Function::Rint;
  }
  callee->type = type;
  return callee;
}

/// C's names for float32, such as `expf`.
std::optional<Callee> find_single_precision(std::string_view name) {
  // `modf` is another function, and C spells this one `fabsf`.
  if (!name.ends_with('f') || name == "modf") return std::nullopt;
  std::optional<Callee> callee = find_plain(name == "fabsf" ? "abs" : name.substr(0, name.size() - 1));
  if (!callee || callee->op != Op::Call || function_info(callee->function).domain == Domain::Integer) {
    return std::nullopt;
  }
  callee->type = Type::Float32;
  return callee;
}

}  // namespace

const FunctionInfo& function_info(Function function) { return kFunctions[static_cast<int>(function)]; }

std::optional<Callee> find_callee(std::string_view name) {
  if (const std::optional<Callee> plain = find_plain(name)) return plain;
  for (const std::string_view prefix : kTargetPrefixes) {
    if (name.starts_with(prefix)) return find_suffixed(name.substr(prefix.size()), prefix != kHostPrefix);
  }
  return find_single_precision(name);
}

std::optional<Type> type_suffix(std::string_view name) {
  for (const std::string_view ending : {"_shm", "_internal"}) {
    if (name.ends_with(ending)) name.remove_suffix(ending.size());
  }
  const std::size_t bar = name.rfind('_');
  if (bar == std::string_view::npos) return std::nullopt;
  for (std::size_t i = 0; i < kSuffixes.size(); ++i) {
    if (kSuffixes[i] == name.substr(bar + 1)) return static_cast<Type>(i);
  }
  return std::nullopt;
}

std::string_view suffix_name(Type type) { return kSuffixes[static_cast<int>(type)]; }

}  // namespace tc
