#include <tc/ir/transform/dead_branches.h>

#include <algorithm>
#include <iterator>

#include <tc/ir/analysis/walk.h>

namespace tc {
namespace {

/// A thread-bound loop gives its axis a size even where it never runs, so a branch that holds one stays.
bool is_decided(const Stmt& stmt) {
  const auto* branch = stmt.as<If>();
  if (branch == nullptr || branch->condition.op() != Op::Literal || is_float(branch->condition.type())) return false;
  const bool truth = branch->condition.value().bits != 0;
  if (truth && !branch->otherwise) return true;
  const Block& dead = truth ? *branch->otherwise : branch->then;
  return std::none_of(dead.stmts.begin(), dead.stmts.end(), binds_threads);
}

/// Such a statement reaches to the end of its block, so the block must stay around it.
bool opens_scope(const Stmt& stmt) { return stmt.as<Let>() != nullptr || stmt.as<Allocate>() != nullptr; }

void append_live_branch(Stmt stmt, std::vector<Stmt>& kept) {
  If branch = std::get<If>(std::move(stmt.node));
  const bool truth = branch.condition.value().bits != 0;
  Block live = truth ? std::move(branch.then) : std::move(branch.otherwise).value_or(Block{});
  if (live.stmts.empty()) return;
  if (std::any_of(live.stmts.begin(), live.stmts.end(), opens_scope) || !live.closing_comments.empty()) {
    live.braced = true;
    stmt.node = std::move(live);
    kept.push_back(std::move(stmt));
    return;
  }
  std::vector<std::string>& comments = live.stmts.front().comments;
  comments.insert(comments.begin(), stmt.comments.begin(), stmt.comments.end());
  live.stmts.back().comma_after = stmt.comma_after;
  std::move(live.stmts.begin(), live.stmts.end(), std::back_inserter(kept));
}

}  // namespace

bool drop_dead_branches(std::vector<Stmt>& stmts) {
  if (std::none_of(stmts.begin(), stmts.end(), is_decided)) return false;
  std::vector<Stmt> kept;
  for (Stmt& stmt : stmts) {
    if (is_decided(stmt)) {
      append_live_branch(std::move(stmt), kept);
    } else {
      kept.push_back(std::move(stmt));
    }
  }
  if (!kept.empty()) kept.back().comma_after = false;
  stmts = std::move(kept);
  return true;
}

}  // namespace tc
