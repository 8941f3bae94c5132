#include <tc/ir/kernel/temporaries.h>

#include <fmt/format.h>

namespace tc {
namespace {

bool mentions(std::string_view name, std::string_view word) { return name.find(word) != std::string_view::npos; }

}  // namespace

Temporaries::Temporaries(const Kernel& kernel) : launch_(kernel.launch) {
  if (!launch_.has_threads()) return;
  for (const ThreadAccess& access : find_thread_accesses(kernel)) {
    Uses& uses = uses_[access.buffer];
    if (!uses.is_read && !uses.is_stored_first) uses.first_threads = access.threads;
    uses.gathers_threads |= access.accumulates && (access.value & access.threads & ~uses.first_threads).any();
    uses.indices |= access.indices;
    uses.values |= access.value;
    if (access.is_store) uses.store_guards |= access.guards;
    uses.is_stored_first |= access.is_store && !uses.is_read;
    uses.is_read |= !access.is_store;
  }
}

Temporaries::Uses Temporaries::uses_of(std::string_view buffer) const {
  return uses_.contains(buffer) ? uses_.at(buffer) : Uses();
}

// Without a barrier no thread can rely on another's stores, so a buffer for each is right.
bool Temporaries::is_named_shared(std::string_view buffer) const {
  return (launch_.has_barrier || launch_.has_reduction) && mentions(buffer, "shared");
}

bool Temporaries::is_temporary(std::string_view buffer) const {
  const Uses uses = uses_of(buffer);
  if (!uses.is_read || !uses.is_stored_first) return false;
  // CINN drops the thread indices of a per-thread tensor, so different values seem to go to one cell.
  return is_named_shared(buffer) || (uses.indices.none() && uses.values.any() && !uses.gathers_threads);
}

bool Temporaries::is_shared(std::string_view buffer, Location first_use) const {
  if (is_named_shared(buffer)) return true;
  if (!launch_.has_threads() || !launch_.has_barrier || mentions(buffer, "local")) return false;
  const Uses uses = uses_of(buffer);
  const bool each_stores_its_own = (uses.values & kBlockAxes).any() || (uses.store_guards & kBlockAxes).none();
  if ((uses.indices & kBlockAxes).none() && each_stores_its_own) return false;
  throw Error(fmt::format("cannot tell whether threads share `{}`; declare it", buffer), first_use);
}

}  // namespace tc
