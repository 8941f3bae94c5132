#include <tc/ir/smt/verify/instances.h>

#include <algorithm>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/transform/conditions.h>

namespace tc::smt {

using Role = Instances::Evaluation::Role;

std::vector<Expr> Instances::Write::terms() const {
  return predicate ? std::vector{cell, value, predicate} : std::vector{cell, value};
}

Instances::Instances(Obligations& shared, const Lowering& lowering, std::vector<Stmt> stmts)
    : context_(shared.context), stmts_(std::move(stmts)), nest_(shared, lowering, stmts_) {
  add(0, nest_.sites().size(), {});
}

void Instances::add(std::size_t begin, std::size_t end, const Place& around) {
  for (std::size_t number = begin; number < end; number = nest_.sites()[number].end) {
    const Nest::Site& site = nest_.sites()[number];
    Place place = around;
    place.site = number;
    if (site.stmt->as<For>() != nullptr) {
      const Expr var = site.declared;
      const Counter counter{var, converted(context_, site.terms[0], var.type()),
                            converted(context_, site.terms[1], var.type())};
      is_static_ &= is_index(var.type()) && !nest_.reads_written(counter.begin) && !nest_.reads_written(counter.end);
      for (const Expr bound : {counter.begin, counter.end}) evaluations_.push_back({place, Role::Bound, bound});
      place.counters.push_back(counter);
      place.domain.push_back(context_.binary(Op::Le, counter.begin, var));
      place.domain.push_back(context_.binary(Op::Lt, var, counter.end));
      add(number + 1, site.end, place);
    } else if (site.stmt->as<If>() != nullptr) {
      add_branch(std::move(place));
    } else if (site.stmt->as<Store>() != nullptr) {
      writes_.push_back({place, site.terms[0], converted(context_, site.terms[1], site.terms[0].type())});
    } else if (site.stmt->as<Assume>() != nullptr) {
      evaluations_.push_back({place, Role::Assumption, converted(context_, site.terms[0], Type::Bool)});
    } else {
      for (const Expr term : site.terms)
        evaluations_.push_back({place, site.stmt->as<Allocate>() != nullptr ? Role::Extent : Role::Other, term});
    }
  }
}

/// No loop is under a predicate, so the bounds of each instance's loops have been evaluated.
void Instances::add_branch(Place place) {
  const std::vector<Nest::Site>& sites = nest_.sites();
  const Nest::Site& site = sites[place.site];
  const auto under = std::span(sites).first(site.end).subspan(place.site + 1);
  const bool holds_loop = std::ranges::any_of(under, [](const Nest::Site& s) { return s.stmt->as<For>() != nullptr; });
  const auto in_else = [&](const Nest::Site& s) { return s.around[site.around.size()].is_else; };
  const std::size_t middle = site.end - std::ranges::count_if(under, in_else);
  const auto restrict = [&](Place& inner, Expr condition) {
    if (inner.predicate || (condition.has_load() && !holds_loop)) {
      inner.predicate = conjoin(context_, inner.predicate, condition);
    } else {
      is_static_ &= !nest_.reads_written(condition);
      inner.domain.push_back(condition);
    }
  };

  const Expr condition = converted(context_, site.terms[0], Type::Bool);
  if (middle < site.end) {
    evaluations_.push_back({place, Role::Other, condition});
    for (const bool truth : {true, false}) {
      Place arm = place;
      restrict(arm, having_truth(context_, condition, truth));
      add(truth ? place.site + 1 : middle, truth ? middle : site.end, arm);
    }
    return;
  }
  // A tile's guard may stand in one `and` with a test of the data.
  for_each_conjunct(condition, true, [&](Expr part, bool truth) {
    const Expr holds = having_truth(context_, converted(context_, part, Type::Bool), truth);
    evaluations_.push_back({place, Role::Other, holds});
    restrict(place, holds);
  });
  add(place.site + 1, site.end, place);
}

std::vector<Nest::Access> Instances::accesses_of(const Write& write) const {
  const std::vector<Nest::Enclosure>& around = nest_.sites()[write.site].around;
  std::vector<Nest::Access> accesses;
  std::ranges::copy_if(nest_.accesses(), std::back_inserter(accesses), [&](const Nest::Access& access) {
    return access.site == write.site || std::ranges::count(around, access.site, &Nest::Enclosure::site) > 0;
  });
  return accesses;
}

bool Instances::leads_to(const Evaluation& evaluation, const Write& write) const {
  const std::vector<Nest::Enclosure>& outer = nest_.sites()[evaluation.site].around;
  const std::vector<Nest::Enclosure>& inner = nest_.sites()[write.site].around;
  if (write.site < evaluation.site || std::ranges::mismatch(outer, inner).in1 != outer.end()) return false;
  return std::ranges::none_of(nest_.accesses(), [&](const Nest::Access& access) {
    return access.site == evaluation.site && nest_.may_write_between(access.cell, evaluation.site, write.site);
  });
}

}  // namespace tc::smt
