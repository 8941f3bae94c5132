#include <tc/egraph/decide/encoder.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

// The first stage of the bounds procedure, which translates classes into linear constraints over integer unknowns. An
// integer class becomes a row, that is, a linear combination of unknowns. A bool class becomes an `and`/`or` formula
// over rows, with negations pushed down to the comparisons. Whatever is not linear gets a new unknown, with a
// definition in two halves: the ceiling bounds it from above and the floor from below. The search adds a half only when
// it needs it.
//
//   value               row          ceiling              floor
//   floordiv(x, 4)      q            4 * q <= x           x <= 4 * q + 3
//   floormod(x, 4)      x - 4 * q    (the same q)
//   min(a, b)           m            m <= a and m <= b    m >= a or m >= b
//
// The encoding may lose constraints but never invents one: wherever the facts hold, the true values satisfy every
// definition. So a problem without a solution proves the claim whose negation it holds. A bit operation, for instance,
// is an unknown with only its range, and a product is an unknown that remembers its factors. The encoding is then
// called approximate, and a solution need not be a counterexample.
namespace tc::egraph {
namespace {

using Formulas = boost::container::small_vector<FormulaId, 8>;

constexpr int kDeepest = 60;

std::span<const FormulaId> view(const Formulas& formulas) { return {formulas.data(), formulas.size()}; }

class Descent {
 public:
  explicit Descent(int& depth) : depth_(depth) {
    if (++depth_ > kDeepest) throw TooLarge();
  }
  Descent(const Descent&) = delete;
  Descent& operator=(const Descent&) = delete;
  ~Descent() { --depth_; }

 private:
  int& depth_;
};

}  // namespace

void Encoder::clear(bool with_wide_bounds) {
  values_.clear();
  formulas_.clear();
  quotients_.clear();
  leaves_.clear();
  depth_ = 0;
  in_fact_ = false;
  with_wide_bounds_ = with_wide_bounds;
  has_opaque_ = has_cycle_ = false;
}

FormulaId Encoder::goal(Claim claim) {
  in_fact_ = false;
  return formula(claim.id, claim.truth);
}

FormulaId Encoder::fact(Claim claim) {
  in_fact_ = true;
  const FormulaId result = formula(claim.id, claim.truth);
  in_fact_ = false;
  return result;
}

FormulaId Encoder::at_least(ClassId value, Wide lo) {
  return problem_.at_least_zero(problem_.rows().scaled(this->value(value), 1, -lo));
}

FormulaId Encoder::at_most(ClassId value, Wide hi) {
  return problem_.at_least_zero(problem_.rows().scaled(this->value(value), -1, hi));
}

/// The node by which a class is encoded, which is normally its head. Inside a fact, a class may be constant because of
/// that very fact, which would then say nothing. The node that founded the class is used instead.
NodeId Encoder::defining_node(ClassId id) const {
  return in_fact_ && graph_.is_constant(id) ? graph_.origin(id) : graph_[id].head;
}

FormulaId Encoder::no_less(const Row& a, const Row& b, Wide margin) {
  return problem_.at_least_zero(problem_.rows().combine(a, 1, b, -1, -margin));
}

Row& Encoder::row_of(int unknown) {
  Row& row = problem_.rows().make();
  row.add(unknown, 1);
  return row;
}

/// Adds to the two halves of an unknown's definition.
void Encoder::restrict(int unknown, FormulaId ceiling, FormulaId floor) {
  Problem::Unknown& restricted = problem_.unknown(unknown);
  restricted.ceiling = problem_.all({restricted.ceiling, ceiling});
  restricted.floor = problem_.all({restricted.floor, floor});
}

int Encoder::add_unknown(const Range& range) {
  const int unknown = problem_.add_unknown();
  const auto bound = [&](Wide limit, std::int64_t sign) {
    if (magnitude(limit) >= kUnbounded || (!with_wide_bounds_ && limit * sign <= -kWideBound)) return Problem::kAlways;
    Row& row = problem_.rows().make(-limit * sign);
    row.add(unknown, sign);
    return problem_.at_least_zero(row);
  };
  restrict(unknown, bound(range.hi, -1), bound(range.lo, 1));
  return unknown;
}

const Row& Encoder::free_value(const Range& range) { return row_of(add_unknown(range)); }

const Row& Encoder::value(ClassId id) {
  const NodeId at = defining_node(id);
  if (const Row* const* known = values_.find(at)) {
    // Null means that the class is met again inside its own definition. A free unknown breaks the cycle.
    if (*known != nullptr) return **known;
    has_cycle_ = true;
    return free_value(graph_[id].range);
  }
  const Descent descent(depth_);
  values_[at] = nullptr;
  const Row& row = node_value(graph_.node(at));
  values_[at] = &row;
  return row;
}

const Row& Encoder::node_value(const Node& node) {
  const Range& range = graph_[node.owner].range;
  const auto operand = [&](std::size_t i) { return node.operands[i].id; };
  const Shape& shape = node.shape;
  if (shape.is_linear()) return sum(node.operands);
  if (shape.sort == kInt && is_division(shape.op)) return division(node);
  if (shape.sort == kInt && shape.op == Op::Select)
    return choice(operand(0), value(operand(1)), value(operand(2)), range);
  if (shape.is_flat() && shape.op == Op::Mul) {
    const Row* total = &value(operand(0));
    for (std::size_t i = 1; i < node.operands.size; ++i) total = &multiply(*total, value(operand(i)));
    return *total;
  }
  if (shape.is_flat() && is_min_or_max(shape.op)) return extremum(node);
  if (shape.sort == kInt && shape.op == Op::Cast && shape.domain == Type::Bool) {
    return choice(operand(0), problem_.rows().make(1), problem_.rows().make(0), range);
  }
  if (shape.sort == kInt && shape.op == Op::Call && static_cast<Function>(shape.payload) == Function::Abs) {
    return absolute(node);
  }
  const ClassId leaf = graph_.founding_leaf(node.owner);
  has_opaque_ |= leaf == kNone && is_known(shape.domain);
  const int unknown = add_unknown(range);
  if (leaf != kNone) leaves_.emplace_back(leaf, unknown);
  return row_of(unknown);
}

const Row& Encoder::sum(const Form& form) {
  Row& row = problem_.rows().make(form.constant);
  for (const Term& term : form) row.add(value(term.id), term.coefficient);
  return row;
}

/// Multiplies two rows out. Each product of two unknowns is an unknown itself.
Row& Encoder::multiply(const Row& a, const Row& b) {
  if (!fits_int64(a.constant) || !fits_int64(b.constant)) throw TooLarge();
  const auto a_constant = static_cast<std::int64_t>(a.constant);
  Row& row = problem_.rows().scaled(a, static_cast<std::int64_t>(b.constant));
  for_each_unknown(b.unknowns(), [&](int v) {
    row.add(v, checked_mul(b[v], a_constant));
    for_each_unknown(a.unknowns(), [&](int u) { row.add(problem_.product(u, v), checked_mul(a[u], b[v])); });
  });
  return row;
}

const Row& Encoder::extremum(const Node& node) {
  boost::container::small_vector<const Row*, 8> operands;
  for (const Term& operand : node.operands) operands.push_back(&value(operand.id));
  const int unknown = add_unknown(graph_[node.owner].range);
  const Row& self = row_of(unknown);
  Formulas below;
  Formulas above;
  for (const Row* operand : operands) {
    below.push_back(no_less(*operand, self));
    above.push_back(no_less(self, *operand));
  }
  if (node.shape.op == Op::Min) {
    restrict(unknown, problem_.all(view(below)), problem_.any(view(above)));
  } else {
    restrict(unknown, problem_.any(view(below)), problem_.all(view(above)));
  }
  return self;
}

const Row& Encoder::choice(ClassId condition, const Row& then, const Row& otherwise, const Range& range) {
  const FormulaId holds = formula(condition, true);
  const FormulaId fails = formula(condition, false);
  const int unknown = add_unknown(range);
  const Row& self = row_of(unknown);
  restrict(unknown,
           problem_.any({problem_.all({holds, no_less(then, self)}), problem_.all({fails, no_less(otherwise, self)})}),
           problem_.any({problem_.all({holds, no_less(self, then)}), problem_.all({fails, no_less(self, otherwise)})}));
  return self;
}

const Row& Encoder::absolute(const Node& node) {
  const Row& operand = value(node.operands[0].id);
  const Row& opposite = problem_.rows().scaled(operand, -1);
  const int unknown = add_unknown(graph_[node.owner].range);
  const Row& self = row_of(unknown);
  restrict(unknown, problem_.any({no_less(operand, self), no_less(opposite, self)}),
           problem_.all({no_less(self, operand), no_less(self, opposite)}));
  return self;
}

/// Whether `divisor` is one product, and each term of `dividend` has all its factors.
bool Encoder::is_multiple(const Row& dividend, const Row& divisor) {
  if (!std::has_single_bit(divisor.unknowns()) || divisor.constant != 0 || dividend.constant != 0) return false;
  const int by = std::countr_zero(divisor.unknowns());
  const Problem::Factors& wanted = problem_.unknown(by).factors;
  bool divides_all = true;
  for_each_unknown(dividend.unknowns(), [&](int u) {
    const Problem::Factors& factors = problem_.unknown(u).factors;
    divides_all &= divides(divisor[by], dividend[u]) &&
                   std::includes(factors.begin(), factors.end(), wanted.begin(), wanted.end());
  });
  return divides_all;
}

const Row& Encoder::division(const Node& node) {
  const Row& dividend = value(node.operands[0].id);
  const Row& divisor = value(node.operands[1].id);
  if (is_remainder(node.shape.op) && is_multiple(dividend, divisor)) return problem_.rows().make();
  const Row& whole = row_of(quotient(node, dividend, divisor));
  if (!is_remainder(node.shape.op)) return whole;
  return problem_.rows().combine(dividend, 1, multiply(whole, divisor), -1);
}

/// The unknown for a quotient, which a division and its remainder share. It is defined by the bounds on the remainder
/// `dividend - quotient * divisor`, with one case for each sign that the operands may have.
int Encoder::quotient(const Node& node, const Row& dividend, const Row& divisor) {
  const ClassId x = graph_.find(node.operands[0].id);
  const ClassId d = graph_.find(node.operands[1].id);
  const Range& x_range = graph_[x].range;
  const Range& d_range = graph_[d].range;
  const bool rounds_down = is_floor(node.shape.op) || (x_range.lo >= 0 && d_range.lo >= 0);
  for (const Quotient& known : quotients_) {
    if (known.dividend == x && known.divisor == d && known.is_floor == rounds_down) return known.unknown;
  }
  const bool is_linear = divisor.unknowns() == 0;
  Range range = is_linear ? Range{} : range_of(rounds_down ? Op::FloorDiv : Op::Div, x_range, d_range);
  const int unknown = add_unknown(range);
  quotients_.push_back({x, d, rounds_down, unknown});

  RowPool& rows = problem_.rows();
  const Row& zero = rows.make();
  const Row& left = rows.combine(dividend, 1, multiply(row_of(unknown), divisor), -1);
  if (is_linear && divisor.constant > 0 && rounds_down) {
    restrict(unknown, no_less(left, zero), no_less(divisor, left, 1));
    return unknown;
  }
  const auto leaves_up_to = [&](const Row& size) {
    return problem_.all({no_less(left, zero), no_less(size, left, 1)});
  };
  const auto leaves_down_to = [&](const Row& size) {
    return problem_.all({no_less(zero, left), no_less(left, rows.scaled(size, -1), 1)});
  };
  const auto with_divisor_sign = [&](std::int64_t sign) {
    if (sign > 0 ? d_range.hi <= 0 : d_range.lo >= 0) return Problem::kNever;
    const Row& size = rows.scaled(divisor, sign);
    if (rounds_down)
      return problem_.all({no_less(size, zero, 1), sign > 0 ? leaves_up_to(size) : leaves_down_to(size)});
    const FormulaId up = x_range.hi < 0 ? Problem::kNever : problem_.all({no_less(dividend, zero), leaves_up_to(size)});
    const FormulaId down =
        x_range.lo >= 0 ? Problem::kNever : problem_.all({no_less(zero, dividend, 1), leaves_down_to(size)});
    return problem_.all({no_less(size, zero, 1), problem_.any({up, down})});
  };
  // In the graph division is total: by 0, the quotient is 0 and the remainder is the dividend.
  FormulaId by_zero = Problem::kNever;
  if (d_range.contains(0)) {
    by_zero = problem_.all({problem_.is_zero(rows.scaled(divisor, 1)), problem_.is_zero(row_of(unknown)),
                            problem_.is_zero(rows.combine(left, 1, dividend, -1))});
  }
  const FormulaId definition = problem_.any({with_divisor_sign(1), with_divisor_sign(-1), by_zero});
  restrict(unknown, definition, definition);
  return unknown;
}

FormulaId Encoder::formula(ClassId id, bool truth) {
  const NodeId at = defining_node(id);
  const std::uint32_t key = (at * 2) + (truth ? 1 : 0);
  if (const FormulaId* known = formulas_.find(key)) return *known;
  const Descent descent(depth_);
  const FormulaId result = node_formula(at, truth);
  return formulas_[key] = result;
}

FormulaId Encoder::test(const Node& node, bool truth) {
  const Row& tested = value(node.operands[0].id);
  RowPool& rows = problem_.rows();
  if (node.shape.op == Op::Ge)
    return problem_.at_least_zero(truth ? rows.scaled(tested, 1) : rows.scaled(tested, -1, -1));
  if (truth == (node.shape.op == Op::Eq)) return problem_.is_zero(rows.scaled(tested, 1));
  return problem_.any(
      {problem_.at_least_zero(rows.scaled(tested, 1, -1)), problem_.at_least_zero(rows.scaled(tested, -1, -1))});
}

FormulaId Encoder::node_formula(NodeId id, bool truth) {
  const Node& node = graph_.node(id);
  const Op op = node.shape.op;
  const auto operand = [&](std::size_t i, bool wanted) { return formula(node.operands[i].id, wanted); };
  const auto by_first = [&](FormulaId then, FormulaId otherwise) {
    return problem_.any({problem_.all({operand(0, true), then}), problem_.all({operand(0, false), otherwise})});
  };
  if (op == Op::Literal) return (node.shape.payload != 0) == truth ? Problem::kAlways : Problem::kNever;
  if (node.shape.is_integer_test()) return test(node, truth);
  if (op == Op::Not) return operand(0, !truth);
  if (op == Op::Select) return by_first(operand(1, truth), operand(2, truth));
  if ((op == Op::Eq || op == Op::Ne) && node.shape.domain == Type::Bool) {
    const bool agree = truth == (op == Op::Eq);
    return by_first(operand(1, agree), operand(1, !agree));
  }
  if (op == Op::And || op == Op::Or) {
    Formulas parts;
    for (std::size_t i = 0; i < node.operands.size; ++i) parts.push_back(operand(i, truth));
    return truth == (op == Op::And) ? problem_.all(view(parts)) : problem_.any(view(parts));
  }
  // Any other truth value gets an unknown of its own, and is true where that is at least 1.
  has_opaque_ |= !node.shape.is_leaf() && is_known(node.shape.domain);
  if (values_.find(id) == nullptr) {
    const Row& sign = free_value({});
    values_[id] = &sign;
  }
  return problem_.at_least_zero(problem_.rows().scaled(*values_[id], truth ? 1 : -1, truth ? -1 : 0));
}

}  // namespace tc::egraph
