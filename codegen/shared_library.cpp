#include <tc/codegen/shared_library.h>

#include <dlfcn.h>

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

void* SharedLibrary::address_of(const char* name) const {
  void* address = dlsym(handle_, name);
  if (address == nullptr) throw Error(path_ + " has no function '" + name + "'; it may be too old");
  return address;
}

}  // namespace tc
