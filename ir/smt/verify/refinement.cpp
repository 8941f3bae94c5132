// Decides one claim: wherever the facts hold and `before` is defined, `after` is defined and has the same bits.
//
// Z3 knows only the total meaning, in which every operation has a value. So definedness is spelled out: what follows
// from `before` being defined joins the facts, and what `after` needs becomes a second goal beside the equality. Each
// goal climbs a ladder, cheapest first: digits, few facts, all facts, samples, operand by operand, bits, nonlinear
// searches.
//
// Invariant: `light_` and `full_` hold only what is true wherever `before` is defined, so a proof from either stands.
// A model refutes nothing until witness.h has run it and seen the claim fail.
//
//   (a * b) / b  =>  a      known: b != 0, and a * b fits its type
//   equal?                  proved from `light_`, which has only b != 0
//   defined?                `a` requires nothing
#include <tc/ir/smt/verify/refinement.h>

#include <algorithm>
#include <unordered_set>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/check.h>
#include <tc/ir/smt/verify/definedness.h>
#include <tc/ir/smt/verify/digits.h>
#include <tc/ir/smt/verify/equal_quotients.h>
#include <tc/ir/smt/verify/exact_casts.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/conditions.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

constexpr unsigned kLittleWork = 300'000;
constexpr unsigned kMuchWork = 1'500'000;
constexpr unsigned kWorkOnBits = 12'000'000;
constexpr int kManyDigits = 8;

/// No attempt starts once failed ones were allowed this much, on a claim's value or on its being defined.
constexpr unsigned kMostWastedWork = 4'000'000;

/// `claim` as it reads if every type that the text leaves out is `type`.
Claim instantiated(Context& context, Claim claim, Type type) {
  Rebuilder retype([&](Expr e, Operands operands) {
    if (is_known(e.type())) return context.with_operands(e, operands);
    if (e.op() == Op::Var) return context.var(e.text(), type);
    if (e.op() == Op::Load) return context.load(e.text(), type, operands);
    if (e.op() == Op::Cast) return context.cast(type, operands[0]);
    if (e.op() != Op::Call) return context.with_operands(e, operands);
    return context.call(e.function(), common_type(operands[0].type(), operands[operands.size() - 1].type()), operands);
  });
  for (Fact& fact : claim.facts) {
    fact.term = retype(fact.term);
    if (fact.value) fact.value = converted(context, retype(fact.value), fact.term.type());
  }
  claim.after = retype(claim.after);
  if (claim.before) {
    claim.before = retype(claim.before);
    const Type common = common_type(claim.before.type(), claim.after.type());
    claim.before = converted(context, claim.before, common);
    claim.after = converted(context, claim.after, common);
  }
  return claim;
}

bool needs_bits(Expr e) {
  const bool mixes_bits = (works_on_bits(e.op()) && is_binary(e.op())) || e.op() == Op::Call;
  return mixes_bits || (is_known(e.type()) && !is_index(e.type()) && e.type() != Type::Bool);
}

/// Many digits of a few numbers are too many unknowns for linear arithmetic, and easy in bits if all radices are known.
bool shuffles_digits(const std::vector<Expr>& terms) {
  const auto divides = [](Expr e) { return is_division(e.op()); };
  const auto is_nonlinear = [&](Expr e) {
    return (divides(e) || (e.op() == Op::Mul && !constant_in(e[0]))) && !constant_in(e[1]);
  };
  return std::ranges::count_if(terms, divides) >= kManyDigits && std::ranges::none_of(terms, is_nonlinear);
}

/// Whether the two are equal if their operands are.
bool apply_one_function(Expr a, Expr b) {
  const auto are_alike = [](Expr x, Expr y) {
    return x.type() == y.type() || (is_index(x.type()) && is_index(y.type()));
  };
  const bool has_same_name = a.op() != Op::Load || a.text() == b.text();
  if (a.op() != b.op() || a.value() != b.value() || !has_same_name || a.operands().empty()) return false;
  if (!std::ranges::equal(a.operands(), b.operands(), are_alike)) return false;
  // Next to a uint32, an int32 converts and an int64 does not. `popc` tells the two apart as well.
  const bool compare_indices = is_comparison(a.op()) && is_index(operand_type(a)) && is_index(operand_type(b));
  return operand_type(a) == operand_type(b) || compare_indices;
}

/// Null unless `e` has just one operand that is no literal, and always evaluates it.
Expr only_varying_operand(Expr e) {
  const auto varies = [](Expr operand) { return operand.op() != Op::Literal; };
  const Operands operands = e.operands();
  return !is_lazy(e.op()) && std::ranges::count_if(operands, varies) == 1 ? *std::ranges::find_if(operands, varies)
                                                                          : Expr();
}

/// The work on one claim.
class Session {
 public:
  Session(RefinementProver& owner, const Claim& claim) : owner_(owner), claim_(claim) {
    Definedness definedness(context_, rules_.buffers, rules_.is_unbounded, &owner.rivals);
    for (const Fact& fact : claim.facts) assume(definedness, fact);
    if (claim.before) assume(definedness, {Fact::Kind::Evaluated, claim.before});
    for (const Condition& condition : definedness.requirements(claim.after)) {
      if (condition.kind != Condition::Kind::Overflow || !(rules_.ignores_overflow || claim.ignores_overflow)) {
        requirements_.push_back(condition.holds);
      }
    }
    for (const Expr term : terms_) {
      has_unknown_types_ |= !is_known(term.type());
      has_floats_ |= is_float(term.type());
      needs_bits_ |= needs_bits(term);
    }
    if (!has_unknown_types_ && !claim.lacks_facts) full_.variables = leaves_of(claim, rules_.buffers);
  }

  Judgement decide() {
    if (claim_.before || !requirements_.empty()) remove_exact_casts();
    const bool are_equal =
        !claim_.before || prove_equal(casts_.removed_from(claim_.before), casts_.removed_from(claim_.after));
    // With the value undecided, only a refutation can come of the rest.
    wasted_work_ = are_equal ? 0 : kMostWastedWork - kLittleWork;
    const bool is_defined = !witness_ && prove_defined();
    if (witness_) return {Verdict::Refuted, *witness_};
    return {are_equal && is_defined ? Verdict::Proved : Verdict::Undecided};
  }

  bool prove_contradiction() { return attempt(full_, {context_.boolean(false)}, {Method::Skeleton, kLittleWork}); }

 private:
  /// `right` is null if `left` is to be true.
  struct Goal {
    Expr left;
    Expr right;
  };

  void assume(Definedness& definedness, const Fact& fact) {
    if (fact.kind == Fact::Kind::Names) {
      full_.identities.emplace_back(fact.term, fact.value);
      if (fact.term.op() == Op::Var) light_.identities.emplace_back(fact.term, fact.value);
    } else if (fact.kind != Fact::Kind::Evaluated) {
      full_.facts.push_back(fact.term);
      if (fact.kind != Fact::Kind::Bounds) light_.facts.push_back(fact.term);
    }
    if (fact.kind == Fact::Kind::Given || fact.kind == Fact::Kind::Bounds) return;
    for (const Condition& condition : definedness.consequences(fact.term)) {
      full_.facts.push_back(condition.holds);
      if (condition.kind == Condition::Kind::Domain) light_.facts.push_back(condition.holds);
    }
  }

  void learn(Expr fact) {
    for (Theorem* known : {&light_, &full_}) known->facts.push_back(fact);
  }

  /// Each cast is proved exact without the facts that still hold one, whose wrapping would slow the search.
  void remove_exact_casts() {
    constexpr int kMostCasts = 64;
    const auto count = std::ranges::count_if(terms_, ExactCasts::may_wrap);
    if (count == 0 || count > kMostCasts || has_unknown_types_) return;
    // Those of the facts come first, so that the facts can then be used.
    std::vector<Expr> roots = full_.facts;
    roots.insert(roots.end(), terms_.begin(), terms_.end());
    const auto wraps = [](Expr e) { return std::ranges::any_of(parts_of(e), ExactCasts::may_wrap); };
    const auto plain_facts = [&](const Theorem& known) {
      std::vector<Expr> facts;
      for (const Expr fact : known.facts) {
        if (const Expr plain = casts_.removed_from(fact); !wraps(plain)) facts.push_back(plain);
      }
      return facts;
    };
    for (const Expr cast : parts_of(roots)) {
      if (!ExactCasts::may_wrap(cast)) continue;
      const Expr goal = casts_.keeps_value(cast);
      if (goal.op() == Op::Literal || wraps(goal)) continue;
      const auto is_proved_from = [&](const Theorem& known) {
        const Theorem theorem{.facts = plain_facts(known), .left = goal, .has_typed_variables = true};
        return owner_.z3.attempt(theorem, {Method::Skeleton, kLittleWork / 4}).verdict == Verdict::Proved;
      };
      const Expr at_most = goal[1];
      if (Digits(context_, plain_facts(full_)).lies_within(at_most[0], at_most[1].value().as_int()) ||
          is_proved_from(light_) || is_proved_from(full_)) {
        casts_.add(cast);
      }
    }
    for (std::vector<Expr>* predicates : {&light_.facts, &full_.facts, &requirements_}) {
      for (Expr& predicate : *predicates) predicate = casts_.removed_from(predicate);
    }
  }

  /// Each is proved from the plainest facts alone, which keeps those proofs small.
  void learn_equal_quotients(const std::vector<Expr>& roots) {
    const auto divides_by_variable = [](Expr e) { return is_division(e.op()) && e[1].op() != Op::Literal; };
    if (std::ranges::count_if(parts_of(roots), divides_by_variable) < 3) return;
    Theorem theorem{.facts = light_.facts, .has_typed_variables = true};
    std::erase_if(theorem.facts, [](Expr fact) {
      return std::ranges::any_of(parts_of(fact), [](Expr e) { return is_division(e.op()); });
    });
    Digits digits(context_, theorem.facts);
    for (const auto& [first, second] : likely_equal_quotients(context_, roots)) {
      theorem.left = context_.binary(Op::Eq, first, second);
      if (digits.are_equal(first, second) ||
          owner_.z3.attempt(theorem, {Method::Lemmas, kMuchWork / 2}).verdict == Verdict::Proved) {
        learn(theorem.left);
      }
    }
  }

  /// Whether it proves the goal. A model may give a witness instead.
  bool attempt(Theorem theorem, Goal goal, Attempt how) {
    if (witness_ || wasted_work_ >= kMostWastedWork) return false;
    theorem.left = goal.left;
    theorem.right = goal.right;
    theorem.has_typed_variables = true;
    const Finding finding = owner_.z3.attempt(theorem, how);
    if (finding.verdict == Verdict::Proved) return true;
    wasted_work_ += finding.verdict == Verdict::Refuted ? kLittleWork / 4 : std::min(how.work_limit, kMuchWork);
    if (finding.verdict == Verdict::Refuted && !has_unknown_types_ && !claim_.lacks_facts) {
      witness_ = try_values(claim_, rules_, finding.values);
    }
    return false;
  }

  /// Once for each claim.
  void look_for_witness() {
    if (std::exchange(has_looked_, true) || witness_ || claim_.lacks_facts) return;
    if (!has_unknown_types_) {
      // Rounding errors can be as large as the result, so under fast math only a model over the reals is telling.
      if (!rules_.fast_math || !has_floats_) witness_ = try_samples(claim_, rules_);
      return;
    }
    for (const Type type : {Type::Float32, Type::Int32}) {
      const Claim typed = instantiated(context_, claim_, type);
      // `%` or a bit operator shows that its operands are no floats.
      const auto is_meaningless = [](Expr e) { return !fault_of(e).empty(); };
      if (typed.before && std::ranges::any_of(parts_of(typed.before), is_meaningless)) continue;
      Judgement judgement = Session(owner_, typed).decide();
      if (judgement.verdict != Verdict::Refuted) continue;
      judgement.witness.values += ", taking the undeclared types as " + std::string(type_name(type));
      witness_ = std::move(judgement.witness);
      return;
    }
  }

  /// Bit-vectors have a width, which a power or a long shift of unbounded integers may pass.
  bool fits_bit_vectors() {
    if (!rules_.is_unbounded) return true;
    return std::ranges::all_of(terms_, [&](Expr e) {
      if (!is_index(e.type())) return true;
      if (e.op() != Op::Shl) return e.op() != Op::Call || e.function() != Function::Pow;
      const Expr count = converted(context_, e[1], e.type());
      const Expr is_short = context_.binary(Op::Lt, count, context_.integer(e.type(), 64));
      return attempt(full_, {is_short}, {Method::Skeleton, kLittleWork});
    });
  }

  bool prove_with_effort(Goal goal) {
    look_for_witness();
    if (rules_.fast_math && has_floats_) {
      Theorem real = full_;
      real.over_reals = true;
      return attempt(real, goal, {Method::Nonlinear, kMuchWork}) || attempt(real, goal, {Method::Reals, kMuchWork}) ||
             attempt(real, goal, {Method::ExpLaws, kMuchWork});
    }
    if (needs_bits_ && !has_unknown_types_ && fits_bit_vectors() && attempt(full_, goal, {Method::Bits, kWorkOnBits})) {
      return true;
    }
    return attempt(full_, goal, {Method::Lemmas, kMuchWork}) || attempt(full_, goal, {Method::Nonlinear, kLittleWork});
  }

  bool have_equal_digits(Expr before, Expr after) {
    return std::ranges::any_of(parts_of(std::vector{before, after}), is_division, &Expr::op) &&
           Digits(context_, full_.facts).are_equal(before, after);
  }

  /// Most rewrites are equalities even without the input's bounds, whose products only distract the search.
  bool prove_equal(Expr before, Expr after) {
    if (before == after || have_equal_digits(before, after)) return true;
    const Goal goal{before, after};
    learn_equal_quotients({before, after});
    if (attempt(light_, goal, {Method::Skeleton, kLittleWork})) return true;
    const bool knows_more =
        full_.facts.size() + full_.identities.size() > light_.facts.size() + light_.identities.size() ||
        !full_.variables.empty();
    if (knows_more && attempt(full_, goal, {Method::Skeleton, kLittleWork})) return true;
    look_for_witness();
    const unsigned wasted_before = std::exchange(wasted_work_, kMostWastedWork - kMuchWork);
    if (prove_operands_equal(before, after)) return true;
    wasted_work_ = wasted_before;
    return prove_with_effort(goal);
  }

  bool prove_operands_equal(Expr before, Expr after) {
    if (!apply_one_function(before, after)) return false;
    for (std::size_t i = 0; i < before.operands().size(); ++i) {
      const std::pair sizes{light_.facts.size(), full_.facts.size()};
      if (is_guarded(before, i)) learn(having_truth(context_, before[0], guard_truth(before, i)));
      const bool are_equal = prove_alike(before[i], after[i]);
      light_.facts.resize(sizes.first);
      full_.facts.resize(sizes.second);
      if (!are_equal) return false;
    }
    return true;
  }

  /// Going down to the difference is free, and failing on the way there is not.
  bool prove_alike(Expr before, Expr after) {
    return before == after || prove_operands_equal(before, after) || prove_part_equal(before, after);
  }

  bool prove_part_equal(Expr before, Expr after) {
    return have_equal_digits(before, after) || attempt(light_, {before, after}, {Method::Skeleton, kLittleWork}) ||
           is_float_identity(before, after) || attempt(full_, {before, after}, {Method::Lemmas, kLittleWork});
  }

  /// Whether the two are equal whatever the parts that they share, as `e / 4.0f` and `e * 0.25f` are. Without those
  /// parts the circuit is small.
  bool is_float_identity(Expr before, Expr after) {
    constexpr std::size_t kMostParts = 8;
    if (!is_float(before.type()) || rules_.fast_math || apply_one_function(before, after) ||
        wasted_work_ >= kMostWastedWork)
      return false;
    if (const Expr own = only_varying_operand(before), other = only_varying_operand(after);
        own && other && own != other && own.type() == other.type() && prove_alike(own, other)) {
      after = substitute(context_, after, {{other, own}});
    }
    const std::vector<Expr> first = parts_of(before);
    const std::unordered_set<Expr> in_first(first.begin(), first.end());
    std::unordered_map<Expr, Expr> variables;
    for (const Expr part : parts_of(after)) {
      if (part.op() != Op::Literal && is_float(part.type()) && in_first.contains(part))
        variables.emplace(part, context_.var("$shared" + std::to_string(variables.size()), part.type()));
    }
    const Theorem theorem{.left = substitute(context_, before, variables),
                          .right = substitute(context_, after, variables),
                          .has_typed_variables = true};
    const std::vector<Expr> parts = parts_of(std::vector{theorem.left, theorem.right});
    const auto is_plain = [](Expr e) { return is_float(e.type()) || (e.op() == Op::Literal && is_known(e.type())); };
    if (parts.size() > kMostParts || !std::ranges::all_of(parts, is_plain)) return false;
    if (owner_.z3.attempt(theorem, {Method::Bits, kWorkOnBits}).verdict != Verdict::Proved) {
      wasted_work_ += kLittleWork;
      return false;
    }
    // It holds under any guard, and may show that a conversion of `after` is defined.
    full_.identities.emplace_back(before, after);
    return true;
  }

  bool prove_defined() {
    Expr all;
    for (const Expr holds : requirements_) all = conjoin(context_, all, holds);
    if (!all || attempt(full_, {all}, {Method::Skeleton, kLittleWork})) return true;
    return std::ranges::all_of(requirements_, [&](Expr holds) {
      return (holds != all && attempt(full_, {holds}, {Method::Skeleton, kLittleWork})) || prove_with_effort({holds});
    });
  }

  RefinementProver& owner_;
  Context& context_ = owner_.context;
  const WitnessRules& rules_ = owner_.rules;
  const Claim& claim_;
  const std::vector<Expr> terms_ = terms_of(claim_, rules_.buffers);
  /// The facts, and that nothing divides by zero.
  Theorem light_;
  /// Also that nothing overflows or is out of bounds.
  Theorem full_;
  std::vector<Expr> requirements_;
  ExactCasts casts_{context_};
  std::optional<Counterexample> witness_;
  unsigned wasted_work_ = 0;
  bool has_unknown_types_ = false;
  bool has_floats_ = false;
  bool needs_bits_ = shuffles_digits(terms_);
  bool has_looked_ = false;
};

}  // namespace

Judgement RefinementProver::decide(const Claim& claim) {
  // Past this, merely handing a claim to Z3 takes seconds.
  constexpr std::size_t kMostTerms = 5000;
  const std::size_t size = terms_of(claim, rules.buffers).size();
  Judgement judgement;
  // One level of a term becomes several of a formula, and each requirement adds one.
  if (size <= kMostTerms) with_stack_for(8 * size, [&] { judgement = Session(*this, claim).decide(); });
  return judgement;
}

bool RefinementProver::contradict(const std::vector<Fact>& facts) {
  const Claim claim{.facts = facts, .after = context.boolean(true), .lacks_facts = true};
  bool is_proved = false;
  with_stack_for(8 * terms_of(claim, rules.buffers).size(),
                 [&] { is_proved = Session(*this, claim).prove_contradiction(); });
  return is_proved;
}

}  // namespace tc::smt
