#include <tc/ir/smt/verify/facts.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

/// Of a longer stack, the oldest and the newest are looked at: the bounds of the names, and the nearest guards.
constexpr std::size_t kMostCandidates = 512;
constexpr std::size_t kMostTruths = 96;
constexpr std::size_t kMostEvaluations = 24;

std::vector<std::string_view> names_in(const std::vector<Expr>& parts) {
  std::vector<std::string_view> names;
  for (const Expr part : parts) {
    if (part.op() == Op::Var || part.op() == Op::Load) names.push_back(part.text());
  }
  return names;
}

/// Knowing that a value exists rules out little, so a first try can do without that.
bool is_truth(const Fact& fact) {
  return fact.kind == Fact::Kind::Names ? fact.term.op() == Op::Var : fact.kind <= Fact::Kind::Holds;
}

}  // namespace

void Facts::add(Fact fact) {
  if (fact.kind == Fact::Kind::Evaluated && is_literal_or_var(fact.term.op())) return;
  std::vector<Expr> roots = {fact.term};
  if (fact.value) roots.push_back(fact.value);
  entries_.push_back({fact, names_in(parts_of(roots))});
}

// Takes the facts that share a name with the claim, then those that share one with these, and so on, newest first.
// Leaving one out can only lose a proof, and `lacks_facts` then keeps a model from passing for a counterexample.
//
//   claim about j;  stack: n < 64, k > 0, j < n     j < n is linked by j, and then n < 64 by n
Claim Facts::claim(Expr before, Expr after, const Buffers& buffers, Evaluations evaluations) const {
  Claim claim{.before = before, .after = after, .lacks_facts = entries_.size() > kMostCandidates};
  std::vector<std::size_t> candidates;
  for (std::size_t i = entries_.size(); i-- > 0;) {
    if (candidates.size() == kMostCandidates / 2) i = std::min(i, kMostCandidates / 2);
    candidates.push_back(i);
  }

  const std::vector<std::string_view> own = names_in(terms_of(claim, buffers));
  boost::unordered_flat_set<std::string_view> names(own.begin(), own.end());
  const auto is_linked = [&](const Entry& entry) {
    if (entry.fact.kind == Fact::Kind::Names) return names.contains(entry.fact.term.text());
    return entry.names.empty() || std::ranges::any_of(entry.names, [&](auto name) { return names.contains(name); });
  };
  std::vector<std::size_t> chosen;
  std::size_t truths = 0;
  const std::size_t most_evaluations = evaluations == Evaluations::All ? kMostCandidates : kMostEvaluations;
  const auto take = [&](std::size_t index) {
    const Entry& entry = entries_[index];
    if (!is_linked(entry)) return false;
    if (is_truth(entry.fact) ? truths == kMostTruths : chosen.size() - truths == most_evaluations) {
      (is_truth(entry.fact) ? claim.lacks_facts : claim.lacks_evaluations) = true;
      return false;
    }
    truths += is_truth(entry.fact) ? 1 : 0;
    chosen.push_back(index);
    names.insert(entry.names.begin(), entry.names.end());
    return true;
  };
  while (std::erase_if(candidates, take) > 0) {
  }
  // A guard on other names matters too if it cannot hold: nothing under it ever runs.
  for (const std::size_t index : candidates) {
    const Fact::Kind kind = entries_[index].fact.kind;
    if (kind <= Fact::Kind::Holds && truths++ < kMostTruths) chosen.push_back(index);
  }

  std::ranges::sort(chosen);
  for (const std::size_t index : chosen) claim.facts.push_back(entries_[index].fact);
  return claim;
}

}  // namespace tc::smt
