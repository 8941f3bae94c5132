#include <tc/ir/transform/statement_list.h>

#include <algorithm>
#include <utility>

#include <tc/ir/transform/edit.h>

namespace tc {

void StatementList::add(Stmt stmt) {
  stmt.comments.insert(stmt.comments.begin(), comments_.begin(), comments_.end());
  comments_.clear();
  stmts_.push_back(std::move(stmt));
}

void StatementList::drop(Stmt stmt) {
  comments_.insert(comments_.end(), stmt.comments.begin(), stmt.comments.end());
  edit_blocks(stmt, [this](Block& block) {
    for (Stmt& inner : block.stmts) drop(std::move(inner));
    comments_.insert(comments_.end(), block.closing_comments.begin(), block.closing_comments.end());
  });
  if (!stmt.trailing_comment.empty()) comments_.push_back(std::move(stmt.trailing_comment));
}

void StatementList::splice(Stmt shell, Block body, bool is_alone) {
  const auto is_buffer = [](const Stmt& stmt) { return stmt.as<Allocate>() != nullptr; };
  if (!is_alone && std::ranges::any_of(body.stmts, is_buffer)) {
    body.braced = true;
    shell.node = std::move(body);
    add(std::move(shell));
    return;
  }
  shell.node = Block();
  drop(std::move(shell));
  for (Stmt& stmt : body.stmts) add(std::move(stmt));
  comments_.insert(comments_.end(), body.closing_comments.begin(), body.closing_comments.end());
}

void StatementList::finish(Block& block) {
  block.stmts = std::move(stmts_);
  block.closing_comments.insert(block.closing_comments.begin(), comments_.begin(), comments_.end());
  if (block.stmts.size() != 1) block.braced = true;
}

void rebuild(Block& block, const std::function<void(Stmt, StatementList&)>& make) {
  StatementList list;
  for (Stmt& stmt : std::exchange(block.stmts, {})) make(std::move(stmt), list);
  list.finish(block);
}

void edit_as_block(Program& program, const std::function<void(Block&)>& edit) {
  Block block{.stmts = std::move(program.stmts), .closing_comments = std::move(program.closing_comments)};
  edit(block);
  program = {std::move(block.stmts), std::move(block.closing_comments)};
}

}  // namespace tc
