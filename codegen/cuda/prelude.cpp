#include <tc/codegen/cuda/prelude.h>

#include <array>
#include <string_view>

namespace tc::cuda {
namespace {

// In the order of Helper.
constexpr std::array<std::string_view, 6> kSources = {
    R"(
// Not fmin and fmax, which differ on NaN and signed zeros.
template <class T> __device__ inline T min(T a, T b) { return a < b ? a : b; }
template <class T> __device__ inline T max(T a, T b) { return a < b ? b : a; }
)",
    R"(
template <class T> __device__ inline T floordiv(T a, T b) { return (T)(a / b - (a % b != 0 && (a < 0) != (b < 0))); }
template <class T> __device__ inline T floormod(T a, T b) { return (T)(a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0)); }
)",
    R"(
template <class T> __device__ inline T with_sign_of(T b, T rest) { return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest; }
__device__ inline float mod(float a, float b) { return with_sign_of(b, ::fmodf(a, b)); }
__device__ inline double mod(double a, double b) { return with_sign_of(b, ::fmod(a, b)); }
)",
    R"(
template <class T> __device__ inline T abs(T a) { return (T)(a < 0 ? -a : a); }
)",
    R"(
__device__ inline unsigned long long pow(unsigned long long base, unsigned long long exponent) {
  unsigned long long product = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if (exponent & 1) product *= base;
  }
  return product;
}
)",
    R"(
// Laid out as __half and __nv_bfloat16. Each operation widens to float and rounds back.
struct float16 { unsigned short bits; };
struct bfloat16 { unsigned short bits; };

#ifdef __CUDA_ARCH__
__device__ inline float widen(float16 x) { float y; asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x.bits)); return y; }
__device__ inline float16 to_float16(float x) { float16 y; asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y.bits) : "f"(x)); return y; }
#else
__device__ float widen(float16 x);
__device__ float16 to_float16(float x);
#endif
__device__ inline float widen(bfloat16 x) { return __uint_as_float((unsigned)x.bits << 16); }
__device__ inline bfloat16 to_bfloat16(float x) {
  const unsigned bits = __float_as_uint(x);
  return {(unsigned short)(x != x ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
}

// Rounds toward zero and sets the last bit if that lost anything, so that rounding again is like rounding once.
template <class T> __device__ inline float mark(T x, float cut) { return __uint_as_float(__float_as_uint(cut) | ((T)cut != x)); }
__device__ inline float round_to_odd(double x) { return mark(x, __double2float_rz(x)); }
__device__ inline float round_to_odd(long long x) { return mark(x, __ll2float_rz(x)); }
__device__ inline float round_to_odd(unsigned long long x) { return mark(x, __ull2float_rz(x)); }
)"};

}  // namespace

std::string prelude(const std::set<Helper>& helpers) {
  if (helpers.empty()) return "";
  std::string source = "\nnamespace tc {\n";
  for (const Helper helper : helpers) source += kSources[static_cast<std::size_t>(helper)];
  return source + "\n}  // namespace tc\n";
}

}  // namespace tc::cuda
