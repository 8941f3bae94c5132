#include <iostream>

#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/inputs.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {
namespace {

/// Prints the verdict on a claim about `first`.
ExitStatus conclude(const Verification& verification, Expr first, const Givens& givens) {
  const ExitStatus status = print_verdict(verification);
  if (status == ExitStatus::Done && is_never_defined(first, givens)) {
    std::cerr << "tc-rewrite: warning: " << kNeverDefined << '\n';
  }
  return status;
}

}  // namespace

ExitStatus prove(const Request& request) {
  Context context;
  auto [sources, exprs, options] = read_expressions(context, request);
  require_claim(exprs[0], sources[0]);
  options.overflow = Overflow::Ignore;  // A claim is about the mathematical integers.
  return conclude(tc::prove(exprs[0], givens_of(options)), exprs[0], givens_of(options));
}

ExitStatus equiv_expressions(const Request& request) {
  Context context;
  const auto [sources, exprs, options] = read_expressions(context, request);
  return conclude(verify(exprs[0], exprs[1], givens_of(options)), exprs[0], givens_of(options));
}

}  // namespace tc::cli
