#include <tc/egraph/optimizer.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>

#include "report.h"

int main() {  // NOLINT(bugprone-exception-escape)
  tc::Context context;
  const tc::Expr input = tc::parse_expr(context, {"input", "(x * 4 + 8) / 4 - 2"});
  const tc::Expr output = tc::Optimizer(tc::builtin_rules()).simplify(context, input);
  std::cout << tc::to_string(output) << '\n';
  std::cout << (tc::verify(input, output).verdict() == tc::Verdict::Proved ? "proved" : "not proved") << '\n';
  report_error([&] { tc::parse_expr(context, {"input", "x +"}); });
}
