#pragma once

#include <span>
#include <vector>

#include <tc/ir/stmt.h>

namespace tc::smt {

/// The statements of a block that are still to come.
class Cursor {
 public:
  explicit Cursor(std::span<const Stmt> stmts) { enter(stmts); }

  /// Null at the end.
  const Stmt* peek() const { return runs_.empty() ? nullptr : &runs_.back().front(); }

  template <class Kind>
  const Kind* peek_as() const {
    return runs_.empty() ? nullptr : runs_.back().front().as<Kind>();
  }

  void advance() {
    runs_.back() = runs_.back().subspan(1);
    if (runs_.back().empty()) runs_.pop_back();
  }

  /// Puts `stmts` before the rest.
  void enter(std::span<const Stmt> stmts) {
    if (!stmts.empty()) runs_.push_back(stmts);
  }

 private:
  /// The last comes first, and none is empty.
  std::vector<std::span<const Stmt>> runs_;
};

}  // namespace tc::smt
