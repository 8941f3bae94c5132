#include <tc/codegen/cuda/prelude.h>

#include <array>
#include <string_view>

namespace tc::cuda {
namespace {

// In the order of Helper.
constexpr std::array<std::string_view, 16> kSources = {
    R"(
// Not fmin and fmax, which differ on NaN and signed zeros.
template <class T> __host__ __device__ inline T min(T a, T b) { return a < b ? a : b; }
template <class T> __host__ __device__ inline T max(T a, T b) { return a < b ? b : a; }
)",
    R"(
// NVIDIA's compilers turn a choice by `x < 0.0f` into a min or a saturation, which differ on NaN and signed zeros. They
// do not see through a mask that is tested by its sign.
#ifdef __CUDA_ARCH__
__device__ inline bool less(float a, float b) { int mask; asm("set.lt.s32.f32 %0, %1, %2;" : "=r"(mask) : "f"(a), "f"(b)); return mask < 0; }
__device__ inline bool less(double a, double b) { int mask; asm("set.lt.s32.f64 %0, %1, %2;" : "=r"(mask) : "d"(a), "d"(b)); return mask < 0; }
__device__ inline bool less_equal(float a, float b) { int mask; asm("set.le.s32.f32 %0, %1, %2;" : "=r"(mask) : "f"(a), "f"(b)); return mask < 0; }
__device__ inline bool less_equal(double a, double b) { int mask; asm("set.le.s32.f64 %0, %1, %2;" : "=r"(mask) : "d"(a), "d"(b)); return mask < 0; }
#else
template <class T> __device__ inline bool less(T a, T b) { return a < b; }
template <class T> __device__ inline bool less_equal(T a, T b) { return a <= b; }
#endif
template <class T> __device__ inline T exact_min(T a, T b) { return less(a, b) ? a : b; }
template <class T> __device__ inline T exact_max(T a, T b) { return less(a, b) ? b : a; }
)",
    R"(
template <class T> __host__ __device__ inline T floordiv(T a, T b) { return (T)(a / b - (a % b != 0 && (a < 0) != (b < 0))); }
template <class T> __host__ __device__ inline T floormod(T a, T b) { return (T)(a % b + (a % b != 0 && (a < 0) != (b < 0) ? b : 0)); }
)",
    R"(
template <class T> __host__ __device__ inline T with_sign_of(T b, T rest) { return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest; }
__host__ __device__ inline float mod(float a, float b) { return with_sign_of(b, ::fmodf(a, b)); }
__host__ __device__ inline double mod(double a, double b) { return with_sign_of(b, ::fmod(a, b)); }
)",
    R"(
template <class T> __host__ __device__ inline T abs(T a) { return (T)(a < 0 ? -a : a); }
)",
    R"(
__host__ __device__ inline unsigned long long pow(unsigned long long base, unsigned long long exponent) {
  unsigned long long product = 1;
  for (; exponent != 0; exponent >>= 1, base *= base) {
    if (exponent & 1) product *= base;
  }
  return product;
}
)",
    R"(
template <class T> __host__ __device__ inline T trailing_zeros_mask(T a) { return (T)(~a & (a - 1)); }
)",
    R"(
template <class To, class From> __host__ __device__ inline To bit_cast(From x) { To y; memcpy(&y, &x, sizeof y); return y; }
// Every NaN gives the bits `quiet`, whose lowest one tells it from infinity.
template <class T> __host__ __device__ inline T one_nan(T bits, T quiet) { return (T)(bits << 1) > (T)((quiet & (quiet - 1)) << 1) ? quiet : bits; }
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
)",
    R"(
// Reductions across threads, for blocks of any shape. A thread's rank counts with x fastest, as warps do.
__device__ inline int block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ inline int rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
__device__ inline int lane() { return rank() & 31; }
__device__ inline int warp_size() { const int rest = block_size() - (rank() & ~31); return rest < 32 ? rest : 32; }
template <class T, int count> __device__ inline T* scratch() { __shared__ T cells[count]; return cells; }

template <class T> __device__ inline T from_lane(T value, int source) {
  unsigned words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  for (unsigned& word : words) word = __shfl_sync(0xffffffffu >> (32 - warp_size()), word, source);
  memcpy(&value, words, sizeof(T));
  return value;
}

// Every lane of the warp calls it, and gets the result of its own run of lanes.
template <class T, class F> __device__ inline T reduce_lanes(T value, int first, int last, F combine) {
  for (int step = 16; step > 0; step /= 2) {
    const bool has_partner = lane() + step <= last;
    const T other = from_lane(value, has_partner ? lane() + step : lane());
    if (has_partner) value = combine(value, other);
  }
  return from_lane(value, first);
}

// A row is `length` consecutive ranks.
template <class T, class F> __device__ inline T reduce_rows_in_warp(T value, int length, F combine) {
  const int warp = rank() / 32, first = rank() - rank() % length, last = first + length - 1;
  return reduce_lanes(value, first / 32 < warp ? 0 : first % 32, last / 32 > warp ? 31 : last % 32, combine);
}

// A row that spans warps is the end of its first warp and the start of each other.
template <class T, class F> __device__ inline T reduce_rows(T value, int length, F combine) {
  T* const starts = scratch<T, 64>();
  T* const ends = starts + 32;
  const int warp = rank() / 32, first = rank() - rank() % length, last = first + length - 1;
  value = reduce_rows_in_warp(value, length, combine);
  if (lane() == 0) starts[warp] = value;
  if (lane() == 31) ends[warp] = value;
  __syncthreads();
  if (first / 32 != last / 32) value = ends[first / 32];
  for (int next = first / 32 + 1; next <= last / 32; ++next) value = combine(value, starts[next]);
  __syncthreads();
  return value;
}

template <class T, class F> __device__ inline T reduce_warp(T value, F combine) { return reduce_lanes(value, 0, warp_size() - 1, combine); }
template <class T, class F> __device__ inline T reduce_block(T value, F combine) { return reduce_rows(value, block_size(), combine); }
template <class T, class F> __device__ inline T reduce_along_x(T value, F combine) { return reduce_rows(value, blockDim.x, combine); }
template <class T, class F> __device__ inline T reduce_along_x_in_warp(T value, F combine) { return reduce_rows_in_warp(value, blockDim.x, combine); }

template <class T, class F> __device__ inline T reduce_along_y(T value, F combine) {
  T* const cells = scratch<T, 1024>();
  const T* const column = cells + (rank() - threadIdx.y * blockDim.x);
  cells[rank()] = value;
  __syncthreads();
  value = column[0];
  for (unsigned y = 1; y < blockDim.y; ++y) value = combine(value, column[y * blockDim.x]);
  __syncthreads();
  return value;
}
)",
    R"(
// One instruction moves `count` cells, whose address is a multiple of their size.
template <int bytes> struct alignas(bytes) vector { unsigned words[bytes / 4]; };
template <> struct vector<2> { unsigned short word; };
template <int count, class T> __device__ inline void load_vector(T* lanes, const T* cells) {
  const vector<count * sizeof(T)> all = *(const vector<count * sizeof(T)>*)cells;
  memcpy(lanes, &all, sizeof all);
}
template <int count, class T> __device__ inline void store_vector(T* cells, const T* lanes) {
  vector<count * sizeof(T)> all;
  memcpy(&all, lanes, sizeof all);
  *(vector<count * sizeof(T)>*)cells = all;
}
)",
    R"(
// Divisions of n by d, given the multiplier m and the shift s that the launcher has computed for d's magnitude.
#ifdef __CUDA_ARCH__
__device__ inline unsigned high_product(unsigned a, unsigned b) { return __umulhi(a, b); }
#else
__device__ inline unsigned high_product(unsigned a, unsigned b) { return (unsigned)((unsigned long long)a * b >> 32); }
#endif
__device__ inline unsigned unsigned_quotient(unsigned n, unsigned, unsigned m, unsigned s) { return (unsigned)(((unsigned long long)high_product(n, m) + n) >> s); }
__device__ inline unsigned unsigned_remainder(unsigned n, unsigned d, unsigned m, unsigned s) { return n - unsigned_quotient(n, d, m, s) * d; }
__device__ inline int signed_quotient(int n, int d, unsigned m, unsigned s) {
  const unsigned magnitude = unsigned_quotient(n < 0 ? 0u - n : n, d, m, s);
  return (int)((n < 0) != (d < 0) ? 0u - magnitude : magnitude);
}
__device__ inline int signed_remainder(int n, int d, unsigned m, unsigned s) { return n - signed_quotient(n, d, m, s) * d; }
__device__ inline bool was_rounded_up(int rest, int d) { return rest != 0 && (rest < 0) != (d < 0); }
__device__ inline int floor_quotient(int n, int d, unsigned m, unsigned s) { return signed_quotient(n, d, m, s) - was_rounded_up(signed_remainder(n, d, m, s), d); }
__device__ inline int floor_remainder(int n, int d, unsigned m, unsigned s) {
  const int rest = signed_remainder(n, d, m, s);
  return was_rounded_up(rest, d) ? rest + d : rest;
}
)",
    R"(
// Those who share the trips of a loop, in a launch of any shape.
struct threads_in_block {
  __device__ static unsigned rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  __device__ static unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
};
struct blocks_in_grid {
  __device__ static unsigned long long rank() { return (unsigned long long)(blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  __device__ static unsigned long long size() { return (unsigned long long)(gridDim.z * gridDim.y) * gridDim.x; }
};
struct threads_in_grid {
  __device__ static unsigned long long rank() { return blocks_in_grid::rank() * threads_in_block::size() + threads_in_block::rank(); }
  __device__ static unsigned long long size() { return blocks_in_grid::size() * threads_in_block::size(); }
};
__device__ inline unsigned long long trips(long long begin, long long end) { return begin < end ? (unsigned long long)end - begin : 0; }
)",
    R"(
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
struct extents { long long x, y, z; };

template <class T> inline T divisor(T value, bool& was_zero) { was_zero |= value == 0; return value == 0 ? (T)1 : value; }

template <class Entry, class... Arguments>
inline cudaError_t launch(Entry entry, extents grid, extents block, cudaStream_t stream, Arguments... arguments) {
  if (grid.x < 1 || grid.y < 1 || grid.z < 1 || block.x < 1 || block.y < 1 || block.z < 1) return cudaSuccess;
  if (grid.x > 2147483647 || grid.y > 65535 || grid.z > 65535 || block.x > 1024 || block.y > 1024 || block.z > 64 ||
      block.x * block.y * block.z > 1024) {
    return cudaErrorInvalidConfiguration;
  }
  cudaLaunchConfig_t config = {};
  config.gridDim = dim3((unsigned)grid.x, (unsigned)grid.y, (unsigned)grid.z);
  config.blockDim = dim3((unsigned)block.x, (unsigned)block.y, (unsigned)block.z);
  config.stream = stream;
  return cudaLaunchKernelEx(&config, entry, arguments...);
}
#endif
)",
    R"(
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
// The device's intrinsics, for a launch's sizes.
namespace host {
inline float uint_as_float(unsigned bits) { float x; memcpy(&x, &bits, sizeof x); return x; }
inline double longlong_as_double(unsigned long long bits) { double x; memcpy(&x, &bits, sizeof x); return x; }
template <class T> inline T unfused(T x) { volatile T stored = x; return stored; }
inline float fadd_rn(float a, float b) { return unfused(a) + unfused(b); }
inline float fsub_rn(float a, float b) { return unfused(a) - unfused(b); }
inline double dadd_rn(double a, double b) { return unfused(a) + unfused(b); }
inline double dsub_rn(double a, double b) { return unfused(a) - unfused(b); }
inline int clzll(unsigned long long x) { return x == 0 ? 64 : clzll(x >> 1) - 1; }
inline int clz(unsigned x) { return clzll(x) - 32; }
inline int popcll(unsigned long long x) { return x == 0 ? 0 : popcll(x & (x - 1)) + 1; }
inline int popc(unsigned x) { return popcll(x); }
}  // namespace host
#endif
)",
    R"(
#if defined(__CUDACC__) && !defined(__CUDACC_RTC__)
// 16-bit floats with `places` bits after the point, for a launch's sizes. A long double holds every operand exactly.
namespace host {
inline float decode(unsigned short bits, int places) {
  const int bias = (1 << (14 - places)) - 1, exponent = (bits & 0x7fff) >> places, fraction = bits & ((1 << places) - 1);
  const float size = exponent > 2 * bias ? (fraction != 0 ? NAN : INFINITY)
                     : exponent == 0     ? ::ldexpf((float)fraction, 1 - bias - places)
                                         : ::ldexpf((float)(fraction + (1 << places)), exponent - bias - places);
  return bits >> 15 ? -size : size;
}
inline unsigned short encode(long double x, int places) {
  if (x != x) return 0x7fff;
  const int bias = (1 << (14 - places)) - 1;
  const long double size = ::fminl(::fabsl(x), ::ldexpl(1, bias + 1));
  const int exponent = ::ilogbl(::fmaxl(size, ::ldexpl(1, 1 - bias)));
  const int bits = ((exponent + bias - 1) << places) + (int)::rintl(::ldexpl(size, places - exponent));
  return (unsigned short)(::copysignl(1, x) < 0 ? bits | 0x8000 : bits);
}
inline float widen(float16 x) { return decode(x.bits, 10); }
inline float widen(bfloat16 x) { return decode(x.bits, 7); }
inline float16 to_float16(long double x) { return {encode(x, 10)}; }
inline bfloat16 to_bfloat16(long double x) { return {encode(x, 7)}; }
}  // namespace host
#endif
)"};

}  // namespace

std::string prelude(const std::set<Helper>& helpers) {
  if (helpers.empty()) return "";
  std::string source = "\nnamespace tc {\n";
  for (const Helper helper : helpers) source += kSources[static_cast<std::size_t>(helper)];
  return source + "\n}  // namespace tc\n";
}

}  // namespace tc::cuda
