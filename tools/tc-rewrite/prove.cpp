#include <iostream>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/walk.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/inputs.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {
namespace {

/// Reads the request's expressions, and prints what `check` makes of them.
template <class Check>
ExitStatus decide(const Request& given, const Check& check) {
  const Request request = with_definitions_only(given);
  Context context;
  Declarations names = read_declarations(context, request);
  std::vector<Source> sources;
  std::vector<Expr> exprs;
  for (const std::string& input : request.inputs) {
    sources.push_back(read_expression(input));
    exprs.push_back(parse_expr(context, sources.back(), names));
    // The uses in the first expression settle what its calls return.
    for (const Expr part : parts_of(exprs.back())) {
      if (part.op() == Op::Extern) names.try_emplace(callee_key(part.text()), declaration_of(part));
    }
  }
  const Givens givens = givens_of(read_options(context, request, names));
  OptionUse use = option_use(request);
  for (const Expr expr : exprs) use.add(expr, names, givens.assumptions);
  report_unused_options(use);
  const ExitStatus status = print_verdict(check(exprs, sources, givens));
  if (status == ExitStatus::Done && is_never_defined(exprs.front(), givens)) {
    std::cerr << "tc-rewrite: warning: " << kNeverDefined << '\n';
  }
  return status;
}

}  // namespace

ExitStatus prove(const Request& given) {
  Request request = given;
  request.options.overflow = Overflow::Ignore;  // A claim is about the mathematical integers.
  return decide(request, [](const std::vector<Expr>& exprs, const std::vector<Source>& sources, const Givens& givens) {
    require_claim(exprs[0], sources[0]);
    return tc::prove(exprs[0], givens);
  });
}

ExitStatus equiv_expressions(const Request& given) {
  return decide(given, [](const std::vector<Expr>& exprs, const std::vector<Source>& /*sources*/,
                          const Givens& givens) { return verify(exprs[0], exprs[1], givens); });
}

}  // namespace tc::cli
