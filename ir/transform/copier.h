#pragma once

#include <unordered_map>
#include <vector>

#include <tc/ir/context.h>
#include <tc/ir/stmt.h>

namespace tc {

/// Replaces expressions by their copies in one context. It only reads the contexts that they come from.
class Copier {
 public:
  explicit Copier(Context& destination) : destination_(destination) {}

  void copy(std::vector<Expr>& exprs);
  void copy(std::vector<Stmt>& stmts);

 private:
  void copy(Expr& e);
  Expr copy_of(Expr e);

  template <class Kind>
  void copy_fields(Kind& node);

  struct Identical {
    bool operator()(Expr a, Expr b) const { return is_identical(a, b); }
  };

  Context& destination_;
  std::unordered_map<Expr, Expr, std::hash<Expr>, Identical> copies_;
};

}  // namespace tc
