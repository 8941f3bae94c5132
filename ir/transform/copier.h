#pragma once

#include <vector>

#include <tc/ir/transform/rewrite.h>

namespace tc {

/// Replaces expressions by their copies in one context. It only reads the contexts that they come from.
class Copier {
 public:
  explicit Copier(Context& destination);

  void copy(std::vector<Expr>& exprs);
  void copy(std::vector<Stmt>& stmts);

 private:
  void copy(Expr& e);

  Rebuilder copy_of_;
};

}  // namespace tc
