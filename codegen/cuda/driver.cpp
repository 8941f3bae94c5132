#include <tc/codegen/cuda/driver.h>

#include <algorithm>

#include <tc/codegen/cuda/cuda.h>
#include <tc/ir/error.h>

namespace tc {
namespace {

// From CUdevice_attribute.
constexpr int kComputeCapabilityMajor = 75;
constexpr int kComputeCapabilityMinor = 76;

constexpr Gpu::Handle kNone = nullptr;

SharedLibrary load_driver() {
#if TC_WITH_CUDA
  return {{"libcuda.so.1"}, "there is no GPU to run on: the CUDA driver did not load"};
#else
  throw Error("there is no GPU to run on: this build was configured with TC_WITH_CUDA=OFF");
#endif
}

}  // namespace

// The arguments' types make up the signature, so each must be exactly what cuda.h declares.
template <class... Arguments>
int Gpu::try_call(const char* name, Arguments... arguments) const {
  return library_.function<int(Arguments...)>(name)(arguments...);
}

template <class... Arguments>
void Gpu::call(const char* name, Arguments... arguments) const {
  const int status = try_call(name, arguments...);
  if (status == 0) return;
  const char* reason = nullptr;
  try_call("cuGetErrorString", status, &reason);
  throw Error(std::string(context_ == nullptr ? "there is no GPU to run on: " : "CUDA failed: ") + name + ": " +
              (reason != nullptr ? reason : "status " + std::to_string(status)));
}

Gpu::Gpu() : library_(load_driver()) {
  call("cuInit", 0U);
  call("cuDeviceGet", &device_, 0);
  call("cuDevicePrimaryCtxRetain", &context_, device_);
  try {
    call("cuCtxPushCurrent_v2", context_);
    call("cuEventCreate", &start_, 0U);
    call("cuEventCreate", &stop_, 0U);
  } catch (const Error&) {
    release();
    throw;
  }
}

Gpu::~Gpu() { release(); }

void Gpu::release() noexcept {
  try {
    for (const Address address : allocations_) try_call("cuMemFree_v2", address);
    for (Handle module : modules_) try_call("cuModuleUnload", module);
    for (Handle event : {start_, stop_}) {
      if (event != nullptr) try_call("cuEventDestroy_v2", event);
    }
    Handle popped = nullptr;
    try_call("cuCtxPopCurrent_v2", &popped);
    try_call("cuDevicePrimaryCtxRelease_v2", device_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a driver without these frees everything at exit.
  }
}

cuda::Card Gpu::card() const {
  int major = 0;
  int minor = 0;
  call("cuDeviceGetAttribute", &major, kComputeCapabilityMajor, device_);
  call("cuDeviceGetAttribute", &minor, kComputeCapabilityMinor, device_);
  cuda::Card card{.architecture = (10 * major) + minor};
  call("cuDriverGetVersion", &card.driver_version);
  return card;
}

Gpu::Address Gpu::allocate(std::size_t size) {
  Address address = 0;
  call("cuMemAlloc_v2", &address, std::max<std::size_t>(size, 1));
  allocations_.push_back(address);
  return address;
}

void Gpu::upload(Address to, const void* from, std::size_t size) const {
  if (size > 0) call("cuMemcpyHtoD_v2", to, from, size);
}

void Gpu::download(void* to, Address from, std::size_t size) const {
  if (size > 0) call("cuMemcpyDtoH_v2", to, from, size);
}

Gpu::Handle Gpu::load(const std::string& image, const std::string& function) {
  Handle module = nullptr;
  call("cuModuleLoadData", &module, static_cast<const void*>(image.c_str()));
  modules_.push_back(module);
  Handle entry = nullptr;
  call("cuModuleGetFunction", &entry, module, function.c_str());
  return entry;
}

double Gpu::launch(Handle function, Extents grid, Extents block, void** parameters) const {
  call("cuEventRecord", start_, kNone);
  call("cuLaunchKernel", function, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0U, kNone, parameters,
       static_cast<void**>(nullptr));
  call("cuEventRecord", stop_, kNone);
  call("cuEventSynchronize", stop_);
  float milliseconds = 0;
  call("cuEventElapsedTime", &milliseconds, start_, stop_);
  return milliseconds / 1000.0;
}

bool has_gpu() {
  try {
    const Gpu gpu;
    return has_nvrtc();
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tc
