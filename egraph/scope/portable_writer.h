#pragma once

#include <tc/egraph/engine.h>

namespace tc::egraph {

/// The last step toward a portable result. Extraction adds nothing that CINN would misread, but it keeps what the input
/// has, and a `%` may have gained a constant divisor since, which CINN would take for a mask.
class PortableWriter {
 public:
  /// `input` is every expression as it was before optimizing.
  PortableWriter(Context& context, Engine& engine, Scope& scope, Operands input);

  /// `e`, under the scope's facts, in CINN's forms. Throws Error.
  Expr write(Expr e);

 private:
  bool is_new_mask(Expr e);

  Context& context_;
  Engine& engine_;
  Scope& scope_;
  /// The input has a remainder by a variable. What that becomes may look just like one that the input has elsewhere.
  bool may_gain_masks_;
};

}  // namespace tc::egraph
