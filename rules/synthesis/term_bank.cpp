#include <tc/rules/synthesis/term_bank.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include <tc/ir/support/sort_by.h>

namespace tc::synthesis {
namespace {

std::uint64_t hash_of(Type type, std::span<const Cell> values) {
  auto hash = static_cast<std::uint64_t>(type) + 1;
  for (const Cell cell : values) hash = std::rotl((hash ^ static_cast<std::uint64_t>(cell)) * 0x9e3779b97f4a7c15, 29);
  return hash;
}

bool commutes(const Operation& operation) {
  return is_commutative(operation.op) || (!is_float(operation.domain) && is_min_or_max(operation.op)) ||
         is_logical(operation.op);
}

}  // namespace

std::vector<TermBank::Id> TermBank::add_leaves(Operands leaves) {
  const Id first = size();
  for (const Expr leaf : leaves) {
    const std::int64_t cost = costs_(leaf);
    if (cost < cost_limit_) add({leaf.type(), cost, leaf}, table_[leaf]);
  }
  return cheapest_first(first);
}

std::vector<TermBank::Id> TermBank::grow(std::span<const Operation> operations, std::span<const Id> newest,
                                         std::span<const Id> others, std::size_t most) {
  const Id first = size();
  for (const Id a : newest) {
    if (size() - first >= most || work_.is_spent()) break;
    for (const Operation& operation : operations) {
      if (terms_[a].type != operation.domain) continue;
      if (operation.arity() == 1) {
        apply(operation, a, a);
        continue;
      }
      for (const Id b : others) {
        if (terms_[b].type != operation.domain) continue;
        apply(operation, a, b);
        if (!commutes(operation)) apply(operation, b, a);
      }
    }
  }
  return cheapest_first(first);
}

std::vector<TermBank::Id> TermBank::grow_selects(std::span<const Id> leaves, std::size_t most) {
  const Id first = size();
  for (const Id p : leaves) {
    if (terms_[p].type != Type::Bool || terms_[p].is_literal()) continue;
    for (const Id a : leaves) {
      if (size() - first >= most) break;
      const Operation select = Operation::of(Op::Select, terms_[a].type);
      for (const Id b : leaves) {
        if (a == b || terms_[b].type != select.result) continue;
        apply({select.result, terms_[p].cost + cost_of(select, a, b), {}, select, {p, a, b}});
      }
    }
  }
  return cheapest_first(first);
}

std::int64_t TermBank::cost_of(const Operation& operation, Id a, Id b) const {
  const bool by_constant = egraph::is_by_constant(operation.op, terms_[a].is_literal(), terms_[b].is_literal());
  const auto holds = [this](Id outer, Id inner) {
    return outer == inner || (!terms_[outer].leaf && std::ranges::count(terms_[outer].operands, inner) != 0);
  };
  const bool is_shared = holds(a, b) || holds(b, a);
  return costs_(operation, by_constant) +
         (is_shared ? std::max(terms_[a].cost, terms_[b].cost) : terms_[a].cost + terms_[b].cost);
}

void TermBank::apply(const Operation& operation, Id a, Id b) {
  const bool is_doubling = operation.op == Op::Add && is_integer(operation.domain) && a == b;
  if (!is_doubling && (!terms_[a].is_literal() || !terms_[b].is_literal()))
    apply({operation.result, cost_of(operation, a, b), {}, operation, {a, b, b}});
}

void TermBank::apply(const Term& term) {
  work_.charge(1);
  if (term.cost >= cost_limit_) return;
  scratch_.resize(table_.size());
  const auto [a, b, c] = term.operands;
  for (std::size_t i = 0; i < scratch_.size(); ++i)
    scratch_[i] = term.operation(values(a)[i], values(b)[i], values(c)[i]);
  work_.charge(std::ssize(scratch_) + 16);
  // A constant is better written as a literal.
  if (std::ranges::adjacent_find(scratch_, std::not_equal_to()) != scratch_.end()) add(term, scratch_);
}

void TermBank::add(const Term& term, std::span<const Cell> values) {
  const auto [place, is_new] = ids_.try_emplace(hash_of(term.type, values), size());
  if (is_new) {
    terms_.push_back(term);
    cells_.insert(cells_.end(), values.begin(), values.end());
  } else if (term.cost < terms_[place->second].cost) {
    // Its operands cost less than the term that it replaces, so that term is not among them.
    terms_[place->second] = term;
  }
}

std::optional<TermBank::Id> TermBank::find(Type type, std::span<const Cell> values) const {
  const auto found = ids_.find(hash_of(type, values));
  return found == ids_.end() ? std::nullopt : std::optional(found->second);
}

Expr TermBank::expr(Context& context, Id id) const {
  const Term& term = terms_[id];
  if (term.leaf) return term.leaf;
  std::vector<Expr> operands(static_cast<std::size_t>(term.operation.arity()));
  for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = expr(context, term.operands[i]);
  return term.operation.make(context, operands);
}

std::vector<TermBank::Id> TermBank::cheapest_first(Id from) const {
  std::vector<Id> ids(size() - from);
  std::iota(ids.begin(), ids.end(), from);
  stable_sort_by(ids, [this](Id id) { return terms_[id].cost; });
  return ids;
}

}  // namespace tc::synthesis
