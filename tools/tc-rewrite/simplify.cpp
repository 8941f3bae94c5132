#include <tc/ir/text/printer.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/inputs.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {

ExitStatus simplify(const Request& given) {
  const RuleSet rules = read_rules(given);
  const Request request = with_definitions(given, rules);
  const Source source = read_expression(request.inputs.front());
  Context context;
  const Declarations names = read_declarations(context, request);
  const Expr expr = parse_expr(context, source, names);
  Options options = read_options(context, request, names);
  OptionUse use = option_use(request);
  use.add(expr, names, options.assumptions);
  report_unused_options(use);

  Optimizer optimizer(rules);
  Inspector inspector(request, rules);
  options.trace = inspector.trace_for(0, source.name);
  inspector.after_parse(0, expr);
  const Expr result = in_source(source, [&] { return optimizer.simplify(context, expr, options); });
  if (request.verify) {
    const Verification found = verify(expr, result, givens_of(options));
    require_unrefuted(found, source);
    report_counts(found);
  }
  inspector.after_optimize(0, expr, result);
  if (!request.prints_diff_for_ir()) print(request.emits_graphs() ? inspector.graphs() : to_string(result) + '\n');
  inspector.finish(optimizer.statistics());
  return ExitStatus::Done;
}

}  // namespace tc::cli
