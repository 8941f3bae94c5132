#pragma once

#include <optional>

#include <tc/ir/expr.h>

namespace tc::rules {

/// How the first argument of the float call `e` must compare with 0 for the prover to know its value. Empty if `e` is
/// no such call, or has no such limit.
inline std::optional<Op> domain_test_of(Expr e) {
  using enum Function;
  if (!is_float(e.type())) return std::nullopt;
  if (is_call_of(e, Sqrt)) return Op::Ge;
  for (const Function function : {Log, Log2, Log10, Rsqrt, Pow}) {
    if (is_call_of(e, function)) return Op::Gt;
  }
  return std::nullopt;
}

}  // namespace tc::rules
