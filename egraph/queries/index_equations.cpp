#include <tc/egraph/queries/index_equations.h>

#include <algorithm>

#include <tc/egraph/queries/symbolic_bounds.h>
#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/expr_operators.h>
#include <tc/ir/transform/rewrite.h>

// Equations are taken apart from the outside, and each part that gets a value may unlock others:
//
//   r * 8 + (c ^ r % 8) = f
//   r = f / 8,  c ^ r % 8 = f % 8      a sum whose low terms span less than the step of its high ones
//   c = f % 8 ^ f / 8 % 8              an xor with a known side
//
// The quotients and remainders of one value are its digits, and give it back once none is missing.
namespace tc::egraph {
namespace {

constexpr std::size_t kMostEquations = 256;
constexpr std::size_t kLargestIndex = 400;
constexpr int kMostXorRounds = 8;

/// `sign * scale * part`, where only `part` is unknown.
struct Summand {
  Expr part;
  Product scale;
  int sign;
};

/// `base % end / start`, where no `end` means no remainder.
struct Digit {
  Expr base;
  Product start = {};
  std::optional<Product> end = {};
};

bool is_same(const Product& a, const Product& b) { return a.over(b) && b.over(a); }
bool is_one(const Product& a) { return is_same(a, {}); }

std::optional<Product> times(Product a, const Product& b) {
  a.factors.insert(a.factors.end(), b.factors.begin(), b.factors.end());
  if (__builtin_mul_overflow(a.coefficient, b.coefficient, &a.coefficient)) return {};
  return a;
}

class Equations {
 public:
  explicit Equations(const IndexMap& map) : map_(map), reasoner_(map.reasoner), context_(reasoner_.context()) {}

  std::vector<Expr> solve(Operands outputs) {
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (printed_size(map_.indices[k], kLargestIndex) == kLargestIndex) return {};
      learn(map_.indices[k], outputs[k]);
    }
    while (!is_solved()) {
      const std::size_t before = order_.size();
      for (std::size_t at = 0; at < order_.size() && !is_solved(); ++at) take_apart(order_[at]);
      if (order_.size() == before && !learn_lone_values()) return {};
    }
    std::vector<Expr> values;
    for (const Expr var : map_.variables) values.push_back(value_of(widened(var)));
    return values;
  }

 private:
  bool is_solved() {
    return std::ranges::all_of(map_.variables, [this](Expr var) { return is_known(widened(var)); });
  }

  void learn(Expr part, Expr value) {
    part = without_widening(part);
    if (!is_known(part) && order_.size() < kMostEquations && values_.emplace(part, value).second)
      order_.push_back(part);
  }

  /// A loop of one trip need not be in any index.
  bool learn_lone_values() {
    const std::size_t before = order_.size();
    for (const Expr var : map_.variables) {
      if (is_known(widened(var))) continue;
      const Expr least = least_of(widened(var));
      if (least && reasoner_.proves(widened(var) <= least)) learn(widened(var), value_of(least));
    }
    return order_.size() > before;
  }

  bool is_known(Expr e) {
    if (values_.contains(e) || !map_.varying(e)) return true;
    return e.op() != Op::Var && std::ranges::all_of(e.operands(), [this](Expr operand) { return is_known(operand); });
  }

  Expr value_of(Expr known) { return substitute(context_, known, values_); }

  Expr to_expr(const Product& product) {
    return product.to_expr(context_, fits_int32(product.coefficient) ? Type::Int32 : Type::Int64);
  }

  /// Over the variables that are still unknown.
  Expr least_of(Expr e) {
    Varying unknown([this](Expr leaf) { return map_.varying(leaf) && !is_known(widened(leaf)); });
    const Expr least = bounds_over(reasoner_, map_.scope, unknown, e).min;
    return least && is_known(least) ? least : Expr();
  }

  /// The least value of `e`, if all its values lie within `span` of that.
  Expr start_within(Expr e, Expr span) {
    const auto is_start = [&](Expr start) { return reasoner_.proves(span > 0) && reasoner_.proves(e - start < span); };
    const Expr zero = reasoner_.number(Type::Int32, 0);
    if (reasoner_.proves(e >= 0) && is_start(zero)) return zero;
    const Expr least = least_of(e);
    return least && is_start(least) ? least : Expr();
  }

  bool is_sum(Expr e) {
    if (e.op() != Op::BitOr && e.op() != Op::BitXor) return e.op() == Op::Add || e.op() == Op::Sub;
    const auto [entry, is_new] = are_disjoint_.try_emplace(e);
    if (is_new) entry->second = reasoner_.rewrites_to_true(eq(e[0] & e[1], 0));
    return entry->second;
  }

  /// Adds `sign * scale * e` to `summands`, and what is known of it to `offset`. `e` is opened even if it is known.
  void open(Expr e, const Product& scale, int sign, std::vector<Summand>& summands, Expr& offset) {
    const auto add = [&](Expr part, const Product& by, int part_sign) {
      part = without_widening(part);
      if (is_known(part)) {
        offset = binary(part_sign > 0 ? Op::Add : Op::Sub, offset, part * to_expr(by));
      } else {
        open(part, by, part_sign, summands, offset);
      }
    };
    if (e.op() == Op::Neg) return add(e[0], scale, -sign);
    if (is_sum(e)) {
      add(e[0], scale, sign);
      return add(e[1], scale, e.op() == Op::Sub ? -sign : sign);
    }
    for (std::size_t i = 0; i < 2 && e.op() == Op::Mul; ++i) {
      const std::int64_t number = constant_in(e[i]).value_or(0);
      const bool is_negative = number < 0 && fits_int32(number);
      const std::optional<Product> factor = is_negative ? Product{{}, -number} : Product::of(e[i]);
      const std::optional<Product> whole = factor && is_known(e[i]) ? times(scale, *factor) : std::nullopt;
      if (whole) return add(e[1 - i], *whole, is_negative ? -sign : sign);
    }
    summands.push_back({e, scale, sign});
  }

  Expr sum_of(const std::vector<Summand>& summands) {
    Expr sum;
    for (const auto& [part, scale, sign] : summands) {
      const Expr term = is_one(scale) ? part : part * to_expr(scale);
      const Expr first = sign > 0 ? term : -term;
      sum = sum ? binary(sign > 0 ? Op::Add : Op::Sub, sum, term) : first;
    }
    return sum;
  }

  void split_sum(std::vector<Summand> summands, Expr value) {
    // The smallest step first, which gives `f / m / n` and needs the easiest proofs.
    std::ranges::sort(summands, {},
                      [](const Summand& each) { return std::pair(each.scale.factors.size(), each.scale.coefficient); });
    if (summands.size() == 1 && is_one(summands[0].scale)) {
      learn(summands[0].part, summands[0].sign > 0 ? value : -value);
      return;
    }
    for (const Summand& pivot : summands) {
      if (is_one(pivot.scale)) continue;
      std::vector<Summand> high;
      std::vector<Summand> low;
      for (const Summand& each : summands) {
        const std::optional<Product> rest = each.scale.over(pivot.scale);
        (rest ? high : low).push_back({each.part, rest.value_or(each.scale), each.sign});
      }
      const Expr step = to_expr(pivot.scale);
      if (low.empty()) {
        if (reasoner_.proves(ne(step, 0))) learn(sum_of(high), floordiv(value, value_of(step)));
        return;
      }
      const Expr start = start_within(sum_of(low), step);
      if (start == Expr()) continue;
      learn(sum_of(high), floordiv(value - value_of(start), value_of(step)));
      learn(sum_of(low), floormod(value - value_of(start), value_of(step)) + value_of(start));
      return;
    }
  }

  void undo_xor(Expr e, Expr value) {
    for (std::size_t i = 0; i < 2; ++i) {
      const Expr part = without_widening(e[i]);
      const Expr key = e[1 - i];
      if (is_known(key)) return learn(part, value ^ value_of(key));
      // In `x ^ g(x)` some bits of x are unchanged, and each round finds those that `g` makes of the ones found so far.
      if (is_known(part) || !is_known(substitute(context_, key, {{part, e}}))) continue;
      Expr guess = e;
      for (int round = 0; round < kMostXorRounds && tree_size(guess) < kLargestIndex; ++round) {
        guess = e ^ substitute(context_, key, {{part, guess}});
        if (reasoner_.rewrites_to_true(eq(guess, part))) return learn(part, value_of(guess));
      }
    }
  }

  /// What `e` divides its first operand by, rounding down.
  std::optional<Product> floor_divisor(Expr e) {
    const Expr divisor = divisor_of(context_, e);
    if (divisor == Expr() || !is_known(divisor)) return {};
    const bool truncates = e.op() == Op::Div || e.op() == Op::Mod;
    return truncates && !reasoner_.proves(e[0] >= 0) ? std::nullopt : Product::of(divisor);
  }

  static bool takes_remainder(Expr e) { return is_remainder(e.op()) || e.op() == Op::BitAnd; }

  /// `e` as a digit of its operand, of that one's operand, and so on.
  std::vector<Digit> digits_in(Expr e) {
    const std::optional<Product> divisor = floor_divisor(e);
    if (!divisor) return {};
    const Expr operand = without_widening(e[0]);
    std::vector<Digit> digits = digits_in(operand);
    digits.insert(digits.begin(), {operand});
    for (auto digit = digits.begin(); digit != digits.end(); ++digit) {
      const std::optional<Product> place = times(digit->start, *divisor);
      if (!place || (digit->end && !digit->end->over(*place))) return {digits.begin(), digit};
      if (takes_remainder(e)) {
        digit->end = place;
      } else {
        digit->start = *place;
      }
    }
    return digits;
  }

  void join_digits(Expr base) {
    Product place;
    Expr sum = reasoner_.number(Type::Int32, 0);
    for (std::size_t count = 0; count < digits_.size(); ++count) {
      const auto next = std::ranges::find_if(digits_, [&](const auto& each) {
        const Digit& digit = each.first;
        return digit.base == base && place.over(digit.start) && !(digit.end && place.over(*digit.end));
      });
      if (next == digits_.end()) return;
      const auto& [digit, value] = *next;
      const Expr overlap = value_of(to_expr(place.over(digit.start).value_or(Product())));
      sum = sum + (floordiv(value, overlap) * value_of(to_expr(place)));
      if (!digit.end) return learn(base, sum);
      place = *digit.end;
      if (undo_remainder(base, to_expr(place), sum)) return;
    }
  }

  /// Given `floormod(e, modulus) = value`, where the unknown part of `e` may span no more than the modulus.
  bool undo_remainder(Expr e, Expr modulus, Expr value) {
    std::vector<Summand> summands;
    Expr offset = reasoner_.number(Type::Int32, 0);
    open(e, {}, 1, summands, offset);
    if (const std::optional<Product> period = Product::of(modulus))
      std::erase_if(summands, [&](const Summand& each) { return each.scale.over(*period).has_value(); });
    if (summands.empty()) return false;
    const Expr start = start_within(sum_of(summands), modulus);
    if (start) learn(sum_of(summands), floormod(value - value_of(offset + start), value_of(modulus)) + value_of(start));
    return start && is_known(e);
  }

  void take_apart(Expr e) {
    const auto has_value = [this](Expr operand) { return is_known(operand); };
    if (std::ranges::all_of(e.operands(), has_value)) return;
    const Expr value = values_.at(e);
    std::vector<Summand> summands;
    Expr offset = reasoner_.number(Type::Int32, 0);
    open(e, {}, 1, summands, offset);
    if (summands.size() != 1 || summands[0].part != e) return split_sum(summands, value - value_of(offset));
    if (e.op() == Op::BitXor) return undo_xor(e, value);
    if (e.op() == Op::BitNot) return learn(e[0], ~value);
    for (const Digit& digit : digits_in(e)) {
      const auto is_listed = [&](const auto& each) { return each.first.base == digit.base && each.second == value; };
      if (std::ranges::none_of(digits_, is_listed)) digits_.emplace_back(digit, value);
      if (!is_known(digit.base)) join_digits(digit.base);
    }
  }

  const IndexMap& map_;
  Reasoner& reasoner_;
  Context& context_;
  /// Of parts of the indices, in terms of the outputs.
  std::unordered_map<Expr, Expr> values_;
  std::vector<Expr> order_;
  std::vector<std::pair<Digit, Expr>> digits_;
  std::unordered_map<Expr, bool> are_disjoint_;
};

}  // namespace

std::vector<Expr> solve_for_variables(const IndexMap& map, Operands outputs) { return Equations(map).solve(outputs); }

}  // namespace tc::egraph
