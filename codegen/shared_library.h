#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace tc {

/// A library loaded at run time. It is never unloaded: LLVM and CUDA keep state that outlives their callers.
class SharedLibrary {
 public:
  /// Loads the first of `candidates` that loads. If none does, throws an Error that starts with `complaint`.
  SharedLibrary(const std::vector<std::string>& candidates, const std::string& complaint);

  /// Null if neither the library nor one that it needs has such a symbol.
  void* find(const char* name) const;

  /// Throws Error if the library has no such function.
  template <class Signature>
  Signature* function(const char* name) const {
    return reinterpret_cast<Signature*>(address_of(name));
  }

 private:
  void* address_of(const char* name) const;

  void* handle_ = nullptr;
  std::string path_;
};

/// The folder of the program or shared library that this code is linked into. Empty if it cannot be found.
std::filesystem::path own_folder();

}  // namespace tc
