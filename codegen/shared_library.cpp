#include <tc/codegen/shared_library.h>

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <climits>

#include <tc/ir/error.h>

namespace tc {

SharedLibrary::SharedLibrary(const std::vector<std::string>& candidates, const std::string& complaint) {
  std::string reasons;
  for (const std::string& candidate : candidates) {
    handle_ = dlopen(candidate.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle_ != nullptr) {
      path_ = candidate;
      return;
    }
    reasons += "\n  ";
    reasons += dlerror();
  }
  throw Error(complaint + reasons);
}

void* SharedLibrary::find(const char* name) const { return dlsym(handle_, name); }

void* SharedLibrary::address_of(const char* name) const {
  void* address = find(name);
  if (address == nullptr) throw Error(path_ + " has no function '" + name + "'; it may be too old");
  return address;
}

std::filesystem::path own_folder() {
  static constexpr char kLandmark = 0;
  Dl_info info;
  void* map = nullptr;
  std::error_code failure;
  if (dladdr1(&kLandmark, &info, &map, RTLD_DL_LINKMAP) == 0 || *static_cast<link_map*>(map)->l_name == '\0') {
    return std::filesystem::read_symlink("/proc/self/exe", failure).parent_path();
  }
  // The library's name may be relative to a working directory that has changed since. Its origin is not.
  std::array<char, PATH_MAX> origin{};
  if (dlinfo(map, RTLD_DI_ORIGIN, origin.data()) != 0) return {};
  return std::filesystem::canonical(origin.data(), failure);
}

}  // namespace tc
