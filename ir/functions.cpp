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
    {"ctz", 1, Domain::Integer},
    {"popc", 1, Domain::Integer},
    {"bit_cast", 1, Domain::Number},
    {"gcd", 2, Domain::Integer},
    {"pow2", 1, Domain::Integer},
    {"log2", 1, Domain::Integer},
    {"is_pow2", 1, Domain::Number, true},
    {"", 0, Domain::Number},
}};

}  // namespace

const FunctionInfo& function_info(Function function) { return kFunctions[static_cast<int>(function)]; }

std::optional<Callee> find_callee(std::string_view name) {
  for (const OpInfo& info : op_traits::kTable) {
    if (!name.empty() && info.call_name == name) return Callee{info.op, {}, info.arity, {}};
  }
  for (int i = 0; static_cast<Function>(i) < Function::BitCast; ++i) {
    if (kFunctions[i].name == name) return Callee{Op::Call, static_cast<Function>(i), kFunctions[i].arity, {}};
  }
  return std::nullopt;
}

}  // namespace tc
