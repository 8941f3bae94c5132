#include <tc/ir/text/printer.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/session.h>
#include <tc/tools/tc-rewrite/verification.h>

namespace tc::cli {

ExitStatus simplify(const Request& request) {
  Session session{request};
  Inspector& inspector = session.inspector;
  Expressions input = read_expressions(session.context, request);
  const Source& source = input.sources.front();
  const Expr expr = input.exprs.front();
  Options& options = input.options;
  options.trace = inspector.trace_for(0, source.name);
  inspector.after_parse(0, expr);
  const Expr result = in_source(source, [&] { return session.optimizer.simplify(session.context, expr, options); });
  if (request.verify) {
    const Verification found = verify(expr, result, givens_of(options));
    require_unrefuted(found, source);
    report_counts(found);
  }
  inspector.after_optimize(0, expr, result);
  if (!request.prints_diff_for_ir()) print(request.emits_graphs() ? inspector.graphs() : to_string(result) + '\n');
  inspector.finish(session.optimizer.statistics());
  return ExitStatus::Done;
}

}  // namespace tc::cli
