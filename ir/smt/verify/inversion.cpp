// Solves for loop counters by undoing what splitting and fusing do to an index.
//
// Each counter is first written as its start plus an offset from 0. Then two steps take turns:
//
//   o * 32 + k = e             a sum of digits comes apart:       o = e // 32, k = e mod 32
//   f / n = a,  f % n = b      the digits of one number join:     f = a * n + b
//
// An equation with one open term goes first, as it needs no guess about ranges: `h = a` settles `2 * h + r = b`.
#include <tc/ir/smt/verify/inversion.h>

#include <algorithm>
#include <deque>
#include <optional>

#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

/// `root` without the casts between integers, which in an index seldom change a value, and with products for shifts.
Expr as_arithmetic(Context& context, Expr root) {
  return Rebuilder([&](Expr e, Operands operands) {
    if (e.op() == Op::Cast && is_integer(e.type()) && is_index(operands[0].type())) return operands[0];
    if (e.op() == Op::Literal && is_integer(e.type()) && !is_index(e.type()))
      return context.integer(Type::Int64, e.value().as_int());
    if (const std::int64_t count = e.op() == Op::Shl ? constant_in(operands[1]).value_or(0) : 0;
        count > 0 && count < 31)
      return context.binary(Op::Mul, operands[0], context.integer(Type::Int64, std::int64_t{1} << count));
    return e.op() == Op::Call ? e : context.with_operands(e, operands);
  })(root);
}

Expr collected(Context& context, Expr e) {
  LinearForm form;
  if (!form.add(e, 1)) return e;
  const bool is_one_term = form.constant == 0 && form.terms.size() == 1 && form.terms[0].second == 1;
  return is_one_term ? form.terms[0].first : form.to_expr(context, Type::Int64);
}

bool uses_any(Expr e, const std::vector<Counter>& counters) {
  return std::ranges::any_of(parts_of(e),
                             [&](Expr part) { return std::ranges::count(counters, part, &Counter::var) > 0; });
}

bool are_equal(const Product& a, const Product& b) { return a.over(b) && b.over(a); }

class Inversion {
 public:
  Inversion(Context& context, const std::vector<Counter>& counters) : context_(context), counters_(counters) {
    for (const Counter& counter : counters) {
      Expr start = as_arithmetic(context, counter.begin);
      // A tile that is clamped at the edge still counts from its corner.
      if (start.op() == Op::Max && uses_any(start[0], counters) != uses_any(start[1], counters))
        start = start[uses_any(start[0], counters) ? 0 : 1];
      start = substitute(context, start, from_offsets_);
      from_offsets_[counter.var] = collected(context, context.binary(Op::Add, start, counter.var));
      const Outcome trips = evaluate(collected(context, context.binary(Op::Sub, counter.end, counter.begin)));
      if (trips.value && trips.value->as_int() == 1) known_[counter.var] = context.integer(Type::Int64, 0);
    }
  }

  void solve(const std::vector<Equation>& equations) {
    for (const auto& [own, other] : equations) {
      const Equation plain{as_arithmetic(context_, own), as_arithmetic(context_, other)};
      if (is_index(plain.own.type()) && is_index(plain.other.type()))
        open_.push_back({substitute(context_, plain.own, from_offsets_), plain.other});
    }
    while (take_apart(1) || join(true) || take_apart(SIZE_MAX)) {
    }
  }

  CounterMap finish() {
    // A number's highest digit may be missing because it is 0.
    while (join(false)) solve({});
    CounterMap values;
    for (const Counter& counter : counters_) {
      const Expr value = resolved(from_offsets_.at(counter.var));
      if (!is_open(value)) values[counter.var] = collected(context_, value);
    }
    return values;
  }

 private:
  struct Term {
    Expr open;
    Product stride;
    std::ptrdiff_t position;
  };

  /// `value` is `number % high / low`.
  struct Digit {
    Expr number;
    Product low = {};
    std::optional<Product> high = {};
    Expr value = {};
  };

  Expr resolved(Expr e) const { return substitute(context_, e, known_); }
  bool is_open(Expr e) const { return uses_any(e, counters_); }
  Expr times(Expr e, const Product& factor) const {
    return context_.binary(Op::Mul, e, factor.to_expr(context_, Type::Int64));
  }

  /// Uses up the first equation that has at most so many open terms, with different strides.
  bool take_apart(std::size_t most_terms) {
    for (auto equation = open_.begin(); equation != open_.end(); ++equation) {
      std::vector<Term> terms;
      Expr rest = terms_of(*equation, terms);
      if (!rest || terms.size() > most_terms) continue;
      std::ranges::sort(terms, std::greater(), [](const Term& term) {
        return std::tuple(term.stride.factors.size(), term.stride.coefficient, -term.position);
      });
      if (std::ranges::adjacent_find(terms, are_equal, &Term::stride) != terms.end()) continue;
      open_.erase(equation);
      for (const Term& term : terms) {
        const Expr size = term.stride.to_expr(context_, Type::Int64);
        assign(term.open, constant_in(size) == 1 ? rest : context_.binary(Op::FloorDiv, rest, size));
        rest = context_.binary(Op::FloorMod, rest, size);
      }
      return true;
    }
    return false;
  }

  /// Returns what the open `terms` add up to, or null if they are no multiples of one sign.
  Expr terms_of(const Equation& equation, std::vector<Term>& terms) const {
    LinearForm own;
    if (!own.add(resolved(equation.own), 1)) return {};
    Expr rest = context_.binary(Op::Sub, equation.other, context_.integer(Type::Int64, own.constant));
    std::size_t negative = 0;
    for (const auto& [term, coefficient] : own.terms) {
      const auto scaled = [&](std::int64_t scale) {
        return context_.binary(Op::Mul, term, context_.integer(Type::Int64, scale));
      };
      if (!is_open(term)) {
        rest = context_.binary(Op::Sub, rest, scaled(coefficient));
        continue;
      }
      std::optional<Product> stride = Product::of(scaled(std::abs(coefficient)));
      const auto varies = [&](Expr factor) { return is_open(factor); };
      if (!stride || std::ranges::count_if(stride->factors, varies) != 1) return {};
      const Expr open = *std::ranges::find_if(stride->factors, varies);
      std::erase(stride->factors, open);
      terms.push_back({open, *stride, std::ssize(terms)});
      negative += coefficient < 0 ? 1 : 0;
    }
    if (negative != 0 && negative != terms.size()) return {};
    return collected(context_, negative != 0 ? context_.unary(Op::Neg, rest) : rest);
  }

  void assign(Expr term, Expr value) {
    if (term.op() == Op::Var) {
      known_.emplace(term, value);
    } else if (Digit digit = digit_of(term); digit.number != term) {
      digit.value = value;
      digits_.push_back(std::move(digit));
      known_.emplace(term, value);
    } else if (LinearForm sum; sum.add(term, 1) && sum.take(term) == 0) {
      open_.push_front({term, value});
    }
  }

  /// Any term is at least the only digit of itself.
  Digit digit_of(Expr term) const {
    const Expr divisor = divisor_of(context_, term);
    if (!divisor || is_open(divisor)) return {term};
    Digit digit = digit_of(term[0]);
    const std::optional<Product> weight = Product::of(times(divisor, digit.low));
    if (!weight) return {term};
    if (is_remainder(term.op()) || term.op() == Op::BitAnd) {
      digit.high = weight;
    } else {
      digit.low = *weight;
    }
    return digit;
  }

  /// Uses up the digits of one number that follow each other from the lowest on.
  bool join(bool needs_highest) {
    for (const Digit& lowest : digits_) {
      if (!are_equal(lowest.low, {})) continue;
      const Expr number = lowest.number;
      Expr sum = lowest.value;
      const Digit* last = &lowest;
      for (std::size_t count = 1; count < digits_.size() && last->high; ++count) {
        const auto next = std::ranges::find_if(digits_, [&](const Digit& digit) {
          const bool is_empty = digit.high && are_equal(digit.low, *digit.high);
          return digit.number == number && are_equal(digit.low, *last->high) && !is_empty;
        });
        if (next == digits_.end()) break;
        last = &*next;
        sum = context_.binary(Op::Add, sum, times(last->value, last->low));
      }
      if (needs_highest && last->high) continue;
      std::erase_if(digits_, [&](const Digit& digit) { return digit.number == number; });
      open_.push_front({number, sum});
      return true;
    }
    return false;
  }

  Context& context_;
  const std::vector<Counter>& counters_;
  /// Each counter's value, where the counters stand for their offsets. So they do in all the members below.
  CounterMap from_offsets_;
  std::deque<Equation> open_;
  std::vector<Digit> digits_;
  /// The values of offsets and of digits.
  std::unordered_map<Expr, Expr> known_;
};

/// The trips of a loop, or of a full tile if its last one is short.
Expr width_of(Context& context, const Counter& counter, const std::vector<Counter>& counters) {
  const Expr end = without_widening(counter.end);
  for (std::size_t i = 0; i < 2 && end.op() == Op::Min; ++i) {
    const Expr width = collected(context, context.binary(Op::Sub, end[i], counter.begin));
    if (!uses_any(width, counters)) return width;
  }
  return collected(context, context.binary(Op::Sub, end, counter.begin));
}

/// Whether `e` has one total meaning, whichever of int32 and int64 its operands are.
bool takes_wider_operands(Expr e) {
  const Op op = e.op();
  if (op == Op::Load) return true;
  const bool is_plain = is_ring_operation(op) || is_division(op) || is_min_or_max(op) || is_comparison(op) ||
                        op == Op::Select || (op == Op::Cast && e.type() == Type::Int64);
  return is_plain && std::ranges::all_of(value_operands(e), is_index, &Expr::type);
}

}  // namespace

CounterMap invert(Context& context, const std::vector<Counter>& counters,
                  const std::vector<std::vector<Equation>>& groups) {
  Inversion inversion(context, counters);
  for (const std::vector<Equation>& equations : groups) inversion.solve(equations);
  return inversion.finish();
}

Expr trip_number(Context& context, const std::vector<Counter>& counters) {
  Expr number = context.integer(Type::Int64, 0);
  for (const Counter& counter : counters) {
    // The outermost loop may go on where another has ended, so its start counts.
    const Expr trip = &counter == counters.data() ? counter.var : context.binary(Op::Sub, counter.var, counter.begin);
    const Expr earlier = context.binary(Op::Mul, number, width_of(context, counter, counters));
    number = collected(context, context.binary(Op::Add, earlier, trip));
  }
  return number;
}

// An int32 counter gets an int64 value without a cast where that is harmless, since a cast wraps and so slows Z3.
Expr with_counters(Context& context, Expr term, const CounterMap& values) {
  CounterMap typed;
  for (const auto& [var, value] : values) typed[var] = converted(context, value, var.type());
  Rebuilder with_casts = substitution(context, typed);
  return Rebuilder([&](Expr e, Operands operands) {
    if (const auto found = values.find(e); found != values.end()) return found->second;
    const bool keeps_types = std::ranges::equal(e.operands(), operands, {}, &Expr::type, &Expr::type);
    return keeps_types || takes_wider_operands(e) ? context.with_operands(e, operands) : with_casts(e);
  })(term);
}

}  // namespace tc::smt
