// Enough of CUDA for a host compiler to run the generated source. A block's threads are real threads.
#include <math.h>
#include <pthread.h>
#include <string.h>

#define __global__
#define __device__
#define __shared__ static
#define __launch_bounds__(threads)
#define __builtin_assume(condition) ((condition) ? (void)0 : __builtin_trap())

struct Index { unsigned x, y, z; };
static Index blockIdx;
static thread_local Index threadIdx;
static pthread_barrier_t host_barrier;
inline void __syncthreads() { pthread_barrier_wait(&host_barrier); }

template <class To, class From> To host_bits(From x) { To y; memcpy(&y, &x, sizeof y); return y; }
inline float host_toward_zero(long double x) { const float y = (float)x; return fabsl(y) > fabsl(x) ? nextafterf(y, 0) : y; }

inline float __fadd_rn(float a, float b) { return a + b; }
inline float __fsub_rn(float a, float b) { return a - b; }
inline double __dadd_rn(double a, double b) { return a + b; }
inline double __dsub_rn(double a, double b) { return a - b; }
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float __uint_as_float(unsigned x) { return host_bits<float>(x); }
inline unsigned __float_as_uint(float x) { return host_bits<unsigned>(x); }
inline double __longlong_as_double(long long x) { return host_bits<double>(x); }
inline float __double2float_rz(double x) { return host_toward_zero(x); }
inline float __ll2float_rz(long long x) { return host_toward_zero(x); }
inline float __ull2float_rz(unsigned long long x) { return host_toward_zero(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }

#define HOST_FLOAT16                                                      \
  float tc::widen(tc::float16 x) { return host_bits<_Float16>(x.bits); } \
  tc::float16 tc::to_float16(float x) { return {host_bits<unsigned short>((_Float16)x)}; }

// Converts to whatever the parameter is.
struct HostArgument {
  void* address;
  template <class T> operator T*() const { return (T*)address; }
  template <class T> operator T() const { return *(T*)address; }
};

static void host_call(void** addresses);

struct HostThread { pthread_t id; Index index; void** addresses; };

inline Index host_index(long flat, const long* sizes) {
  return {unsigned(flat % sizes[0]), unsigned(flat / sizes[0] % sizes[1]), unsigned(flat / sizes[0] / sizes[1])};
}

extern "C" void host_launch(void** addresses, const long* sizes) {
  const long count = sizes[3] * sizes[4] * sizes[5];
  HostThread threads[1024];
  for (long block = 0; block < sizes[0] * sizes[1] * sizes[2]; ++block) {
    blockIdx = host_index(block, sizes);
    pthread_barrier_init(&host_barrier, nullptr, count);
    for (long i = 0; i < count; ++i) {
      threads[i] = {{}, host_index(i, sizes + 3), addresses};
      pthread_create(&threads[i].id, nullptr, [](void* self) -> void* {
        threadIdx = ((HostThread*)self)->index;
        host_call(((HostThread*)self)->addresses);
        return nullptr;
      }, &threads[i]);
    }
    for (long i = 0; i < count; ++i) pthread_join(threads[i].id, nullptr);
    pthread_barrier_destroy(&host_barrier);
  }
}
