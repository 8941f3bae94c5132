#include <tc/ir/smt/verify/equal_quotients.h>

#include <algorithm>
#include <array>
#include <map>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/sampler.h>

namespace tc::smt {
namespace {

constexpr std::size_t kMostQuotients = 24;
constexpr int kSamples = 6;

/// Divisors get small values and all else large ones, so that unequal quotients differ.
Valuation sample(const std::vector<Expr>& quotients, Sampler& sampler) {
  Valuation values;
  for (const std::size_t side : {1, 0}) {
    for (const Expr quotient : quotients) {
      for (const Expr part : parts_of(quotient[side])) {
        const auto number = static_cast<std::int64_t>(2 + sampler.below(side == 1 ? 7 : 1'000'000));
        if (part.op() == Op::Var) values.try_emplace(std::string(part.text()), Value::integer(Type::Int64, number));
      }
    }
  }
  return values;
}

}  // namespace

std::vector<std::pair<Expr, Expr>> likely_equal_quotients(Context& context, Operands roots) {
  std::vector<Expr> quotients;
  for (const Expr e : parts_of(roots)) {
    if (!is_division(e.op()) || !is_index(e.type()) || e.has_load() || quotients.size() == kMostQuotients) continue;
    const Expr quotient = context.binary(e.op() == Op::Div || e.op() == Op::Mod ? Op::Div : Op::FloorDiv, e[0], e[1]);
    if (std::ranges::count(quotients, quotient) == 0) quotients.push_back(quotient);
  }
  Sampler sampler(std::mt19937_64(quotients.size()));
  std::array<Valuation, kSamples> points;
  for (Valuation& point : points) point = sample(quotients, sampler);

  std::map<std::vector<std::uint64_t>, Expr> firsts;
  std::vector<std::pair<Expr, Expr>> pairs;
  for (const Expr quotient : quotients) {
    std::vector<std::uint64_t> values;
    for (const Valuation& point : points) {
      if (const auto value = evaluate(quotient, point, Meaning::Total).value) values.push_back(value->bits);
    }
    if (values.size() != points.size()) continue;
    const auto [first, is_new] = firsts.emplace(std::move(values), quotient);
    if (!is_new) pairs.emplace_back(first->second, quotient);
  }
  return pairs;
}

}  // namespace tc::smt
