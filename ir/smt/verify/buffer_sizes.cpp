#include <tc/ir/smt/verify/buffer_sizes.h>

#include <algorithm>

#include <tc/ir/analysis/measures.h>

namespace tc::smt {
namespace {

/// The bytes of the largest address space that a process gets, with five-level paging.
constexpr std::int64_t kMostCells = std::int64_t{1} << 56;
constexpr std::size_t kMostProducts = 16;

bool is_size(Expr extent) { return is_index(extent.type()) && !extent.has_load() && !has_events(extent); }

}  // namespace

void assume_natural_extents(Obligations& shared) {
  std::unordered_set<Expr> seen;
  for (const auto& [name, buffer] : shared.buffers) {
    for (const Expr extent : buffer.shape) {
      if (buffer.is_local || !is_size(extent) || constant_in(extent) || !seen.insert(extent).second) continue;
      shared.facts.add(
          {Fact::Kind::Given, shared.context.binary(Op::Ge, extent, shared.context.integer(Type::Int64, 0))});
    }
  }
}

// The bound is on the extents that are not 0, and so holds for the product of any of them.
void assume_addressable(Obligations& shared) {
  Context& context = shared.context;
  std::vector<Expr> bounds;
  for (const auto& [name, buffer] : shared.buffers) {
    if (buffer.is_local) continue;
    std::int64_t most = kMostCells;
    std::vector<Expr> products;
    for (const Expr extent : buffer.shape) {
      if (const std::optional<std::int64_t> number = constant_in(extent)) {
        most /= std::max<std::int64_t>(*number, 1);
      } else if (is_size(extent)) {
        for (std::size_t i = 0, count = products.size(); i < count && products.size() < kMostProducts; ++i)
          products.push_back(context.binary(Op::Mul, products[i], extent));
        products.push_back(converted(context, extent, Type::Int64));
      }
    }
    for (const Expr product : products) {
      const Expr bound = context.binary(Op::Le, product, context.integer(Type::Int64, most));
      if (std::ranges::count(bounds, bound) == 0) bounds.push_back(bound);
    }
  }
  for (const Expr bound : bounds) shared.facts.add({Fact::Kind::Bounds, bound});
}

}  // namespace tc::smt
