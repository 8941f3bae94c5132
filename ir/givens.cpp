#include <tc/ir/givens.h>

#include <algorithm>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/cinn/names.h>

namespace tc {
namespace {

struct Interval {
  std::int64_t lo;
  std::optional<std::int64_t> hi;
};

/// The greatest constant end of a loop that is bound to `axis`, or 0.
std::int64_t longest_loop_on(std::string_view axis, const std::vector<Stmt>& stmts) {
  std::int64_t longest = 0;
  const auto include = [&](const Stmt& stmt) {
    const For* loop = stmt.as<For>();
    if (loop != nullptr && loop->argument == axis) longest = std::max(longest, constant_in(loop->end).value_or(0));
  };
  for (const Stmt& outer : stmts) walk(outer, include);
  return longest;
}

std::optional<Interval> range_of_name(std::string_view name, const std::vector<Stmt>& stmts, const Givens& givens) {
  if (is_size_name(name)) return Interval{0, std::nullopt};
  if (!is_thread_index_name(name)) return std::nullopt;
  const auto axis = static_cast<std::size_t>(name.back() - 'x');
  if (name.starts_with("block")) return Interval{0, (givens.grid ? (*givens.grid)[axis] : kLargestGrid) - 1};
  return Interval{0,
                  (givens.block ? (*givens.block)[axis] : std::max(kLargestBlock, longest_loop_on(name, stmts))) - 1};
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
    const std::optional<Interval> range = range_of_name(e.text(), stmts, givens);
    const auto declares = [e](const Parameter& parameter) {
      return parameter.name == e.text() && parameter.type != Type::Unknown;
    };
    if (!range || std::find(givens.declared.begin(), givens.declared.end(), e.text()) != givens.declared.end())
      continue;
    if (std::any_of(parameters.begin(), parameters.end(), declares)) continue;
    ranges.push_back(context.binary(Op::Ge, e, context.integer(Type::Int64, range->lo)));
    if (range->hi) ranges.push_back(context.binary(Op::Le, e, context.integer(Type::Int64, *range->hi)));
  }
  return ranges;
}

}  // namespace tc
