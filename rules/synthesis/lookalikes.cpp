// The bank holds the terms of one or two operations. The outermost operation is not enumerated but solved for, which
// reaches forms of up to five operations for the price of one pass over the bank:
//
//   a + b            for each a, look up the values of `term - a`
//   a < k            the constant lies between the values of a where the term is true, and those where it is false
//   min(a, b)        neither is ever below the term, and at each point one of them equals it; so too max, and, or
//   select(p, a, b)  a equals the term wherever p holds, and b elsewhere
//
// A large term seldom has a small equal form, so each of its parts is also replaced in turn by each cheaper term.
#include <tc/rules/synthesis/lookalikes.h>

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/support/sort_by.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/rules/synthesis/term_bank.h>
#include <tc/rules/synthesis/vocabulary.h>

namespace tc::synthesis {
namespace {

using Id = TermBank::Id;
using Mask = std::uint64_t;

constexpr std::size_t kMostLookalikes = 48;
constexpr std::size_t kMostTermsPerRound = 120'000;
/// Of the terms that are tried in pairs, and that stand in for a part.
constexpr std::size_t kMostPaired = 300;
constexpr std::size_t kMostStandIns = 1500;

bool is_sum(Expr e) { return e.op() == Op::Add || e.op() == Op::Sub; }
bool is_integer_two(Expr e) { return e.op() == Op::Literal && is_integer(e.type()) && e.value().bits == 2; }

class LookalikeSearch {
 public:
  LookalikeSearch(Context& context, const LookalikeQuery& query, Table& table, TermCosts& costs, Work& work)
      : context_(context),
        query_(query),
        table_(table),
        costs_(costs),
        work_(work),
        wanted_(table[query.term]),
        bank_(table, costs, query.cost_limit, work) {}

  std::vector<Expr> run() && {
    fill_bank();
    for (Id id = 0; id < bank_.size(); ++id) {
      if (bank_[id].type == type() && is_wanted([&](std::size_t i) { return bank_.values(id)[i]; }))
        offer(bank_[id].cost, [&] { return bank_.expr(context_, id); });
    }
    for (const Operation& operation : vocabulary_.operations) {
      if (operation.result == type() && !work_.is_spent()) solve_for_operands(operation);
    }
    solve_for_select();
    replace_parts();

    std::vector<Expr> forms;
    for (const auto& [rank, form] : found_) forms.push_back(form);
    return forms;
  }

 private:
  Type type() const { return query_.term.type(); }
  std::size_t points() const { return wanted_.size(); }
  Mask all_points() const { return ~Mask{0} >> (kMostTablePoints - points()); }

  void fill_bank() {
    const std::vector<Id> leaves = bank_.add_leaves(vocabulary_.leaves);
    const std::vector<Id> numbers = bank_.add_leaves(vocabulary_.more_literals);
    leaves_.resize(bank_.size());
    std::iota(leaves_.begin(), leaves_.end(), 0);
    // Of two equal terms the bank keeps the first, so `x >= 0` is made before `x > -1`.
    std::vector<Id> first = bank_.grow(vocabulary_.operations, leaves, leaves, kMostTermsPerRound);
    std::ranges::copy(bank_.grow(vocabulary_.operations, leaves, numbers, kMostTermsPerRound),
                      std::back_inserter(first));
    std::ranges::copy(bank_.grow_selects(leaves, kMostStandIns), std::back_inserter(first));
    stable_sort_by(first, [this](Id id) { return bank_[id].cost; });
    simple_ = leaves_;
    simple_.insert(simple_.end(), first.begin(), first.end());
    if (query_.depth == Depth::Deep) bank_.grow(vocabulary_.operations, first, leaves, kMostTermsPerRound);
  }

  /// What a form must cost less than, to be kept.
  std::int64_t cost_limit() const {
    return found_.size() < kMostLookalikes ? query_.cost_limit : found_.rbegin()->first.first;
  }

  /// A form with more operations than the term is simpler only if it saves a division. Otherwise it lives off a quirk
  /// of the costs, as do `x + x` and an `x | c` or `x ^ c` that stands in for a mask.
  bool is_contrived(Expr form) const {
    const std::vector<Expr> before = parts_of(query_.term);
    const std::vector<Expr> after = parts_of(form);
    const auto has_more = [&](auto test) {
      return std::ranges::count_if(after, test) - std::ranges::count_if(before, test);
    };
    for (const Op op : {Op::BitOr, Op::BitXor}) {
      const auto sets_bits = [op](Expr e) {
        return e.op() == op && std::ranges::count(e.operands(), Op::Literal, &Expr::op);
      };
      if ((op == Op::BitOr || form.op() == Op::BitAnd) && has_more(sets_bits) > 0 &&
          std::ranges::count(before, op, &Expr::op) == 0)
        return true;
    }
    const auto doubles = [](Expr e) { return e.op() == Op::Mul && std::ranges::any_of(e.operands(), is_integer_two); };
    const std::ptrdiff_t added = has_more([](Expr e) { return !e.operands().empty(); });
    return has_more([](Expr e) { return e.op() == Op::Add && is_integer(e.type()) && e[0] == e[1]; }) > 0 ||
           (has_more(is_dividing) >= 0 && (added > 0 || (added == 0 && has_more(doubles) < 0 && has_more(is_sum) > 0)));
  }

  /// `estimate` counts a shared part twice.
  template <class Make>
  void offer(std::int64_t estimate, const Make& make) {
    if (estimate >= cost_limit()) return;
    const Expr form = make();
    work_.charge(200);
    if (is_contrived(form)) return;
    const auto is_new_number = [&](Expr e) {
      return e.op() == Op::Literal && std::ranges::count(vocabulary_.leaves, e) == 0;
    };
    const std::pair rank(costs_(form), tree_size(form) + (0.25 * std::ranges::count_if(parts_of(form), is_new_number)));
    const auto [first, last] = found_.equal_range(rank);
    if (rank.first >= cost_limit() || std::any_of(first, last, [&](const auto& other) { return other.second == form; }))
      return;
    found_.emplace(rank, form);
    if (found_.size() > kMostLookalikes) found_.erase(std::prev(found_.end()));
  }

  void offer(const Operation& operation, Id a, Id b) {
    offer(bank_.cost_of(operation, a, b), [&] {
      std::vector operands = {bank_.expr(context_, a)};
      if (operation.arity() == 2) operands.push_back(bank_.expr(context_, b));
      return operation.make(context_, operands);
    });
  }

  void offer_with_literal(const Operation& operation, Id a, Cell literal, bool literal_first) {
    offer(bank_[a].cost + costs_(operation, true), [&] {
      std::vector operands = {bank_.expr(context_, a), context_.integer(operation.domain, literal)};
      if (literal_first) std::swap(operands[0], operands[1]);
      return operation.make(context_, operands);
    });
  }

  /// Most forms fail at once, since the point that refuted the last one is tried first.
  template <class ValueAt>
  bool is_wanted(const ValueAt& value_at, std::int64_t work_per_point = 1) {
    for (std::size_t tried = 0; tried < points(); ++tried) {
      if (!is_same(value_at(telling_), wanted_[telling_], type(), query_.within_rounding)) {
        work_.charge(static_cast<std::int64_t>(tried + 2) * work_per_point);
        return false;
      }
      telling_ = telling_ + 1 == points() ? 0 : telling_ + 1;
    }
    work_.charge(static_cast<std::int64_t>(points()) * work_per_point);
    return true;
  }

  void try_on(const Operation& operation, Id a, Id b) {
    if (bank_[b].type != operation.domain || bank_.cost_of(operation, a, b) >= cost_limit()) return work_.charge(2);
    const Cell* const first = bank_.values(a).data();
    const Cell* const second = bank_.values(b).data();
    if (is_wanted([&](std::size_t i) { return operation(first[i], second[i]); })) offer(operation, a, b);
  }

  void solve_for_operands(const Operation& operation) {
    const Op op = operation.op;
    const bool is_exact = !is_float(operation.domain);
    if (is_exact && (is_min_or_max(op) || op == Op::And || op == Op::Or)) return solve_for_cover(operation);
    for (Id a = 0; a < bank_.size() && !work_.is_spent(); ++a) {
      if (bank_[a].type != operation.domain || bank_[a].is_literal()) continue;
      if (bank_[a].cost + costs_(operation, true) >= cost_limit()) continue;
      if (operation.arity() == 1) {
        try_on(operation, a, a);
      } else if (is_exact && (op == Op::Add || op == Op::Sub || op == Op::BitXor)) {
        solve_by_inverse(operation, a);
      } else {
        const bool solves_literal = is_signed(operation.domain) && is_comparison(op);
        if (solves_literal) solve_for_threshold(operation, a);
        for (const Id b : leaves_) {
          if (solves_literal && bank_[b].is_literal()) continue;
          try_on(operation, a, b);
          if (!is_commutative(op)) try_on(operation, b, a);
        }
      }
    }
    const std::span paired(simple_.data(), std::min(simple_.size(), kMostPaired * static_cast<int>(query_.depth)));
    if (query_.depth == Depth::Shallow || operation.arity() == 1) return;
    for (const Id a : paired) {
      if (bank_[a].type != operation.domain || work_.is_spent()) continue;
      for (const Id b : paired) try_on(operation, a, b);
    }
  }

  /// `a + b`, `a ^ b` or `b - a`, for the one `b` that fits.
  void solve_by_inverse(const Operation& operation, Id a) {
    const bool subtracts = operation.op == Op::Sub;
    const Op inverse = operation.op == Op::BitXor ? Op::BitXor : (subtracts ? Op::Add : Op::Sub);
    rest_.resize(points());
    std::ranges::transform(wanted_, bank_.values(a), rest_.begin(), Operation::of(inverse, type()));
    work_.charge(std::ssize(rest_) + 16);
    if (std::ranges::count(rest_, rest_.front()) == std::ssize(rest_)) {
      if (rest_.front() != kNoValue) offer_with_literal(operation, a, rest_.front(), subtracts);
    } else if (const std::optional<Id> b = bank_.find(type(), rest_)) {
      subtracts ? offer(operation, *b, a) : offer(operation, a, *b);
    }
  }

  void solve_for_threshold(const Operation& operation, Id a) {
    // The least and the greatest value, where the term is false and where it is true.
    std::array<Cell, 2> least = {INT64_MAX, INT64_MAX};
    std::array<Cell, 2> greatest = {INT64_MIN, INT64_MIN};
    for (std::size_t i = 0; i < points(); ++i) {
      least[wanted_[i]] = std::min(least[wanted_[i]], bank_.values(a)[i]);
      greatest[wanted_[i]] = std::max(greatest[wanted_[i]], bank_.values(a)[i]);
    }
    work_.charge(std::ssize(wanted_) / 2);
    if (least[0] > greatest[0] || least[1] > greatest[1]) return;
    const auto offer_if_right = [&](Op op, Cell literal) {
      const Operation comparison = Operation::of(op, operation.domain);
      if (is_wanted([&](std::size_t i) { return comparison(bank_.values(a)[i], literal); }))
        offer_with_literal(comparison, a, literal, false);
    };
    if (!is_ordering(operation.op)) return offer_if_right(operation.op, least[operation.op == Op::Eq ? 1 : 0]);
    if (operation.op == Op::Lt && greatest[1] < least[0]) {
      offer_if_right(Op::Lt, least[0]);
      offer_if_right(Op::Le, greatest[1]);
    } else if (operation.op == Op::Le && greatest[0] < least[1]) {
      offer_if_right(Op::Ge, least[1]);
      offer_if_right(Op::Gt, greatest[0]);
    }
  }

  /// Of the terms that `admits`, the cheapest for each set of points at which they equal the wanted one. Those that are
  /// often right and cost little come first.
  template <class Admits>
  std::vector<std::pair<Mask, Id>> partial_answers(const Admits& admits) {
    std::map<Mask, Id> cheapest;
    for (Id id = 0; id < bank_.size(); ++id) {
      if (bank_[id].type != type()) continue;
      const std::span<const Cell> values = bank_.values(id);
      Mask right = 0;
      std::size_t i = 0;
      for (; i < points() && admits(values[i], wanted_[i]); ++i) right |= Mask{values[i] == wanted_[i]} << i;
      work_.charge(static_cast<std::int64_t>(i / 2) + 1);
      if (i < points() || right == 0 || right == all_points()) continue;
      Id& known = cheapest.try_emplace(right, id).first->second;
      if (bank_[id].cost < bank_[known].cost) known = id;
    }
    std::vector<std::pair<Mask, Id>> answers(cheapest.begin(), cheapest.end());
    stable_sort_by(answers, [&](const std::pair<Mask, Id>& answer) {
      return (bank_[answer.second].leaf ? -std::ssize(wanted_) : 4 * bank_[answer.second].cost) -
             std::popcount(answer.first);
    });
    answers.resize(std::min(answers.size(), kMostPaired));
    return answers;
  }

  void solve_for_cover(const Operation& operation) {
    const auto answers = partial_answers([&](Cell value, Cell wanted) { return operation(value, wanted) == wanted; });
    work_.charge(std::ssize(answers) * std::ssize(answers) / 4);
    for (auto a = answers.begin(); a != answers.end(); ++a) {
      for (auto b = a + 1; b != answers.end(); ++b) {
        if ((a->first | b->first) == all_points()) offer(operation, a->second, b->second);
      }
    }
  }

  void solve_for_select() {
    if (std::ranges::count(vocabulary_.operations, Type::Bool, &Operation::result) == 0) return;
    auto arms = partial_answers([](Cell /*value*/, Cell /*wanted*/) { return true; });
    stable_sort_by(arms, [&](const std::pair<Mask, Id>& arm) { return bank_[arm.second].cost; });
    const auto arm_for = [&](Mask taken) {
      return std::ranges::find_if(arms, [&](const std::pair<Mask, Id>& arm) { return (taken & ~arm.first) == 0; });
    };
    const std::int64_t own_cost = costs_(Operation::of(Op::Select, type()), false);
    for (Id p = 0; p < bank_.size() && !work_.is_spent(); ++p) {
      if (bank_[p].type != Type::Bool || bank_[p].is_literal() || bank_[p].cost + own_cost >= cost_limit()) continue;
      Mask holds = 0;
      for (std::size_t i = 0; i < points(); ++i) holds |= Mask{bank_.values(p)[i] == 1} << i;
      work_.charge((std::ssize(arms) + std::ssize(wanted_)) / 4);
      const auto then = arm_for(holds);
      const auto otherwise = then == arms.end() ? then : arm_for(all_points() & ~holds);
      if (otherwise == arms.end()) continue;
      offer(own_cost + std::max(bank_[p].cost, bank_[then->second].cost + bank_[otherwise->second].cost), [&] {
        const Expr condition = bank_.expr(context_, p);
        const Expr a = bank_.expr(context_, then->second);
        const Expr b = bank_.expr(context_, otherwise->second);
        if (a == context_.boolean(true)) return context_.binary(Op::Or, condition, b);
        return b == context_.boolean(false) ? context_.binary(Op::And, condition, a) : context_.select(condition, a, b);
      });
    }
  }

  /// An operation above a replaced part. Each operand is read from the table, or is the result of an earlier step.
  struct Step {
    Operation operation;
    std::array<const Cell*, 3> columns = {};
    std::array<std::size_t, 3> steps = {};
  };

  /// What has to be computed anew when `part` changes. Step 0 stands for the part.
  std::vector<Step> steps_above(Expr part, Operands parts) {
    std::vector<Step> steps(1);
    std::unordered_map<Expr, std::size_t> numbers = {{part, 0}};
    for (const Expr e : parts) {
      if (std::ranges::none_of(e.operands(), [&](Expr operand) { return numbers.contains(operand); })) continue;
      Step& step = steps.emplace_back(Step{Operation::of(e)});
      for (std::size_t i = 0; i < step.steps.size(); ++i) {
        const Expr operand = e[std::min(i, e.operands().size() - 1)];
        if (const auto changed = numbers.find(operand); changed != numbers.end()) {
          step.steps[i] = changed->second;
        } else {
          step.columns[i] = table_[operand].data();
        }
      }
      numbers.emplace(e, steps.size() - 1);
    }
    return steps;
  }

  void replace_parts() {
    const std::vector<Expr> parts = parts_of(query_.term);
    const std::span stand_ins(simple_.data(), std::min(simple_.size(), kMostStandIns * static_cast<int>(query_.depth)));
    for (const Expr part : parts) {
      if (part.operands().empty() || part == query_.term || work_.is_spent()) continue;
      const std::vector<Step> steps = steps_above(part, parts);
      const std::int64_t cost = costs_(part);
      Column results(steps.size());
      for (const Id id : stand_ins) {
        if (bank_[id].type != part.type() || bank_[id].cost >= cost) continue;
        const auto value_at = [&](std::size_t point) {
          results[0] = bank_.values(id)[point];
          for (std::size_t s = 1; s < steps.size(); ++s) {
            const Step& step = steps[s];
            const auto operand = [&](int i) {
              return step.columns[i] ? step.columns[i][point] : results[step.steps[i]];
            };
            results[s] = step.operation(operand(0), operand(1), operand(2));
          }
          return results.back();
        };
        if (!is_wanted(value_at, std::ssize(steps))) continue;
        offer(bank_[id].cost, [&] { return substitute(context_, query_.term, {{part, bank_.expr(context_, id)}}); });
      }
    }
  }

  Context& context_;
  const LookalikeQuery& query_;
  Table& table_;
  TermCosts& costs_;
  Work& work_;
  const Column& wanted_;
  Vocabulary vocabulary_ = vocabulary_of(context_, query_.term, query_.facts, wanted_, query_.depth == Depth::Deep);
  TermBank bank_;
  std::vector<Id> leaves_;
  /// The leaves, and then the terms of one operation from the cheapest up.
  std::vector<Id> simple_;
  /// By cost, then by size, and then by how many numbers are new.
  std::multimap<std::pair<std::int64_t, double>, Expr> found_;
  std::size_t telling_ = 0;
  Column rest_;
};

}  // namespace

std::vector<Expr> find_lookalikes(Context& context, const LookalikeQuery& query, Table& table, TermCosts& costs,
                                  Work& work) {
  return LookalikeSearch(context, query, table, costs, work).run();
}

}  // namespace tc::synthesis
