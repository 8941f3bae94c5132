#include <tc/ir/givens.h>

#include <algorithm>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/conventions.h>

namespace tc {
namespace {

std::optional<Conventions::Range> range_of(Expr var, const std::vector<Stmt>& stmts, const Givens& givens) {
  const std::string_view name = var.text();
  const auto& sizes = name.starts_with("block") ? givens.grid : givens.block;
  if (!sizes || !is_thread_index_name(name)) return conventions_of(var).range_of(name, stmts);
  return Conventions::Range{0, (*sizes)[static_cast<std::size_t>(name.back() - 'x')] - 1};
}

}  // namespace

std::vector<Expr> implicit_ranges(Context& context, const std::vector<Stmt>& stmts,
                                  const std::vector<Parameter>& parameters, const Givens& givens) {
  std::vector<Expr> roots;
  for (const Stmt& outer : stmts) {
    if (outer.as<FunctionDef>() != nullptr) continue;
    walk(outer, [&](const Stmt& stmt) { for_each_expr(stmt, [&](Expr e) { roots.push_back(e); }); });
  }
  std::vector<Expr> ranges;
  for (const Expr e : parts_of(roots)) {
    if (e.op() != Op::Var || !is_index(e.type())) continue;
    const auto range = range_of(e, stmts, givens);
    const auto declares = [e](const Parameter& parameter) {
      return parameter.name == e.text() && parameter.type != Type::Unknown;
    };
    if (!range || std::find(givens.declared.begin(), givens.declared.end(), e.text()) != givens.declared.end())
      continue;
    if (std::any_of(parameters.begin(), parameters.end(), declares)) continue;
    ranges.push_back(context.binary(Op::Ge, e, context.integer(Type::Int64, range->least)));
    if (range->greatest) ranges.push_back(context.binary(Op::Le, e, context.integer(Type::Int64, *range->greatest)));
  }
  return ranges;
}

}  // namespace tc
