#include <tc/ir/givens.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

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
  std::vector<Expr> ranges;
  boost::unordered_flat_set<Expr> seen;
  const std::function<void(Expr)> visit = [&](Expr e) {
    if (!seen.insert(e).second) return;
    for (const Expr operand : e.operands()) visit(operand);
    if (e.op() != Op::Var || !is_index(e.type())) return;
    const std::optional<Interval> range = range_of_name(e.text(), givens);
    const auto declares = [e](const Parameter& parameter) {
      return parameter.name == e.text() && parameter.type != Type::Unknown;
    };
    if (!range || std::find(givens.declared.begin(), givens.declared.end(), e.text()) != givens.declared.end()) return;
    if (std::any_of(parameters.begin(), parameters.end(), declares)) return;
    ranges.push_back(context.binary(Op::Ge, e, context.integer(Type::Int64, range->lo)));
    if (range->hi) ranges.push_back(context.binary(Op::Le, e, context.integer(Type::Int64, *range->hi)));
  };
  for (const Stmt& outer : stmts) {
    if (outer.as<FunctionDef>() == nullptr) walk(outer, [&](const Stmt& stmt) { for_each_expr(stmt, visit); });
  }
  return ranges;
}

}  // namespace tc
