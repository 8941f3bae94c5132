#include <tc/ir/smt/verify/memory.h>

#include <algorithm>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/expr.h>

namespace tc::smt {

bool Memory::may_overlap(std::string_view buffer) const {
  return buffer.starts_with(tc::detail::kLeafMark) || (!no_alias_ && !buffers_->contains(buffer));
}

std::size_t Memory::version_of(std::string_view buffer) const {
  if (is_callee_key(buffer)) return 0;
  if (may_overlap(buffer)) return std::max(last_change_of_all_, last_store_);
  const auto found = last_store_to_.find(buffer);
  return std::max(last_change_of_all_, found == last_store_to_.end() ? 0 : found->second);
}

void Memory::store_to(std::string_view buffer) {
  if (may_overlap(buffer)) change_all();
  last_store_ = last_store_to_[std::string(buffer)] = ++clock_;
}

}  // namespace tc::smt
