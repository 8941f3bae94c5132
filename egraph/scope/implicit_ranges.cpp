#include <tc/egraph/scope/implicit_ranges.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <limits>

namespace tc::egraph {
namespace {

constexpr std::int64_t kLargestSize = std::numeric_limits<std::int32_t>::max();
constexpr std::int64_t kLargestBlock = 1024;

struct Interval {
  std::int64_t lo;
  std::int64_t hi;
};

std::optional<Interval> range_of_name(std::string_view name, const Options& options) {
  if (name.size() > 1 && name[0] == 'S' && name.find_first_not_of("0123456789", 1) == std::string_view::npos) {
    return Interval{1, kLargestSize};
  }
  const std::size_t axis = name.empty() ? std::string_view::npos : std::string_view("xyz").find(name.back());
  if (axis == std::string_view::npos) return std::nullopt;
  name.remove_suffix(1);
  if (name == "threadIdx.") return Interval{0, (options.block ? (*options.block)[axis] : kLargestBlock) - 1};
  if (name == "blockIdx.") return Interval{0, (options.grid ? (*options.grid)[axis] : kLargestSize) - 1};
  return std::nullopt;
}

}  // namespace

std::vector<Expr> implicit_ranges(Context& context, const std::vector<Stmt>& stmts,
                                  const std::vector<Parameter>& parameters, const Options& options) {
  std::vector<Expr> ranges;
  boost::unordered_flat_set<Expr> seen;
  const std::function<void(Expr)> visit = [&](Expr e) {
    if (!seen.insert(e).second) return;
    for (const Expr operand : e.operands()) visit(operand);
    if (e.op() != Op::Var || !is_index(e.type())) return;
    const std::optional<Interval> range = range_of_name(e.text(), options);
    const auto declares = [e](const Parameter& parameter) {
      return parameter.name == e.text() && parameter.type != Type::Unknown;
    };
    if (!range || std::find(options.declared.begin(), options.declared.end(), e.text()) != options.declared.end())
      return;
    if (std::any_of(parameters.begin(), parameters.end(), declares)) return;
    ranges.push_back(context.binary(Op::Ge, e, context.integer(Type::Int64, range->lo)));
    ranges.push_back(context.binary(Op::Le, e, context.integer(Type::Int64, range->hi)));
  };
  for (const Stmt& outer : stmts) {
    if (outer.as<FunctionDef>() == nullptr) walk(outer, [&](const Stmt& stmt) { for_each_expr(stmt, visit); });
  }
  return ranges;
}

}  // namespace tc::egraph
