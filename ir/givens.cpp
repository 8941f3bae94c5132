#include <tc/ir/givens.h>

#include <algorithm>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/cinn/names.h>

namespace tc {
namespace {

struct Interval {
  std::int64_t lo;
  std::optional<std::int64_t> hi;
};

std::optional<Interval> range_of_name(std::string_view name, const Givens& givens) {
  if (is_size_name(name)) return Interval{0, std::nullopt};
  const std::size_t axis = name.empty() ? std::string_view::npos : std::string_view("xyz").find(name.back());
  if (axis == std::string_view::npos) return std::nullopt;
  name.remove_suffix(1);
  if (name == "threadIdx.") return Interval{0, (givens.block ? (*givens.block)[axis] : kLargestBlock) - 1};
  if (name == "blockIdx.") return Interval{0, (givens.grid ? (*givens.grid)[axis] : kLargestGrid) - 1};
  return std::nullopt;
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
    const std::optional<Interval> range = range_of_name(e.text(), givens);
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
