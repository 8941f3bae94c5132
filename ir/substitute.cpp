#include <tc/ir/substitute.h>

#include <tc/ir/check.h>
#include <tc/ir/context_of.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {

Expr substitute(Expr expr, Operands variables, Operands values) {
  Context& context = context_of(expr);
  check(context, expr);
  if (variables.size() != values.size()) throw Error("each variable needs one value");
  std::unordered_map<Expr, Expr> replacements;
  for (std::size_t k = 0; k < variables.size(); ++k) {
    check(context, variables[k]);
    check(context, values[k]);
    if (variables[k].op() != Op::Var) throw Error("only a variable can be replaced");
    const Type type = variables[k].type();
    if (!replacements.emplace(variables[k], is_known(type) ? converted(context, values[k], type) : values[k]).second)
      throw Error("a variable is listed twice");
  }
  Expr result;
  with_stack_for(expr.depth(), [&] { result = substitute(context, expr, replacements); });
  return result;
}

}  // namespace tc
