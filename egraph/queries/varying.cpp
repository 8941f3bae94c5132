#include <tc/egraph/queries/varying.h>

#include <algorithm>
#include <unordered_set>

namespace tc::egraph {

bool Varying::operator()(Expr e) {
  if (const auto found = answers_.find(e); found != answers_.end()) return found->second;
  const bool is_leaf = e.op() == Op::Var || e.op() == Op::Load;
  const bool varies = e.leaf_key() || (is_leaf && test_(e)) || std::ranges::any_of(e.operands(), std::ref(*this));
  return answers_[e] = varies;
}

std::vector<Expr> Varying::leaves(Expr e) {
  std::vector<Expr> parts = parts_of(e);
  std::erase_if(parts, [this](Expr part) { return (part.op() != Op::Var && part.op() != Op::Load) || !(*this)(part); });
  return parts;
}

bool Varying::only_through(Expr e, Operands variables) {
  return std::ranges::all_of(leaves(e), [&](Expr leaf) {
    return leaf.op() == Op::Load ? !leaf.leaf_key() : std::ranges::count(variables, leaf) > 0;
  });
}

void LetSources::bind(Expr var, Expr value) {
  Meaning meaning{var.text()};
  for (const Expr part : value ? parts_of(value) : std::vector<Expr>()) {
    meaning.hides_sources |= part.leaf_key().has_value();
    if (part.op() != Op::Var) continue;
    const auto [source, is_new] = current_.try_emplace(part.text(), meanings_.size());
    if (is_new) meanings_.push_back({part.text()});
    meaning.sources.push_back(source->second);
  }
  current_[var.text()] = meanings_.size();
  meanings_.push_back(std::move(meaning));
}

bool LetSources::follows(Expr var, Operands variables) const {
  const auto is_chosen = [&](std::string_view name) { return std::ranges::count(variables, name, &Expr::text) > 0; };
  const auto found = current_.find(var.text());
  if (found == current_.end()) return is_chosen(var.text());
  std::vector pending = {found->second};
  std::unordered_set<std::size_t> seen;
  while (!pending.empty()) {
    const std::size_t number = pending.back();
    pending.pop_back();
    if (!seen.insert(number).second) continue;
    const Meaning& meaning = meanings_[number];
    if (meaning.hides_sources || (is_chosen(meaning.name) && current_.at(meaning.name) == number)) return true;
    pending.insert(pending.end(), meaning.sources.begin(), meaning.sources.end());
  }
  return false;
}

}  // namespace tc::egraph
