// A beam search over conjunctions. Each is extended only by the atoms that exclude its hardest bad point, the one that
// the fewest atoms exclude, since one of those must be in any answer.
//
//   (x * c + y) / c => x     bad: x=-1 y=1 c=2,  x=1 y=-1 c=2,  x=0 y=2 c=2
//                            x >= 0, y >= 0 and y < c exclude one each, and together lose fewer good points than y == 0
#include <tc/rules/synthesis/separator.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include <tc/ir/support/sort_by.h>
#include <tc/ir/support/without.h>

namespace tc::synthesis {
namespace {

constexpr std::size_t kBeamWidth = 12;
constexpr std::size_t kWordBits = 64;

void append(std::vector<std::uint64_t>& set, std::size_t place, bool is_member) {
  if (place % kWordBits == 0) set.push_back(0);
  set.back() |= std::uint64_t{is_member} << (place % kWordBits);
}

bool has(const std::vector<std::uint64_t>& set, std::size_t place) {
  return ((set[place / kWordBits] >> (place % kWordBits)) & 1) != 0;
}

std::size_t count_common(const std::vector<std::uint64_t>& a, const std::vector<std::uint64_t>& b) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < a.size(); ++i) count += std::popcount(a[i] & b[i]);
  return count;
}

}  // namespace

void Separator::add_atom(Expr atom, double reluctance) { atoms_.push_back({atom, reluctance}); }

void Separator::remove_atom(Expr atom) {
  std::erase_if(atoms_, [&](const Atom& other) { return other.expr == atom; });
}

void Separator::add_points(std::span<const Valuation> points, bool are_good) {
  if (points.empty()) return;
  std::size_t& count = are_good ? good_count_ : bad_count_;
  if (!are_good) holding_.resize(count + points.size());
  Table table(points, work_);
  for (Atom& atom : atoms_) {
    const Column truths = table.compute(atom.expr);
    for (std::size_t i = 0; i < points.size(); ++i) {
      append(are_good ? atom.good : atom.bad, count + i, truths[i] == 1);
      if (!are_good && truths[i] == 1) ++holding_[count + i];
    }
  }
  for (std::size_t i = 0; i < points.size(); ++i) append(are_good ? everything_.good : everything_.bad, count++, true);
}

Separator::Conjunction Separator::conjunction_of(const std::vector<const Atom*>& atoms) const {
  Conjunction all = everything_;
  all.atoms = atoms;
  for (const Atom* atom : atoms) {
    std::ranges::transform(all.good, atom->good, all.good.begin(), std::bit_and());
    std::ranges::transform(all.bad, atom->bad, all.bad.begin(), std::bit_and());
    all.reluctance += atom->reluctance;
  }
  return all;
}

double Separator::worth_of(const Conjunction& conjunction) const {
  return std::log(count_common(conjunction.good, conjunction.good)) - conjunction.reluctance;
}

std::vector<Separator::Extension> Separator::extensions_of(const Conjunction& base) {
  std::optional<std::size_t> hardest;
  for (std::size_t point = 0; point < bad_count_; ++point) {
    if (has(base.bad, point) && (!hardest || holding_[point] > holding_[*hardest])) hardest = point;
  }
  std::vector<Extension> extensions;
  for (const Atom& atom : atoms_) {
    if (has(atom.bad, *hardest)) continue;
    const std::size_t good = count_common(base.good, atom.good);
    if (good == 0) continue;
    const double worth = std::log(good) - base.reluctance - atom.reluctance;
    const std::size_t bad = count_common(base.bad, atom.bad);
    extensions.push_back({&base, &atom, worth, bad, (0.5 * std::log1p(bad)) - worth});
  }
  work_.charge(std::ssize(atoms_) + (std::ssize(extensions) * (std::ssize(base.good) + std::ssize(base.bad) + 20) / 3));
  return extensions;
}

/// Leaves out each atom in turn, for nothing or for the best other one.
Separator::Conjunction Separator::improved(Conjunction best) {
  for (std::size_t i = best.atoms.size(); i-- > 0;) {
    const Conjunction rest = conjunction_of(without(best.atoms, i));
    if (count_common(rest.bad, rest.bad) == 0) {
      best = rest;
      continue;
    }
    for (const Extension& extension : extensions_of(rest)) {
      if (extension.bad_count > 0 || extension.worth <= worth_of(best) + 1e-9) continue;
      std::vector<const Atom*> atoms = best.atoms;
      atoms[i] = extension.atom;
      best = conjunction_of(atoms);
    }
  }
  return best;
}

std::optional<std::vector<Expr>> Separator::separate(std::size_t most_atoms) {
  if (bad_count_ == 0) return std::vector<Expr>();
  const auto extended = [this](const Extension& extension) {
    std::vector<const Atom*> atoms = extension.base->atoms;
    atoms.push_back(extension.atom);
    return conjunction_of(atoms);
  };
  std::optional<Conjunction> best;
  std::vector<Conjunction> beam = {everything_};
  for (std::size_t length = 0; length < most_atoms && !beam.empty(); ++length) {
    std::vector<Extension> all;
    for (const Conjunction& base : beam) std::ranges::copy(extensions_of(base), std::back_inserter(all));
    stable_sort_by(all, &Extension::likely_loss);
    work_.charge(std::ssize(all) * 40);
    const auto complete = std::ranges::find(all, 0, &Extension::bad_count);
    if (complete != all.end() && (!best || complete->worth > worth_of(*best))) best = improved(extended(*complete));

    const double least_worth = best ? worth_of(*best) : -HUGE_VAL;
    std::vector<Conjunction> next;
    for (auto extension = all.begin(); extension != all.end() && next.size() < kBeamWidth; ++extension) {
      if (extension->bad_count == 0 || extension->worth <= least_worth) continue;
      Conjunction longer = extended(*extension);
      const auto is_alike = [&](const Conjunction& other) { return other.bad == longer.bad; };
      if (std::ranges::none_of(next, is_alike)) next.push_back(std::move(longer));
    }
    beam = std::move(next);
  }
  if (!best) return std::nullopt;
  std::vector<Expr> atoms;
  for (const Atom* atom : best->atoms) atoms.push_back(atom->expr);
  return atoms;
}

}  // namespace tc::synthesis
