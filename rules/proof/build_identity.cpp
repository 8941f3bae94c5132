#include <tc/rules/proof/build_identity.h>

#include <link.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>

#include <tc/ir/smt/theorem.h>

namespace tc::rules {
namespace {

/// Hashes the read-only segments of the program or library that holds `text`. Reading what is loaded, and not a file,
/// stays right if the file is replaced while the process runs.
std::string digest_of_object_with(const char* text) {
  struct Search {
    std::uintptr_t address;
    std::string digest;
  } search{std::bit_cast<std::uintptr_t>(text)};
  const auto visit = [](dl_phdr_info* object, std::size_t, void* data) {
    auto& [address, digest] = *static_cast<Search*>(data);
    const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
    const auto start_of = [&](const auto& segment) -> std::uintptr_t { return object->dlpi_addr + segment.p_vaddr; };
    const auto holds_address = [&](const auto& segment) {
      return segment.p_type == PT_LOAD && address - start_of(segment) < segment.p_memsz;
    };
    if (std::ranges::none_of(segments, holds_address)) return 0;
    for (const auto& segment : segments) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & (PF_R | PF_W)) != PF_R) continue;
      const std::string_view bytes(std::bit_cast<const char*>(start_of(segment)), segment.p_filesz);
      digest += ' ' + std::to_string(std::hash<std::string_view>()(bytes));
    }
    return 1;
  };
  ::dl_iterate_phdr(visit, &search);
  return search.digest;
}

}  // namespace

const std::string& build_identity() {
  static const std::string kIdentity =
      "tc-rewrite" + digest_of_object_with(__func__) + ", Z3" + digest_of_object_with(smt::z3_version());
  return kIdentity;
}

}  // namespace tc::rules
