// Enough of CUDA for a host compiler to run the generated source, launchers included. Link it with fibers.cpp.
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "fibers.h"

#define __CUDACC__
#define __global__
#define __host__
#define __device__
#define __shared__ static
#define __launch_bounds__(threads)
#define __builtin_assume(condition) ((condition) ? (void)0 : __builtin_trap())

inline void __syncthreads() { cuda_host::barrier(); }
inline unsigned __shfl_sync(unsigned mask, unsigned value, int source) { return cuda_host::shuffle(mask, value, source); }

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

// Goes after source that has 16-bit floats.
#define HOST_FLOAT16                                                      \
  float tc::widen(tc::float16 x) { return host_bits<_Float16>(x.bits); } \
  tc::float16 tc::to_float16(float x) { return {host_bits<unsigned short>((_Float16)x)}; }

enum cudaError_t { cudaSuccess = 0, cudaErrorInvalidValue = 1, cudaErrorInvalidConfiguration = 9, cudaErrorLaunchFailure = 719 };
using cudaStream_t = struct HostStream*;
struct cudaLaunchConfig_t { dim3 gridDim, blockDim; cudaStream_t stream; };

// Define it as false if no kernel has a barrier or a shuffle.
#ifndef HOST_COOPERATES
#define HOST_COOPERATES true
#endif

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*entry)(Parameters...), Arguments... arguments) {
  auto thread = [&] { entry(arguments...); };
  const auto call = [](void* state) { (*(decltype(thread)*)state)(); };
  const cuda_host::Launch launch{(const void*)entry, config->gridDim, config->blockDim};
  return cuda_host::launch(launch, HOST_COOPERATES, call, &thread) ? cudaSuccess : cudaErrorLaunchFailure;
}

template <class Thread> int host_launch(const unsigned* n, Thread thread) {
  const cuda_host::Launch launch{nullptr, {n[0], n[1], n[2]}, {n[3], n[4], n[5]}};
  return cuda_host::launch(launch, HOST_COOPERATES, [](void* state) { (*(Thread*)state)(); }, &thread) ? cudaSuccess : cudaErrorLaunchFailure;
}

// What a program around the kernels needs.
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
struct cudaDeviceProp { char name[256]; };
using cudaEvent_t = clock_t*;
inline const char* cudaGetErrorString(cudaError_t) { return cuda_host::last_launch.fault ? cuda_host::last_launch.fault : "an error"; }
inline cudaError_t cudaGetDeviceProperties(cudaDeviceProp* device, int) { strcpy(device->name, "the host"); return cudaSuccess; }
inline cudaError_t cudaMalloc(void** address, size_t size) { *address = malloc(size); return cudaSuccess; }
inline cudaError_t cudaFree(void* address) { free(address); return cudaSuccess; }
inline cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind) { memcpy(to, from, size); return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline cudaError_t cudaEventCreate(cudaEvent_t* event) { *event = new clock_t; return cudaSuccess; }
inline cudaError_t cudaEventDestroy(cudaEvent_t event) { delete event; return cudaSuccess; }
inline cudaError_t cudaEventRecord(cudaEvent_t event) { *event = clock(); return cudaSuccess; }
inline cudaError_t cudaEventSynchronize(cudaEvent_t) { return cudaSuccess; }
inline cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t stop) {
  *milliseconds = 1000.0f * (*stop - *start) / CLOCKS_PER_SEC;
  return cudaSuccess;
}

// Converts to whatever the parameter is.
struct HostArgument {
  void* address;
  template <class T> operator T*() const { return (T*)address; }
  template <class T> operator T() const { return *(T*)address; }
};
