#include <tc/codegen/cuda/nvrtc.h>

#include <glob.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>
#include <vector>

#include <tc/codegen/shared_library.h>
#include <tc/ir/error.h>

namespace tc {
namespace {

// The few entry points are declared here, so that a build without the toolkit can use one that is installed later.
struct NvrtcProgram;
using Status = int;

/// The paths to try, the most wanted first.
std::vector<std::string> candidates() {
  if (TC_WITH_CUDA == 0) throw Error("compiling CUDA needs NVRTC, and this build was configured with TC_WITH_CUDA=OFF");
  if (const char* chosen = std::getenv("TC_REWRITE_NVRTC")) return {chosen};
  std::vector<std::string> paths = {"libnvrtc.so", "libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                    "/usr/local/cuda/lib64/libnvrtc.so"};
  glob_t toolkits{};
  if (glob("/usr/local/cuda-*/lib64/libnvrtc.so", 0, nullptr, &toolkits) == 0) {
    for (std::size_t i = toolkits.gl_pathc; i-- > 0;) paths.emplace_back(toolkits.gl_pathv[i]);
  }
  globfree(&toolkits);
  return paths;
}

SharedLibrary load_first(const std::vector<std::string>& paths) {
  return {paths,
          "compiling CUDA needs NVRTC, which did not load; install the CUDA toolkit, or set "
          "TC_REWRITE_NVRTC to the path of libnvrtc.so"};
}

void check(const SharedLibrary& library, Status status) {
  if (status == 0) return;
  throw Error(std::string("NVRTC failed: ") + library.function<const char*(Status)>("nvrtcGetErrorString")(status));
}

cuda::Compiler describe(const SharedLibrary& library) {
  int major = 0;
  int minor = 0;
  int count = 0;
  check(library, library.function<Status(int*, int*)>("nvrtcVersion")(&major, &minor));
  check(library, library.function<Status(int*)>("nvrtcGetNumSupportedArchs")(&count));
  cuda::Compiler compiler{(1000 * major) + (10 * minor), std::vector<int>(count)};
  check(library, library.function<Status(int*)>("nvrtcGetSupportedArchs")(compiler.architectures.data()));
  return compiler;
}

/// Every NVRTC that loads and says what it can do. Throws Error if there is none.
struct Installed {
  Installed() {
    const std::vector<std::string> paths = candidates();
    for (const std::string& path : paths) {
      try {
        add(load_first({path}));
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): another may serve.
      }
    }
    // Once more, for the reasons.
    if (libraries.empty()) add(load_first(paths));
  }

  void add(const SharedLibrary& library) {
    const cuda::Compiler compiler = describe(library);
    if (std::ranges::count(compilers, compiler.version, &cuda::Compiler::version) > 0) return;
    compilers.push_back(compiler);
    libraries.push_back(library);
  }

  std::vector<SharedLibrary> libraries;
  std::vector<cuda::Compiler> compilers;
};

class Compiled {
 public:
  Compiled(SharedLibrary library, const std::string& source, const CudaOptions& options)
      : library_(std::move(library)), destroy_(library_.function<Status(NvrtcProgram**)>("nvrtcDestroyProgram")) {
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

  void check(Status status) const { tc::check(library_, status); }

  SharedLibrary library_;
  Status (*destroy_)(NvrtcProgram**);
  NvrtcProgram* program_ = nullptr;
  Status status_ = 0;
};

}  // namespace

std::string compile_to_ptx(const std::string& source, const CudaOptions& options) {
  return Compiled::without_terminator(Compiled(load_first(candidates()), source, options).product("PTX"));
}

std::string compile_for(const cuda::Card& card, const std::string& source, bool fast_math) {
  const Installed installed;
  const cuda::Target target = cuda::choose_target(card, installed.compilers);
  const CudaOptions options{fast_math, (target.is_ptx ? "compute_" : "sm_") + std::to_string(target.architecture)};
  return Compiled(installed.libraries[target.compiler], source, options).product(target.is_ptx ? "PTX" : "CUBIN");
}

bool has_nvrtc() {
  try {
    load_first(candidates());
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace tc
