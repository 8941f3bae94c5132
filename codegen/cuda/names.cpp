#include <tc/codegen/cuda/names.h>

#include <algorithm>

namespace tc::cuda {
namespace {

// Keywords, built-in variables and lower-case macros, each between spaces.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl"
    " concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default"
    " delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int long"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires restrict return short signed sizeof static static_assert static_cast struct switch"
    " template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void"
    " volatile wchar_t while xor xor_eq blockDim blockIdx gridDim threadIdx warpSize tc"
    " assert errno linux math_errhandling stderr stdin stdout unix ";

// Global functions and types; most also exist with a final f.
constexpr std::string_view kGlobal =
    " abort abs acos acosh asin asinh atan atan2 atanh cbrt ceil clock copysign cos cosh cospi dim3 div erf erfc "
    "erfcinv"
    " erfcx erfinv exit exp exp10 exp2 expm1 fabs fdim fdivide float2 float3 float4 floor fma fmax fmin fmod free frexp"
    " gamma hypot ilogb index int2 int3 int4 isfinite isinf isnan j0 j1 jn labs ldexp lgamma llabs llrint llround log"
    " log10 log1p log2 logb lrint lround main malloc max memcpy memset min modf nan nearbyint nextafter norm norm3d"
    " norm4d normcdf normcdfinv pow printf rand random rcbrt remainder remove remquo rhypot rint rnorm round rsqrt"
    " saturate scalbn select signbit sin sincos sinh sinpi sqrt std tan tanh tgamma time trunc y0 y1 yn ";

bool is_listed(std::string_view list, const std::string& name) {
  return list.find(' ' + name + ' ') != std::string_view::npos;
}

bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool may_be_macro(const std::string& name) {
  const bool shouts = std::ranges::none_of(name, is_lower) && std::ranges::count_if(name, is_upper) > 1;
  return shouts || name.starts_with("M_") || name.starts_with("L_") || name.starts_with("P_") ||
         name.starts_with("cuda");
}

}  // namespace

std::string variable_name(std::string_view name) {
  std::string safe(name);
  std::ranges::replace_if(safe, [](char c) { return !is_lower(c) && !is_upper(c) && !is_digit(c); }, '_');
  const bool is_implementations = safe.size() > 1 && safe[0] == '_' && (safe[1] == '_' || is_upper(safe[1]));
  if (safe.empty() || is_digit(safe[0]) || is_implementations) return 'v' + safe;
  return is_listed(kReserved, safe) || may_be_macro(safe) ? safe + '_' : safe;
}

std::string entry_name(std::string_view name) {
  const std::string safe = variable_name(name);
  const bool clashes =
      is_listed(kGlobal, safe) || (safe.ends_with('f') && is_listed(kGlobal, safe.substr(0, safe.size() - 1)));
  return clashes ? safe + '_' : safe;
}

}  // namespace tc::cuda
