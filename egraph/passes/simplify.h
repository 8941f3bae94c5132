#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <tc/egraph/scope/scoped_walk.h>

namespace tc::egraph {

/// Simplifies each expression of a program in place, and drops the branches that become dead.
class ProgramRewriter : public ScopedWalk {
 public:
  using ScopedWalk::ScopedWalk;

  /// Whether runs leave alone what earlier ones made. That loses nothing while the facts around it stay the same.
  void keep_settled() { keeps_settled_ = true; }
  void revisit_all() { keeps_settled_ = false; }

 private:
  void change(Expr& e, Role role) override;
  void handle_all(Block& block) override;

  ExprSimplifier simplifier_{context_, engine_, scope_, tracer_};
  boost::unordered_flat_set<Expr> settled_;
  bool keeps_settled_ = false;
};

}  // namespace tc::egraph
