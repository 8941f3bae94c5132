#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <tc/ir/context.h>

namespace tc::python {

/// A context that Python objects share. Only a Workspace adds to it once they do. That changes no node, so any
/// thread may read them.
class Tree {
 public:
  explicit Tree(Dialect dialect) : context(dialect) {}

  Context context;
  bool is_workspace = false;

  /// Of the structure alone, whatever the context and the spelling. The caller holds the GIL.
  std::size_t hash(Expr e) const;

 private:
  /// By id. 0 is not worked out yet.
  mutable std::vector<std::size_t> hashes_;
};

/// An expression that keeps its context alive.
struct Node {
  std::shared_ptr<const Tree> tree;
  Expr expr;
};

Expr copy_into(Context& context, Expr e);

/// That of a variable, a buffer or a callee, with one name for all spellings of a known function. Empty for all else.
std::string_view name_of(Expr e);

/// The caller holds the GIL.
bool same_structure(const Node& a, const Node& b);

}  // namespace tc::python
