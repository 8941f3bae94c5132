#include <tc/egraph/match/sum_planner.h>

#include <algorithm>

#include <tc/egraph/graph/normal_form.h>

// Decides, when a rule is compiled, how the sums of its pattern will take the graph's sums apart. Matching up to
// associativity and commutativity could try every subset of the terms, which is exponential. Instead each summand of
// the pattern gets a step that splits off its share in one way, or in a few. This misses some matches, but finds no
// wrong one.
//
// The planner is greedy. Its tactics are ordered from the most selective to the least. It applies the first one that
// fits any summand of any sum, and then starts over, because a newly bound variable may let a better tactic fit.
// Throughout, the register `source` of a sum holds the part that its remaining summands have yet to match. At the end
// that part must be 0, unless a last variable takes it or the sum is the root, where it goes beside the result.
//
// For example, take `floordiv(x * g + y, d * g)` with a constant `g`, on `floordiv(4 * i + j, 8)`.
//
//   choose_coefficient  tries for g the coefficients of the dividend, cut down to divisors of 8: first 4, then 1.
//   take_multiples      with g = 4 gives x = i and leaves j. On the divisor it gives d = 2 and leaves 0.
//   take_part           gives the rest of the dividend to the last variable, so y = j.
namespace tc::egraph {
namespace {

bool contains(const std::vector<Expr>& all, Expr e) { return std::find(all.begin(), all.end(), e) != all.end(); }

}  // namespace

void SumPlanner::add(Register source, std::vector<Summand> summands, Role role, bool is_near, bool either_sign) {
  if (summands.empty()) assembler_.emit({.step = Step::IsZero, .in = source});
  const std::size_t size = summands.size();
  sums_.push_back({source, std::move(summands), role, either_sign, role == Role::Root, false, size, false, is_near});
}

void SumPlanner::plan() {
  constexpr std::array<Tactic, 8> kTactics = {&SumPlanner::take_structure,   &SumPlanner::take_known,
                                              &SumPlanner::take_constant,    &SumPlanner::take_multiples,
                                              &SumPlanner::take_common_part, &SumPlanner::choose_coefficient,
                                              &SumPlanner::take_factor,      &SumPlanner::take_part};
  while (std::any_of(kTactics.begin(), kTactics.end(), [this](Tactic tactic) { return try_everywhere(tactic); })) {
  }
  for (const Sum& sum : sums_) {
    if (!sum.summands.empty())
      assembler_.fail(
          "the side to be matched computes with a constant that nothing else in it binds; match a plain constant, and "
          "state its form in the condition");
  }
}

bool SumPlanner::try_everywhere(Tactic tactic) {
  for (std::size_t s = 0; s < sums_.size(); ++s) {  // NOLINT(modernize-loop-convert): a tactic may add sums.
    for (std::size_t i = 0; i < sums_[s].summands.size(); ++i) {
      if ((this->*tactic)(sums_[s], i)) return true;
    }
  }
  return false;
}

SumPlanner::Sum* SumPlanner::other_sum_with(const Sum& sum, Expr factor,
                                            const std::function<bool(const Sum&, const Summand&)>& accept) {
  for (Sum& other : sums_) {
    for (const Summand& summand : other.summands) {
      if (&other != &sum && contains(summand.factors, factor) && accept(other, summand)) return &other;
    }
  }
  return nullptr;
}

SumPlanner::Factors SumPlanner::classify(const Summand& summand) const {
  Factors factors;
  for (const Expr factor : summand.factors) {
    const bool is_constant = assembler_.is_constant(factor);
    if (factor.op() != Op::Var && !is_constant) {
      factors.structures.push_back(factor);
    } else if (assembler_.is_bound(factor)) {
      factors.known.push_back(factor);
    } else if (factor.op() == Op::Var) {
      (is_constant ? factors.constants : factors.variables).push_back(factor);
    } else {
      factors.must_wait = true;
    }
  }
  return factors;
}

/// An unbound variable by itself, added or subtracted.
bool SumPlanner::is_plain(const Summand& summand) const {
  if (summand.factors.size() != 1 || magnitude(summand.coefficient) != 1) return false;
  const Expr factor = summand.factors[0];
  return factor.op() == Op::Var && !assembler_.is_bound(factor) && !assembler_.is_constant(factor);
}

Expr SumPlanner::product_of(std::int64_t coefficient, const std::vector<Expr>& factors) {
  Context& context = assembler_.context();
  Expr product = coefficient != 1 || factors.empty() ? context.integer(kInt, coefficient) : Expr();
  for (const Expr factor : factors) product = product ? context.binary(Op::Mul, product, factor) : factor;
  return product;
}

/// Records what kind of term the sum must have, in the mask by which the runner skips a rule.
void SumPlanner::demand(const Sum& sum, OpMask terms) {
  if (sum.is_near) assembler_.program().near |= sum.either_sign ? terms & ~kNegativeTerm : terms;
}

/// Returns the register of what is left of the sum. The first call emits the choice among the sums of the class, and
/// for `==` and `!=` the choice of a sign.
Register SumPlanner::open(Sum& sum) {
  if (std::exchange(sum.is_open, true)) return sum.source;
  for (const Step step : {Step::EachSum, Step::EachSign}) {
    if (step == Step::EachSign && !sum.either_sign) break;
    const Register out = assembler_.new_register();
    assembler_.emit({.step = step, .in = std::exchange(sum.source, out), .out = out});
  }
  return sum.source;
}

/// Emits a step that splits a part off the sum, and returns the register of that part.
Register SumPlanner::advance(Sum& sum, Instruction instruction) {
  instruction.in = open(sum);
  instruction.out = assembler_.new_register();
  instruction.rest = sum.source = assembler_.new_register();
  assembler_.emit(instruction);
  return instruction.out;
}

Register SumPlanner::divide_exactly(Register dividend, Expr divisor) {
  Sum whole{dividend, {}, Role::Operand, false, true};
  const Register quotient = advance(whole, {.step = Step::TakeMultiples, .value = assembler_.template_of(divisor)});
  assembler_.emit({.step = Step::IsZero, .in = whole.source});
  return quotient;
}

/// Drops a summand that has been matched. After the last one, only the root may have terms left.
void SumPlanner::close(Sum& sum, std::size_t index) {
  const std::vector<Expr>& factors = sum.summands[index].factors;
  sum.has_matched_term |=
      !std::all_of(factors.begin(), factors.end(), [this](Expr e) { return assembler_.is_constant(e); });
  sum.summands.erase(sum.summands.begin() + static_cast<std::ptrdiff_t>(index));
  if (!sum.summands.empty()) return;
  if (sum.role == Role::Root) {
    assembler_.program().leftover = sum.source;
  } else {
    assembler_.emit({.step = Step::IsZero, .in = sum.source});
  }
}

/// Subtracts the summands whose variables are all bound. They go in one step, since the graph's sum has only one
/// constant for all of theirs.
bool SumPlanner::take_known(Sum& sum, std::size_t index) {
  if (!classify(sum.summands[index]).is_known()) return false;
  Expr value;
  std::vector<std::size_t> known;
  for (std::size_t i = sum.summands.size(); i-- > 0;) {
    if (!classify(sum.summands[i]).is_known()) continue;
    const Expr part = product_of(sum.summands[i].coefficient, sum.summands[i].factors);
    value = value ? assembler_.context().binary(Op::Add, part, value) : part;
    known.push_back(i);
  }
  const bool has_taker = sum.role == Role::Root || known.size() < sum.summands.size();
  const bool is_loose = sum.role == Role::Tested && assembler_.is_constant(value);
  advance(sum, {.step = Step::Subtract, .flag = has_taker && !is_loose, .value = assembler_.template_of(value)});
  for (const std::size_t i : known) close(sum, i);
  return true;
}

void SumPlanner::take_term(Sum& sum, std::size_t index, Expr factor, Instruction instruction) {
  Summand summand = sum.summands[index];
  summand.factors.erase(std::find(summand.factors.begin(), summand.factors.end(), factor));
  instruction.other = assembler_.new_register();
  const Register taken = advance(sum, instruction);
  close(sum, index);
  match_(taken, factor);
  match_(instruction.other, product_of(summand.coefficient, summand.factors));
}

/// Matches a summand that holds an operator, such as `floordiv(x, a) * k`, against each term or factor that has it.
bool SumPlanner::take_structure(Sum& sum, std::size_t index) {
  const Summand& summand = sum.summands[index];
  const Factors factors = classify(summand);
  if (factors.structures.empty()) return false;
  const Expr structure = factors.structures[0];
  const auto varying = std::count_if(summand.factors.begin(), summand.factors.end(),
                                     [this](Expr e) { return !assembler_.is_constant(e); });
  const OpMask ops = mask_of(is_arithmetic(structure) ? Op::Add : structure.op());
  if (varying == 1 && summand.factors.size() == 1 && summand.coefficient < 0) demand(sum, kNegativeTerm);
  if (varying == 1 && summand.factors.size() == 2 && summand.coefficient == 1 && factors.constants.size() == 1) {
    demand(sum, assembler_.demands_on(factors.constants[0]));
  }
  take_term(sum, index, structure,
            {.step = varying == 1 ? Step::EachTerm : Step::EachFactor, .flag = true, .ops = ops});
  return true;
}

/// Binds the unbound constant of a summand such as `k` or `k * 2` from the sum's constant.
bool SumPlanner::take_constant(Sum& sum, std::size_t index) {
  const Summand summand = sum.summands[index];
  const Factors factors = classify(summand);
  const Expr divisor = factors.constants.size() == 1 ? product_of(summand.coefficient, factors.known) : Expr();
  if (!divisor || !factors.variables.empty() || factors.must_wait || !assembler_.is_constant(divisor)) return false;
  Register value = advance(sum, {.step = Step::TakeConstant});
  close(sum, index);
  if (summand.coefficient != 1 || !factors.known.empty()) value = divide_exactly(value, divisor);
  assembler_.bind(factors.constants[0], value);
  return true;
}

/// Binds `x` in a summand `x * d`, where `d` is known, from all the terms that `d` divides.
bool SumPlanner::take_multiples(Sum& sum, std::size_t index) {
  const Summand summand = sum.summands[index];
  const Factors factors = classify(summand);
  if (factors.variables.size() != 1 || !factors.constants.empty() || factors.must_wait || is_plain(summand))
    return false;
  const bool is_scaled = assembler_.is_constant(product_of(1, factors.known));
  // If the variable also stands alone in another sum, take_common_part binds it from both.
  if (is_scaled &&
      other_sum_with(sum, factors.variables[0], [this](const Sum&, const Summand& twin) { return is_plain(twin); }))
    return false;
  // In `x * c - y * c`, all the multiples of `c` would leave the second variable nothing.
  const auto rival = std::ranges::find_if(sum.summands, [&](const Summand& other) {
    const Factors others = classify(other);
    return others.variables.size() == 1 && others.variables != factors.variables && others.known == factors.known &&
           other.factors.size() == summand.factors.size() && divides(summand.coefficient, other.coefficient);
  });
  const bool is_subtracted = summand.coefficient < 0;
  Register quotient = 0;
  if (rival == sum.summands.end()) {
    quotient = advance(sum, {.step = Step::TakeMultiples,
                             .value = assembler_.template_of(product_of(summand.coefficient, factors.known))});
  } else if (rival->coefficient == summand.coefficient ||
             (is_subtracted && -rival->coefficient == summand.coefficient)) {
    const Register share = advance(sum, {.step = is_subtracted ? Step::TakeNegative : Step::TakeFirstTerm});
    quotient = divide_exactly(share, product_of(checked_abs(summand.coefficient), factors.known));
  } else {
    return false;
  }
  if (sum.written_size > 1) assembler_.emit({.step = Step::IsNotZero, .in = quotient});
  close(sum, index);
  assembler_.bind(factors.variables[0], quotient);
  return true;
}

/// Binds a variable that occurs in two sums, such as `x` in `min(x + a, x + b)`, to the terms that they share.
bool SumPlanner::take_common_part(Sum& sum, std::size_t index) {
  const Summand& summand = sum.summands[index];
  if (!is_plain(summand)) return false;
  for (Sum& other : sums_) {
    const auto twin = std::find_if(other.summands.begin(), other.summands.end(), [&](const Summand& candidate) {
      const Factors factors = classify(candidate);
      return factors.variables == summand.factors && factors.constants.empty() && !factors.must_wait &&
             assembler_.is_constant(product_of(1, factors.known));
    });
    if (&other == &sum || twin == other.summands.end()) continue;
    // In `a <= b and a != b` the first variable would take all, and leave the second nothing.
    const auto is_shared = [&](const Summand& own) {
      return is_plain(own) && std::ranges::count(other.summands, own.factors, &Summand::factors) != 0;
    };
    if (std::ranges::count_if(sum.summands, is_shared) > 1) continue;
    const Register first = open(sum);
    const Register second = open(other);
    const Register common = assembler_.new_register();
    assembler_.emit({.step = Step::CommonPart,
                     .in = first,
                     .out = common,
                     .other = second,
                     .value = assembler_.template_of(product_of(twin->coefficient, classify(*twin).known)),
                     .scale = summand.coefficient});
    assembler_.bind(summand.factors[0], common);
    return true;
  }
  return false;
}

/// Binds an unbound constant factor to each likely coefficient in turn. The summand stays, for another tactic to match.
bool SumPlanner::choose_coefficient(Sum& sum, std::size_t index) {
  const Factors factors = classify(sum.summands[index]);
  if (factors.constants.empty() || factors.must_wait) return false;
  const Register source = open(sum);
  // If the constant is also a factor of a sum with one summand, it has to divide all of that sum.
  Sum* whole = other_sum_with(sum, factors.constants[0],
                              [](const Sum& other, const Summand&) { return other.written_size == 1; });
  demand(sum, assembler_.demands_on(factors.constants[0]));
  const Register divided = whole != nullptr ? open(*whole) : source;
  const Register coefficient = assembler_.new_register();
  assembler_.emit(
      {.step = Step::EachCoefficient, .in = source, .out = coefficient, .other = divided, .flag = whole != nullptr});
  assembler_.bind(factors.constants[0], coefficient);
  return true;
}

/// Matches a product of unbound variables, by trying each factor in the sum for the variable that occurs most often.
bool SumPlanner::take_factor(Sum& sum, std::size_t index) {
  const Factors factors = classify(sum.summands[index]);
  if (factors.variables.size() < 2) return false;
  const Expr factor = *std::max_element(factors.variables.rbegin(), factors.variables.rend(), [this](Expr a, Expr b) {
    return assembler_.occurrences(a) < assembler_.occurrences(b);
  });
  // Leave the factor to a shorter sum, which has fewer to try. On a tie leave it to the last, which tends to be a
  // divisor.
  const auto is_better = [&](const Sum& other, const Summand& twin) {
    return (other.written_size < sum.written_size ||
            (other.written_size == sum.written_size && &other == &sums_.back())) &&
           classify(twin).variables.size() > 1;
  };
  if (other_sum_with(sum, factor, is_better) != nullptr) return false;
  // If another summand has the same factor, this one takes a single term and not all multiples of the factor.
  const auto users = std::count_if(sum.summands.begin(), sum.summands.end(),
                                   [&](const Summand& summand) { return contains(summand.factors, factor); });
  // Any term matches as its coefficient times its atom. That is of use only if the factor must also turn up outside
  // this sum, so otherwise the rule is tried only on nodes with a product below them.
  if (users == assembler_.occurrences(factor)) assembler_.program().deep |= mask_of(Op::Mul);
  take_term(sum, index, factor, {.step = Step::EachFactor, .flag = users == 1, .ops = ~OpMask{0}});
  return true;
}

/// Shares out a sum among plain variables, once nothing else is left. A subtracted variable takes the negative terms,
/// each added one takes one term, and the last takes the rest.
bool SumPlanner::take_part(Sum& sum, std::size_t index) {
  if (!std::all_of(sum.summands.begin(), sum.summands.end(),
                   [this](const Summand& summand) { return is_plain(summand); })) {
    return false;
  }
  const auto is_subtracted = [](const Summand& summand) { return summand.coefficient < 0; };
  const auto subtracted = std::count_if(sum.summands.begin(), sum.summands.end(), is_subtracted);
  const Summand summand = sum.summands[index];
  if (subtracted > 0 && !is_subtracted(summand)) return false;

  const bool is_tested = sum.role == Role::Tested;
  const bool is_last = sum.summands.size() == 1;
  Register part = open(sum);
  if (is_last && !is_subtracted(summand)) {
    sum.summands.clear();
    if (!is_tested && !sum.has_matched_term)
      assembler_.emit({.step = sum.is_split ? Step::IsNotZero : Step::HasTerms, .in = part});
  } else {
    const bool takes_all = is_last && is_tested;
    Instruction step{.step = is_subtracted(summand) ? Step::TakeNegative : Step::TakeFirstTerm};
    if (takes_all) step = {.step = Step::TakeMultiples, .value = assembler_.template_of(product_of(-1, {}))};
    part = advance(sum, step);
    if (!is_tested) assembler_.emit({.step = Step::HasTerms, .in = part});
    if (!is_tested && is_subtracted(summand)) demand(sum, kNegativeTerm);
    const bool had_matched_term = sum.has_matched_term;
    close(sum, index);
    sum.has_matched_term = had_matched_term || is_subtracted(summand);
    sum.is_split = true;
  }
  assembler_.bind(summand.factors[0], part);
  return true;
}

}  // namespace tc::egraph
