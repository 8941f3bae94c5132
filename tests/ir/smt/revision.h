#pragma once

#include <regex>
#include <string>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/smt/verify/verify.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {

/// A function on one line: `;` and braces break lines, and `#N` before a statement gives its origin.
/// For what the parser refuses under a header, a parameter of extent 0 is undeclared, and `M_flat` is the buffer `M`.
inline Program read_with_origins(Context& context, const std::string& parameters, const std::string& stmts) {
  static const std::regex kBreaks(";? *([{}]);? *|; ");
  static const std::regex kOrigins("#(\\d+) ");
  const std::string lines = std::regex_replace(std::regex_replace(stmts, kBreaks, "\n$1\n"), kOrigins, "//$1\n");
  Program program = parse_program(context, {"test", "//99\nfunction f (" + parameters + ")\n{\n" + lines + "\n}\n"});
  std::erase_if(program.stmts[0].as<FunctionDef>()->parameters, [](const Parameter& parameter) {
    return parameter.shape && constant_in(parameter.shape->front()) == 0;
  });
  Rebuilder renamed([&](Expr e, Operands operands) {
    if (e.op() != Op::Load) return context.with_operands(e, operands);
    return context.load(e.text().substr(0, e.text().find("_flat")), e.type(), operands);
  });
  edit_all(program.stmts, [&](Stmt& stmt) {
    edit_exprs(stmt, [&](Expr& e) { e = renamed(e); });
    stmt.origin = stmt.comments.empty() ? 0 : std::stoi(stmt.comments[0].substr(stmt.comments[0].find("//") + 2));
  });
  return program;
}

/// "proved", "undecided", or what the counterexample shows.
inline std::string outcome_of_step(const std::string& parameters, const std::string& before, const std::string& after,
                                   const Givens& givens = {}) {
  Context context;
  const Verification found =
      verify({{read_with_origins(context, parameters, before), read_with_origins(context, parameters, after)}}, givens);
  if (found.counterexample) return found.counterexample->outcome;
  return found.verdict() == Verdict::Proved ? "proved" : "undecided";
}

}  // namespace tc
