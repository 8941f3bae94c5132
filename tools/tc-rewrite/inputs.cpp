#include <tc/egraph/report/text.h>
#include <tc/tools/tc-rewrite/inputs.h>

#include <iostream>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/text/log.h>
#include <tc/tools/tc-rewrite/files.h>

namespace tc::cli {

Source read_ir_source(const Request& request, const std::string& path) {
  return read_source(path, request.from_log ? kMaxLogBytes : kMaxSourceBytes);
}

Expressions read_expressions(Context& context, const Request& request) {
  Expressions read;
  Declarations names = read_types(context, request.type_texts(), request.functions);
  for (const std::string& input : request.inputs) {
    read.sources.push_back(input == "-" ? read_source(input) : Source{"<expr>", input});
    read.exprs.push_back(parse_expr(context, read.sources.back(), names));
    // The uses in the first expression settle what its calls return.
    for (const Expr part : parts_of(read.exprs.back())) {
      if (part.op() == Op::Extern) names.try_emplace(callee_key(part.text()), declaration_of(part));
    }
  }
  read.options = with_assumptions(context, request.options, request.assumption_texts(), names);
  OptionUse use = option_use(request);
  for (const Expr expr : read.exprs) use.add(expr, names, read.options.assumptions);
  report_unused_options(use);
  return read;
}

void report_unused_options(const OptionUse& use) {
  use.require_types_applied();
  for (const std::string& warning : use.idle_assumptions()) std::cerr << "tc-rewrite: warning: " << warning << '\n';
}

namespace {

std::vector<Program> parse_dumps(Context& context, const Request& request, const Source& source,
                                 const Declarations& declarations) {
  if (request.from_log) {
    std::vector<std::string> notes;
    std::vector<Program> dumps = parse_log(context, source, declarations, &notes);
    report_notes(source, notes);
    return dumps;
  }
  std::vector<Program> whole;
  try {
    whole.push_back(parse_program(context, source, declarations));
  } catch (const Error& error) {
    // The start is enough to tell, and a refusal should not wait for the rest.
    if (error.location().line == 0 || !looks_like_log({source.name, source.text.substr(0, kMebibyte / 4)})) throw;
    throw Error(error.cause() + "; this looks like a log, which --from-log reads", error.location(), source);
  }
  return whole;
}

}  // namespace

Dumps read_dumps(Context& context, const Request& request, std::span<const Source> sources) {
  const auto read_with = [&](std::span<const std::string> types) {
    Dumps dumps{.declarations = read_types(context, {"--type", types}, request.functions)};
    for (const Source& source : sources) {
      for (const Program& dump : dumps.programs.emplace_back(parse_dumps(context, request, source, dumps.declarations)))
        require_agreement(dump, source, {"--type", types}, dumps.declarations);
    }
    return dumps;
  };
  Dumps dumps = read_with(request.types);
  const std::vector<std::string> types = without_handles(request.types, dumps.programs.front());
  if (types != request.types) dumps = read_with(types);
  return dumps;
}

void report_notes(const Source& source, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) std::cerr << report::printable(source.name + ": note: " + note) << '\n';
}

}  // namespace tc::cli
