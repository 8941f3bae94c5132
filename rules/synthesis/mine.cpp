// The parts of all simplified cases are grouped by shape, which is a term without its names and numbers. The commonest
// shapes are searched first, each in a few of its members. A rule is kept if the whole workload gets cheaper by it, and
// at the end each rule is dropped that the others have made idle.
#include <tc/rules/synthesis/mine.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include <tc/egraph/scope/each_expression.h>
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/support/sort_by.h>
#include <tc/ir/support/without.h>
#include <tc/ir/transform/conditions.h>
#include <tc/rules/synthesis/author.h>
#include <tc/rules/synthesis/vocabulary.h>

namespace tc::synthesis {
namespace {

constexpr std::size_t kMostPartsPerCase = 28;
constexpr std::size_t kMostMembers = 2;
constexpr std::size_t kMostMinedRules = 24;
// For one term, and for one rule.
constexpr std::int64_t kWorkOfSearch = 40'000'000;
constexpr std::int64_t kWorkOfWriting = 200'000'000;

struct Shape {
  /// Different terms, each with the case that it is part of.
  std::vector<std::pair<Equation, std::size_t>> members;
  std::size_t count = 0;
  std::size_t size = 0;
};

Expr shape_of(Context& context, Expr term) {
  std::unordered_map<Expr, Expr> placeholders;
  const std::vector<Expr> variables = variables_in({term});
  for (const Expr variable : variables)
    placeholders.emplace(variable, context.var("v" + std::to_string(placeholders.size()), variable.type()));
  for (const Expr e : parts_of(term)) {
    if (e.op() == Op::Literal) placeholders.emplace(e, number_in(context, e.type(), 0));
  }
  return substitute(context, term, placeholders);
}

class Miner {
 public:
  Miner(Context& context, const RuleSet& base, const std::vector<Case>& cases, const Options& options, Work& work)
      : context_(context), base_(base), cases_(cases), options_(options), work_(work) {}

  Mining run() && {
    work_.begin("simplifying the workload");
    Work uncounted(INT64_MAX);
    Rulebook first(context_, base_, {}, uncounted);
    for (std::size_t i = 0; i < cases_.size(); ++i) now_.push_back(first.simplify(cases_[i].expr, options_of(i)));
    Mining mining{.cost_before = total_cost()};
    const std::vector<Shape> shapes = group_by_shape();
    mining.shapes = shapes.size();
    {
      const Work::Allowance allowance(work_, work_.left() * 9 / 10);
      mining.shapes_searched = search(shapes, Depth::Shallow);
      search(shapes, Depth::Deep);
    }
    work_.begin("ranking the rules");
    drop_idle_rules();
    author_.keep_only(written_);
    Rulebook all(context_, base_, rules_of(written_), work_);
    for (std::size_t i = 0; i < written_.size(); ++i) {
      mining.rules.push_back(loss_without(i).second);
      mining.rules.back().text = author_.with_example(written_[i], {}, all);
    }
    stable_sort_by(mining.rules, [](const MinedRule& rule) { return -rule.cost_saved; });
    mining.cost_after = total_cost();
    return mining;
  }

 private:
  using Changes = std::map<std::size_t, Rulebook::Outcome>;

  Options options_of(std::size_t number) const {
    Options options = options_;
    options.assumptions = cases_[number].facts;
    return options;
  }

  std::int64_t total_cost() const {
    return std::transform_reduce(now_.begin(), now_.end(), std::int64_t{0}, std::plus(),
                                 std::mem_fn(&Rulebook::Outcome::cost));
  }

  std::vector<Shape> group_by_shape() {
    std::vector<Shape> shapes;
    std::unordered_map<Expr, std::size_t> numbers;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      const Expr result = now_[i].result;
      for (const Equation& term :
           RuleTerms(context_, result).operations_in(result, cases_[i].facts, kMostPartsPerCase)) {
        const auto [number, is_new] = numbers.try_emplace(shape_of(context_, term.left), shapes.size());
        if (is_new) shapes.push_back({.size = parts_of(term.left).size()});
        Shape& shape = shapes[number->second];
        ++shape.count;
        const auto is_term = [&](const auto& member) { return member.first.left == term.left; };
        if (shape.members.size() < kMostMembers && std::ranges::none_of(shape.members, is_term))
          shape.members.emplace_back(term, i);
      }
    }
    // The parts of a shape are at least as common, so they come before it.
    stable_sort_by(shapes, [](const Shape& shape) { return std::pair(SIZE_MAX - shape.count, shape.size); });
    return shapes;
  }

  /// Returns how many shapes it got through.
  std::size_t search(const std::vector<Shape>& shapes, Depth depth) {
    std::size_t searched = 0;
    for (; searched < shapes.size() && !work_.is_spent() && written_.size() < kMostMinedRules; ++searched) {
      for (const auto& [term, number] : shapes[searched].members) {
        if (!written_.empty() && is_gone(term.left, number)) continue;
        if (std::ranges::count(unwritten_, term.left) == 0) search(term, number, depth);
      }
    }
    return searched;
  }

  bool is_gone(Expr term, std::size_t number) {
    const Expr result = now_[number].result;
    return std::ranges::count(RuleTerms(context_, result).operations_in(result, {}, kMostPartsPerCase), term,
                              &Equation::left) == 0;
  }

  void search(const Equation& term, std::size_t number, Depth depth) {
    const auto is_usable = [&](const Rule& form) {
      return Rulebook(context_, form, work_).simplify(now_[number].result, options_of(number)).cost < now_[number].cost;
    };
    std::optional<Equation> equation;
    {
      const Work::Allowance allowance(work_, kWorkOfSearch);
      equation = author_.with_cheaper_form(term, depth, is_usable);
    }
    if (!equation) return;
    unwritten_.push_back(term.left);
    Changes changes;
    const Work::Allowance allowance(work_, kWorkOfWriting);
    std::optional<WrittenRule> rule = author_.write(*equation, [&](const Rule& candidate) {
      changes = changes_by(candidate, number);
      return saving_of(changes) > 0;
    });
    if (!rule) return;
    written_.push_back(std::move(*rule));
    for (const auto& [changed, outcome] : changes) {
      now_[changed] = outcome;
      touched_.insert(changed);
    }
  }

  /// Empty unless it helps the case `origin`. The rule by itself picks out the cases that are worth a full run.
  Changes changes_by(const Rule& rule, std::size_t origin) {
    std::vector<Rule> rules = rules_of(written_);
    rules.push_back(rule);
    Rulebook all(context_, base_, std::move(rules), work_);
    if (all.simplify(cases_[origin].expr, options_of(origin)).cost >= now_[origin].cost) return {};
    Rulebook alone(context_, rule, work_);
    const std::vector<Expr> pattern = parts_of(rule.instances.front().left);
    Changes changes;
    for (std::size_t i = 0; i < cases_.size(); ++i) {
      if (i != origin && !may_match(pattern, now_[i].result)) continue;
      if (i == origin || alone.simplify(now_[i].result, options_of(i), rule.name).has_fired)
        changes.emplace(i, all.simplify(cases_[i].expr, options_of(i)));
    }
    return changes;
  }

  /// Whether `e` has each operator of the pattern that the normal form keeps as it is.
  static bool may_match(Operands pattern, Expr e) {
    const std::vector<Expr> parts = parts_of(e);
    return !e.operands().empty() && std::ranges::all_of(pattern, [&](Expr wanted) {
      const Op op = wanted.op();
      return !(is_division(op) || is_min_or_max(op) || is_lazy(op)) || std::ranges::count(parts, op, &Expr::op) != 0;
    });
  }

  std::int64_t saving_of(const Changes& changes) const {
    std::int64_t saving = 0;
    for (const auto& [number, outcome] : changes) saving += now_[number].cost - outcome.cost;
    return saving;
  }

  std::pair<Changes, MinedRule> loss_without(std::size_t rule) {
    Rulebook rulebook(context_, base_, without(rules_of(written_), rule), work_);
    Changes changes;
    MinedRule loss;
    for (const std::size_t number : touched_) {
      const Rulebook::Outcome outcome = rulebook.simplify(cases_[number].expr, options_of(number));
      changes.emplace(number, outcome);
      if (outcome.cost > now_[number].cost) loss.cases.push_back(number);
    }
    loss.cost_saved = -saving_of(changes);
    return {changes, loss};
  }

  /// Also brings `now_` up to date with all the rules that stay.
  void drop_idle_rules() {
    Rulebook all(context_, base_, rules_of(written_), work_);
    for (const std::size_t number : touched_) now_[number] = all.simplify(cases_[number].expr, options_of(number));
    for (std::size_t i = 0; i < written_.size();) {
      const auto [changes, loss] = loss_without(i);
      if (loss.cost_saved > 0) {
        ++i;
        continue;
      }
      written_.erase(written_.begin() + static_cast<std::ptrdiff_t>(std::exchange(i, 0)));
      for (const auto& [number, outcome] : changes) now_[number] = outcome;
    }
  }

  Context& context_;
  const RuleSet& base_;
  const std::vector<Case>& cases_;
  const Options& options_;
  Work& work_;
  TermCosts costs_{options_};
  Judge judge_{work_, options_.fast_math};
  SearchContext search_{context_, costs_, judge_, work_, options_};
  Author author_{search_, base_};
  std::vector<WrittenRule> written_;
  /// What each case simplifies to, with the written rules.
  std::vector<Rulebook::Outcome> now_;
  /// The cases that a written rule fires on.
  std::set<std::size_t> touched_;
  /// Terms whose cheaper form has had its turn.
  std::vector<Expr> unwritten_;
};

}  // namespace

std::vector<Case> cases_in(Context& context, const Program& program, const Options& options, const std::string& name) {
  std::vector<Case> cases;
  egraph::for_each_expression(
      context, program, options, [&](const egraph::WalkContext& walk, Expr e, Location location) {
        Case& found = cases.emplace_back(Case{e, {}, name + ':' + std::to_string(location.line)});
        for (const egraph::Fact& fact : walk.scope.facts_about(e))
          found.facts.push_back(having_truth(context, fact.condition, fact.truth));
      });
  return cases;
}

Mining mine(Context& context, const RuleSet& base, const std::vector<Case>& cases, const Options& options, Work& work) {
  std::size_t depth = 0;
  for (const Case& each : cases) {
    depth = std::max<std::size_t>(depth, each.expr.depth());
    for (const Expr fact : each.facts) depth = std::max<std::size_t>(depth, fact.depth());
  }
  Mining mining;
  with_stack_for(2 * depth, [&] { mining = Miner(context, base, cases, options, work).run(); });
  return mining;
}

}  // namespace tc::synthesis
