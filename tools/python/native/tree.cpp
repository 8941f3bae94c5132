#include <tc/tools/python/native/tree.h>

#include <set>
#include <tuple>
#include <utility>

#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/transform/copier.h>

namespace tc::python {
namespace {

/// What tells a node from another with the same operands.
auto label_of(Expr e) {
  return std::tuple(e.op(), e.type(), e.op() == Op::Call ? 0 : e.value().bits,
                    e.op() == Op::Verbatim ? e.text() : name_of(e), e.operands().size());
}

std::size_t mix(std::size_t hash, std::size_t more) {
  hash = (hash ^ more) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 29);
}

}  // namespace

Expr copy_into(Context& context, Expr e) {
  if (e.operands().empty()) return context.with_operands(e, {});
  std::vector copy = {e};
  Copier(context).copy(copy);
  return copy[0];
}

std::string_view name_of(Expr e) {
  if (is_defined_call(e)) return Definition::of(e).name;
  if (e.op() == Op::Call) return function_info(e.function()).name;
  return e.op() == Op::Var || e.op() == Op::Load || e.op() == Op::Extern ? e.text() : std::string_view();
}

std::size_t Tree::hash(Expr e) const {
  hashes_.resize(context.size());
  for (std::vector<Expr> pending = {e}; hashes_[e.id()] == 0;) {
    const Expr next = pending.back();
    const std::size_t height = pending.size();
    for (const Expr operand : next.operands()) {
      if (hashes_[operand.id()] == 0) pending.push_back(operand);
    }
    if (pending.size() > height) continue;
    const auto [op, type, bits, text, arity] = label_of(next);
    std::size_t hash = mix(static_cast<std::size_t>(op) << 8 | static_cast<std::size_t>(type), bits);
    hash = mix(hash, std::hash<std::string_view>()(text));
    for (const Expr operand : next.operands()) hash = mix(hash, hashes_[operand.id()]);
    hashes_[next.id()] = hash | 1;
    pending.pop_back();
  }
  return hashes_[e.id()];
}

bool same_structure(const Node& a, const Node& b) {
  if (a.expr == b.expr) return true;
  if (a.tree->hash(a.expr) != b.tree->hash(b.expr)) return false;
  std::set<std::pair<std::uint32_t, std::uint32_t>> seen;
  for (std::vector<std::pair<Expr, Expr>> pending = {{a.expr, b.expr}}; !pending.empty();) {
    const auto [left, right] = pending.back();
    pending.pop_back();
    if (left == right || !seen.emplace(left.id(), right.id()).second) continue;
    if (label_of(left) != label_of(right)) return false;
    for (std::size_t i = 0; i < left.operands().size(); ++i) pending.emplace_back(left[i], right[i]);
  }
  return true;
}

}  // namespace tc::python
