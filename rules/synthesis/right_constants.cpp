// A number on the right side has many derivations from those on the left, and the right one makes the sides agree most
// often when the constants vary. They vary under random parts of what the example satisfies, since a rule that needs
// `a == b * c` would otherwise hardly ever be true.
//
//   floordiv(x * 8 + y, 4) => x * 2 + floordiv(y, 4)     2 is 8 / 4, log2(4) and 2 itself; only 8 / 4 holds at 12 and 3
#include <tc/rules/synthesis/right_constants.h>

#include <algorithm>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/support/sort_by.h>
#include <tc/ir/transform/conditions.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/rules/synthesis/atoms.h>
#include <tc/rules/synthesis/term_bank.h>
#include <tc/rules/synthesis/vocabulary.h>

namespace tc::synthesis {
namespace {

constexpr int kBatches = 32;
constexpr int kPointsPerBatch = 10;
constexpr std::size_t kMostDerivations = 250;
constexpr std::size_t kMostCombinations = 3000;
constexpr std::size_t kMostRightSides = 3;

std::vector<Valuation> points_near(Context& context, const RuleInstance& rule, std::span<const Valuation> examples,
                                   Judge& judge) {
  RuleInstance left_only = rule;
  left_only.right = rule.left;
  std::vector<Valuation> points(examples.begin(), examples.begin() + 1);
  if (rule.condition) {
    std::ranges::copy(judge.draw(left_only, kBatches * kPointsPerBatch, examples), std::back_inserter(points));
    return points;
  }
  std::vector<Expr> orders;
  std::vector<Expr> relations;
  Table table(examples, judge.work());
  for (const Expr atom : atoms_for(context, left_only, Grammar::Full)) {
    const bool is_relation = atom.op() == Op::Eq && (atom[0].op() != Op::Var || atom[1].op() != Op::Literal);
    const bool is_order = is_ordering(atom.op()) && atom.depth() <= 2 && atom[0].op() == Op::Var &&
                          atom[1].operands().empty() && (atom[1].op() == Op::Var || atom[1].value().bits == 0);
    if ((is_relation || is_order) && std::ranges::count(table.compute(atom), 1) == std::ssize(examples))
      (is_relation ? relations : orders).push_back(atom);
  }
  for (int batch = 0; batch < kBatches; ++batch) {
    std::vector<Expr> chosen;
    std::ranges::copy_if(orders, std::back_inserter(chosen),
                         [&](Expr) { return judge.below(kBatches) < std::size_t(batch) + 8; });
    for (int i = 0; i < batch % 4 && !relations.empty(); ++i)
      chosen.push_back(relations[judge.below(relations.size())]);
    left_only.condition = conjoin(context, chosen);
    std::ranges::copy(judge.draw(left_only, kPointsPerBatch, examples), std::back_inserter(points));
  }
  return points;
}

/// As `2 / c` does, which is a test for a few values of `c` in disguise.
bool divides_literal(Expr e) { return is_division(e.op()) && is_integer(e.type()) && e[0].op() == Op::Literal; }

/// For each of `numbers`, the terms over the constants that have its value at the first point, the simplest first.
std::vector<std::vector<Expr>> derivations_of(Context& context, const RuleInstance& rule, Operands numbers,
                                              std::span<const Valuation> points, TermCosts& costs, Work& work) {
  const std::vector<Expr> parts = parts_of(std::vector{rule.left, rule.right});
  const bool has_bits = std::ranges::any_of(parts, works_on_bits, &Expr::op);
  const bool chooses = std::ranges::any_of(parts, [](Op op) { return is_min_or_max(op) || is_lazy(op); }, &Expr::op);
  std::vector<Valuation> few;
  for (std::size_t i = 0; i < points.size(); i += 9) few.push_back(points[i]);
  Table table(few, work);
  std::vector<std::vector<Expr>> all;
  for (const Expr number : numbers) {
    const Type type = number.type();
    std::vector<Operation> operations;
    for (const Op op : {Op::Neg, Op::Add, Op::Sub, Op::Mul, Op::Div, Op::Min, Op::Max, Op::FloorDiv, Op::FloorMod}) {
      if ((is_signed(type) || !is_floor(op)) && (chooses || !is_min_or_max(op)))
        operations.push_back(Operation::of(op, type));
    }
    if (is_integer(type)) operations.push_back(Operation::of(Op::Mod, type));
    if (is_integer(type) && has_bits) {
      for (const Function function : {Function::Pow2, Function::ILog2})
        operations.push_back({Op::Call, type, type, function});
      for (const Op op : {Op::BitAnd, Op::BitOr, Op::BitXor, Op::BitNot}) operations.push_back(Operation::of(op, type));
    }
    std::vector<Expr> leaves = rule.constants;
    leaves.insert(leaves.end(), {number_in(context, type, 1), number_in(context, type, 2)});

    constexpr std::size_t kMostTerms = 20'000;
    TermBank bank(table, costs, INT32_MAX, work);
    std::vector<TermBank::Id> newest = bank.add_leaves(leaves);
    const std::vector<TermBank::Id> first = newest;
    std::vector<Expr>& derivations = all.emplace_back();
    for (int round = 0; round < 3; ++round) {
      for (const TermBank::Id id : newest) {
        if (bank[id].type == type && bank.values(id)[0] == number.value().as_int() && !bank[id].is_literal() &&
            derivations.size() < kMostDerivations) {
          const Expr derivation = bank.expr(context, id);
          if (std::ranges::none_of(parts_of(derivation), divides_literal)) derivations.push_back(derivation);
        }
      }
      if (round == 0) derivations.push_back(number);
      if (round < 2) newest = bank.grow(operations, newest, first, kMostTerms);
    }
  }
  return all;
}

class Chooser {
 public:
  Chooser(Context& context, const RuleInstance& rule, std::vector<Expr> numbers,
          std::vector<std::vector<Expr>> derivations, Table& table, bool within_rounding)
      : context_(context),
        rule_(rule),
        numbers_(std::move(numbers)),
        derivations_(std::move(derivations)),
        table_(table),
        within_rounding_(within_rounding) {}

  /// All combinations of the first few derivations, and then the best one with each number's others.
  std::vector<Expr> choose() && {
    const auto each = static_cast<std::size_t>(std::pow(kMostCombinations, 1.0 / static_cast<double>(numbers_.size())));
    std::vector<std::size_t> picks(numbers_.size());
    for (std::size_t carry = 0; carry < picks.size();) {
      score(picks);
      for (carry = 0; carry < picks.size() && ++picks[carry] >= std::min(each, derivations_[carry].size()); ++carry)
        picks[carry] = 0;
    }
    for (std::size_t i = 0; i < 2 * picks.size() && picks.size() > 1; ++i) {
      picks = std::ranges::max_element(scored_, {}, &Scored::score)->picks;
      std::size_t& pick = picks[i % picks.size()];
      for (pick = 0; pick < derivations_[i % picks.size()].size(); ++pick) score(picks);
    }
    stable_sort_by(scored_, [](const Scored& scored) { return -scored.score; });
    std::vector<Expr> sides;
    for (const Scored& scored : scored_) {
      if (sides.size() < kMostRightSides && std::ranges::count(sides, scored.side) == 0) sides.push_back(scored.side);
    }
    return sides;
  }

 private:
  struct Scored {
    std::vector<std::size_t> picks;
    Expr side;
    double score;
  };

  void score(const std::vector<std::size_t>& picks) {
    std::unordered_map<Expr, Expr> replacements;
    for (std::size_t i = 0; i < picks.size(); ++i) replacements.emplace(numbers_[i], derivations_[i][picks[i]]);
    const Expr side = substitute(context_, rule_.right, replacements);
    const Column values = table_.compute(side);
    const Column& wanted = table_[rule_.left];
    double agreeing = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      agreeing += values[i] != kNoValue && is_same(values[i], wanted[i], side.type(), within_rounding_) ? 1 : 0;
    // A longer derivation must be right at a few more points.
    scored_.push_back({picks, side, agreeing - (1.5 * tree_size(side))});
  }

  Context& context_;
  const RuleInstance& rule_;
  std::vector<Expr> numbers_;
  std::vector<std::vector<Expr>> derivations_;
  Table& table_;
  bool within_rounding_;
  std::vector<Scored> scored_;
};

}  // namespace

std::vector<Expr> right_sides_over_constants(Context& context, const RuleInstance& rule,
                                             std::span<const Valuation> examples, TermCosts& costs, Judge& judge) {
  std::vector<Expr> numbers = parts_of(rule.right);
  std::erase_if(numbers, [](Expr e) { return e.op() != Op::Literal || e.type() == Type::Bool || e.value().bits == 0; });
  if (numbers.empty() || examples.empty()) return {rule.right};
  const std::vector<Valuation> points = points_near(context, rule, examples, judge);
  auto derivations = derivations_of(context, rule, numbers, points, costs, judge.work());
  Table table(points, judge.work());
  return Chooser(context, rule, std::move(numbers), std::move(derivations), table, judge.fast_math()).choose();
}

}  // namespace tc::synthesis
