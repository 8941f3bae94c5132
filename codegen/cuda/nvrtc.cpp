#include <tc/codegen/cuda/nvrtc.h>

#include <array>
#include <cstdlib>
#include <memory>
#include <vector>

#include <tc/codegen/shared_library.h>
#include <tc/ir/error.h>

namespace tc {
namespace {

// The few entry points are declared here, so that a build without the toolkit can use one that is installed later.
struct NvrtcProgram;
using Status = int;

SharedLibrary load_nvrtc() {
#if TC_WITH_CUDA
  const std::string complaint =
      "compiling CUDA needs NVRTC, which did not load; install the CUDA toolkit, or set "
      "TC_REWRITE_NVRTC to the path of libnvrtc.so";
  if (const char* chosen = std::getenv("TC_REWRITE_NVRTC")) return {{chosen}, complaint};
  return {{"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "/usr/local/cuda/lib64/libnvrtc.so"}, complaint};
#else
  throw Error("compiling CUDA needs NVRTC, and this build was configured with TC_WITH_CUDA=OFF");
#endif
}

class Compiled {
 public:
  Compiled(const std::string& source, const CudaOptions& options)
      : library_(load_nvrtc()), destroy_(library_.function<Status(NvrtcProgram**)>("nvrtcDestroyProgram")) {
    using Create = Status(NvrtcProgram**, const char*, const char*, int, const char* const*, const char* const*);
    check(library_.function<Create>("nvrtcCreateProgram")(&program_, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
    const std::string architecture = "--gpu-architecture=" + options.architecture;
    const std::array flags = {architecture.c_str(), "--std=c++17", options.fast_math ? "--fmad=true" : "--fmad=false"};
    using Compile = Status(NvrtcProgram*, int, const char* const*);
    status_ = library_.function<Compile>("nvrtcCompileProgram")(program_, static_cast<int>(flags.size()), flags.data());
  }
  Compiled(const Compiled&) = delete;
  Compiled& operator=(const Compiled&) = delete;
  ~Compiled() { destroy_(&program_); }

  /// `kind` is PTX or CUBIN.
  std::string product(const std::string& kind) const {
    if (status_ != 0) throw Error("NVRTC could not compile the kernel:\n" + without_terminator(fetch("ProgramLog")));
    return fetch(kind);
  }

  static std::string without_terminator(std::string text) {
    if (!text.empty() && text.back() == '\0') text.pop_back();
    return text;
  }

 private:
  std::string fetch(const std::string& kind) const {
    const std::string getter = "nvrtcGet" + kind;
    std::size_t size = 0;
    check(library_.function<Status(NvrtcProgram*, std::size_t*)>((getter + "Size").c_str())(program_, &size));
    std::string bytes(size, '\0');
    check(library_.function<Status(NvrtcProgram*, char*)>(getter.c_str())(program_, bytes.data()));
    return bytes;
  }

  void check(Status status) const {
    if (status == 0) return;
    throw Error(std::string("NVRTC failed: ") + library_.function<const char*(Status)>("nvrtcGetErrorString")(status));
  }

  SharedLibrary library_;
  Status (*destroy_)(NvrtcProgram**);
  NvrtcProgram* program_ = nullptr;
  Status status_ = 0;
};

}  // namespace

std::string compile_to_ptx(const std::string& source, const CudaOptions& options) {
  return Compiled::without_terminator(Compiled(source, options).product("PTX"));
}

std::string compile_to_cubin(const std::string& source, const CudaOptions& options) {
  return Compiled(source, options).product("CUBIN");
}

bool has_nvrtc() {
  try {
    load_nvrtc();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tc
