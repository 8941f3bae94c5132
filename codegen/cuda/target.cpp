#include <tc/codegen/cuda/target.h>

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <tuple>

#include <tc/ir/error.h>

namespace tc::cuda {
namespace {

int major_of(int version) { return version / 1000; }

std::string version_text(int version) { return fmt::format("{}.{}", major_of(version), version % 1000 / 10); }

/// PTX serves every later card, given a driver as new as its compiler. Machine code serves the later cards of its own
/// generation.
bool serves(const Card& card, const Compiler& compiler, const Target& target) {
  if (target.architecture > card.architecture) return false;
  return target.is_ptx ? compiler.version <= card.driver_version : target.architecture / 10 == card.architecture / 10;
}

/// Greater is better. A driver need not load machine code from a later major version of CUDA, so that comes last. PTX
/// comes before another card's machine code, which embedded GPUs do not take.
auto merit(const Card& card, const Compiler& compiler, const Target& target) {
  return std::tuple(major_of(compiler.version) <= major_of(card.driver_version),
                    !target.is_ptx && target.architecture == card.architecture, target.is_ptx, target.architecture);
}

[[noreturn]] void refuse(const Card& card, std::span<const Compiler> compilers) {
  std::string message = fmt::format(
      "no installed NVRTC serves this GPU, which is sm_{} with a driver for CUDA {}; install one that knows the GPU, "
      "or "
      "set TC_REWRITE_NVRTC to the path of its libnvrtc.so",
      card.architecture, version_text(card.driver_version));
  for (const Compiler& compiler : compilers) {
    if (compiler.architectures.empty()) continue;
    const auto [oldest, newest] = std::ranges::minmax(compiler.architectures);
    message += fmt::format("\n  NVRTC {} compiles for sm_{} to sm_{}", version_text(compiler.version), oldest, newest);
  }
  throw Error(message);
}

}  // namespace

Target choose_target(const Card& card, std::span<const Compiler> compilers) {
  std::vector<Target> targets;
  for (std::size_t i = 0; i < compilers.size(); ++i) {
    for (const int architecture : compilers[i].architectures) {
      for (const bool is_ptx : {false, true}) {
        if (const Target target{i, architecture, is_ptx}; serves(card, compilers[i], target)) targets.push_back(target);
      }
    }
  }
  if (targets.empty()) refuse(card, compilers);
  return *std::ranges::max_element(
      targets, {}, [&](const Target& target) { return merit(card, compilers[target.compiler], target); });
}

}  // namespace tc::cuda
