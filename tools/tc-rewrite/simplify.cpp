#include <tc/ir/text/printer.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/inputs.h>
#include <tc/tools/tc-rewrite/stats.h>

namespace tc::cli {

ExitStatus simplify(const Request& request) {
  const std::string& input = request.inputs.front();
  const Source source = input == "-" ? read_source(input) : Source{"<expr>", input};
  Context context;
  const Declarations names = read_declarations(context, request);
  const Expr expr = parse_expr(context, source, names);
  const Options options = read_options(context, request, names);

  Optimizer optimizer = make_optimizer(request);
  print(to_string(in_source(source, [&] { return optimizer.simplify(context, expr, options); })) + '\n');
  report_statistics(optimizer.statistics(), request.stats);
  return ExitStatus::Done;
}

}  // namespace tc::cli
