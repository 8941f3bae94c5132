#include <tc/egraph/revise.h>

#include <tc/ir/transform/edit.h>

namespace tc::egraph {

bool revise(Program& program, const Options& options, const std::function<bool()>& step) {
  if (options.revisions == nullptr) return step();
  std::uint32_t count = 0;
  edit_all(program.stmts, [&](Stmt& stmt) { stmt.origin = ++count; });
  Program before = program;
  if (!step()) return false;
  options.revisions->push_back({std::move(before), program});
  return true;
}

}  // namespace tc::egraph
