#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <tc/ir/stmt.h>

// Why a loop was not bound to threads. It is a comment above the loop, so a dump shows it and a back end finds it.
namespace tc {

inline constexpr std::string_view kUnboundRemark = "// Not bound to threads: ";

inline bool is_unbound_remark(const std::string& comment) { return comment.starts_with(kUnboundRemark); }

/// Empty if no pass has said.
inline std::string why_unbound(const Stmt& loop) {
  const auto found = std::ranges::find_if(loop.comments, is_unbound_remark);
  return found != loop.comments.end() ? found->substr(kUnboundRemark.size()) : "";
}

}  // namespace tc
