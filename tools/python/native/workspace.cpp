#include <tc/tools/python/native/workspace.h>

#include <algorithm>

#include <tc/ir/check.h>

namespace tc::python {

Workspace& Workspace::open() {
  static Workspace workspace;
  if (!workspace.tree_ || workspace.context().size() > workspace.room_) {
    workspace.tree_ = std::make_shared<Tree>(Dialect::Plain);
    workspace.tree_->is_workspace = true;
    workspace.room_ = kUsualRoom;
  }
  return workspace;
}

Expr Workspace::adopt(const Node& node) {
  if (node.tree == tree_) return node.expr;
  const std::size_t before = context().size();
  const Expr copy = copy_into(context(), node.expr);
  // An expression that keeps growing is copied again only once it has doubled.
  room_ = std::max(room_, kUsualRoom + (2 * (context().size() - before)));
  return copy;
}

Node Workspace::node(Expr e) const {
  check(tree_->context, e);
  return {tree_, e};
}

Node detached(const Node& node) {
  Workspace& workspace = Workspace::open();
  return workspace.node(workspace.adopt(node));
}

}  // namespace tc::python
