#include <tc/egraph/passes/passes.h>
#include <tc/ir/transform/plain_form.h>

namespace tc::egraph {

bool put_in_plain_form(PassContext& pass, Program& program) {
  pass.names = NamePool(program, pass.options.assumptions);
  for (const Stmt& stmt : program.stmts) {
    if (const auto* let = stmt.as<Let>()) pass.exported.insert(let->var.text());
  }
  return make_plain(pass.context, program, pass.options.assumptions, pass.names);
}

}  // namespace tc::egraph
