#pragma once

#include <cstddef>
#include <memory>

#include <tc/tools/python/native/tree.h>

namespace tc::python {

/// Where the expressions that Python builds are made. A context frees nothing, so once one is full the next takes its
/// place, and it goes with the last expression that is held of it. The GIL guards all this.
class Workspace {
 public:
  /// It has room for one more operation. Run no Python code between this call and `node`.
  static Workspace& open();

  Context& context() { return tree_->context; }

  /// The same expression in `context()`.
  Expr adopt(const Node& node);

  /// Throws Error if `e` has no meaning.
  Node node(Expr e) const;

 private:
  /// One small expression may keep this many nodes alive.
  static constexpr std::size_t kUsualRoom = 1024;

  std::shared_ptr<Tree> tree_;
  std::size_t room_ = 0;
};

/// A copy that does not keep the rest of its context alive. The caller holds the GIL.
Node detached(const Node& node);

}  // namespace tc::python
