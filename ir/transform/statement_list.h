#pragma once

#include <functional>
#include <string>
#include <vector>

#include <tc/ir/stmt.h>

namespace tc {

/// The statements of a block, as they are made anew. No comment is lost: those of a statement that goes pass to the
/// next.
class StatementList {
 public:
  void add(Stmt stmt);
  void drop(Stmt stmt);

  /// Adds the statements of `body` in place of `shell`. They stay in braces if they declare a buffer, unless `is_alone`
  /// says that nothing else will be in the list.
  void splice(Stmt shell, Block body, bool is_alone = false);

  /// Moves all to the start of `block`, which has no statements.
  void finish(Block& block);

 private:
  std::vector<Stmt> stmts_;
  std::vector<std::string> comments_;
};

/// Replaces each statement directly in `block` by what `make` adds for it.
void rebuild(Block& block, const std::function<void(Stmt, StatementList&)>& make);

/// Lets `edit` treat the outermost statements like any others.
void edit_as_block(Program& program, const std::function<void(Block&)>& edit);

/// A new statement that is made from `model`, and has its place.
template <class Node>
Stmt made_from(const Stmt& model, Node node) {
  return {.node = std::move(node), .location = model.location, .origin = model.origin};
}

}  // namespace tc
