#include <tc/ir/kernel/reductions.h>

#include <array>
#include <limits>
#include <string_view>
#include <utility>

#include <tc/ir/conventions.h>
#include <tc/ir/kernel/reduction_names.h>
#include <tc/ir/support/lines.h>

namespace tc {
namespace {

using namespace std::string_view_literals;

constexpr std::array kPrefixes = {std::pair{"cinn_block_reduce_"sv, ReductionScope::AlongX},
                                  std::pair{"cinn_partial_block_reduce_"sv, ReductionScope::AlongX},
                                  std::pair{"cinn_discrete_reduce_"sv, ReductionScope::AlongY},
                                  std::pair{"cinn_warp_reduce_"sv, ReductionScope::Warp}};

constexpr std::array kTypedCombiners = {std::pair{"sum_"sv, Combiner::Sum}, std::pair{"prod_"sv, Combiner::Product},
                                        std::pair{"max_"sv, Combiner::Max}, std::pair{"min_"sv, Combiner::Min}};

std::optional<Reduction> with_combiner(ReductionScope scope, std::string_view rest) {
  if (rest == "all") return Reduction{Combiner::All, scope, Type::Bool};
  if (rest == "any") return Reduction{Combiner::Any, scope, Type::Bool};
  for (const auto& [word, combiner] : kTypedCombiners) {
    if (!take_prefix(rest, word)) continue;
    const Type type = type_named(rest).value_or(conventions_of(Dialect::Cinn).elements_of('_' + std::string(rest)));
    if (!is_known(type) || rest.find('_') != std::string_view::npos) return std::nullopt;
    const bool needs_all = combiner == Combiner::Product || combiner == Combiner::Min;
    if (type == Type::Bool) return Reduction{needs_all ? Combiner::All : Combiner::Any, scope, Type::Bool};
    return Reduction{combiner, scope, type};
  }
  return std::nullopt;
}

Value extreme(Type type, bool greatest) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (is_float(type)) return Value::real(type, greatest ? kInfinity : -kInfinity);
  const std::uint64_t ones = ~std::uint64_t{0} >> (64 - bit_width(type));
  if (!is_signed(type)) return {type, greatest ? ones : 0};
  return {type, greatest ? ones >> 1 : ~(ones >> 1)};
}

}  // namespace

std::optional<ReductionName> reduction_named(std::string_view callee) {
  for (const auto& [prefix, scope] : kPrefixes) {
    if (!take_prefix(callee, prefix)) continue;
    const bool is_internal = callee.ends_with("_internal_shm") || callee.ends_with("_internal");
    if (is_internal) callee = callee.substr(0, callee.rfind("_internal"));
    if (is_internal && scope == ReductionScope::Warp) return std::nullopt;
    const std::optional<Reduction> reduction = with_combiner(scope, callee);
    if (!reduction) return std::nullopt;
    const bool may_take_tensor = scope == ReductionScope::Warp || (prefix == kPrefixes[0].first && !is_internal);
    return ReductionName{*reduction, may_take_tensor};
  }
  return std::nullopt;
}

std::optional<Reduction> as_reduction(Expr expr) {
  if (!expr || !is_runtime_call(expr) || expr.operands().empty()) return std::nullopt;
  const std::optional<ReductionName> name = reduction_named(expr.text());
  if (!name) return std::nullopt;
  Reduction reduction = name->reduction;
  reduction.value = expr[0];
  // A second and last operand is the `warp` flag, which is kept only if it is set.
  if (expr.operands().size() == 2) reduction.scope = ReductionScope::AlongXInWarp;
  if (expr.operands().size() < 3) return reduction;
  reduction.count = expr[1];
  if (reduction.scope != ReductionScope::Warp) reduction.scope = ReductionScope::Block;
  return reduction;
}

Value identity_of(Combiner combiner, Type type) {
  if (combiner == Combiner::Sum) return is_float(type) ? Value::real(type, -0.0) : Value::integer(type, 0);
  if (combiner == Combiner::Product) return is_float(type) ? Value::real(type, 1) : Value::integer(type, 1);
  return extreme(type, combiner == Combiner::Min || combiner == Combiner::All);
}

}  // namespace tc
