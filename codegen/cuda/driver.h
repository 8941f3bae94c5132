#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <tc/codegen/cuda/target.h>
#include <tc/codegen/shared_library.h>

namespace tc {

/// The first GPU, through the driver API. It owns what is allocated and loaded through it. All members throw Error.
class Gpu {
 public:
  using Address = std::uint64_t;
  using Extents = std::array<unsigned, 3>;
  using Handle = void*;

  /// Says so if there is no driver or no GPU.
  Gpu();
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  cuda::Card card() const;

  Address allocate(std::size_t size);
  void upload(Address to, const void* from, std::size_t size) const;
  void download(void* to, Address from, std::size_t size) const;

  /// `image` is machine code or PTX.
  Handle load(const std::string& image, const std::string& function);

  /// Runs `function` to its end and returns the seconds that it took on the GPU.
  double launch(Handle function, Extents grid, Extents block, void** parameters) const;

 private:
  template <class... Arguments>
  int try_call(const char* name, Arguments... arguments) const;
  template <class... Arguments>
  void call(const char* name, Arguments... arguments) const;
  void release() noexcept;

  SharedLibrary library_;
  int device_ = 0;
  Handle context_ = nullptr;
  Handle start_ = nullptr;
  Handle stop_ = nullptr;
  std::vector<Handle> modules_;
  std::vector<Address> allocations_;
};

}  // namespace tc
