// Proves a theorem by a ladder of attempts. Each pairs one encoding with one of Z3's searches, under a limit on work:
// linear integers with lemmas about products, Z3's nonlinear solvers, or bit-vectors taken apart into gates.
//
// Invariant: every counterexample of the theorem is a model of the query, so `unsat` is a proof whatever the encoding
// left out, but for `is_at_finite_width`. A model is a hint for the caller to run.
//
//   (i * n + j) / n == i  if 0 <= j < n       Lemmas: the quotient is an unknown q, and q * n a product
//   t * 8 ^ (t & 24) == ...  if 0 <= t < 64   Skeleton knows only the bounds of `^`, and finds a false model
//                                             Bits knows all of it, and proves the claim
#include <tc/ir/smt/theorem.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <unordered_map>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/smt/cases.h>
#include <tc/ir/smt/encoder.h>
#include <tc/ir/smt/fraction_lemmas.h>
#include <tc/ir/smt/linearizer.h>
#include <tc/ir/smt/search.h>
#include <tc/ir/transform/conditions.h>

namespace tc::smt {
namespace {

constexpr unsigned kWidestBitVector = 512;
constexpr std::size_t kMostCases = 130;

// What Z3 does not count, in the units of a search in bits.
constexpr std::int64_t kWorkPerAttempt = 2000;
constexpr std::int64_t kWorkPerOperation = 100;
constexpr std::int64_t kWorkPerCase = 5000;
constexpr std::int64_t kWorkPerAdder = 60;

/// Z3 takes up to 12 kB for each.
constexpr std::int64_t kMostAdders = 70'000;

/// Each takes hundreds of terms in bits, before their circuit can be measured.
constexpr std::size_t kMostFloatOperations = 200;

// In Z3's nonlinear searches, steps grow ever dearer as the numbers lengthen.
constexpr unsigned kWorkOnReals = 20'000;
constexpr unsigned kNonlinearWork = 50'000;

/// Above this, one step of the search over the reals can take minutes.
constexpr unsigned kHighestRealDegree = 4;
/// The same, where the roots that it has to find are simple ones.
constexpr unsigned kHighestSimpleDegree = 12;

/// Above this, a Groebner basis is not looked for.
constexpr unsigned kHighestBasisDegree = 8;

/// How many products of terms take as long as one unit of a nonlinear search.
constexpr std::int64_t kProductsPerUnit = 10;

constexpr unsigned kWorkOnPowerLaws = 300'000;
constexpr unsigned kWorkOnCases = 4'000'000;
/// Cases pay only if each is easy, so the first hard one ends them.
constexpr std::int64_t kWorkOnOneCase = 100'000;

/// Whatever the caller has left.
constexpr unsigned kAllWork = std::numeric_limits<int>::max();

/// A theorem with its calls of defined functions expanded, and what it holds that bears on the choice of method.
struct Survey : Theorem {
  explicit Survey(const Theorem& theorem) : Theorem(theorem) {
    const auto expand = [&](Expr& e) { roots.push_back(e = expand_calls(bodies, e)); };
    std::ranges::for_each(facts, expand);
    for (auto& [name, value] : identities) roots.insert(roots.end(), {name, value});
    expand(left);
    if (right) expand(right);
    parts = parts_of(roots);
    std::unordered_map<Expr, unsigned> degrees;
    for (const Expr e : parts) {
      const bool counts_bits = e.op() == Op::Call && sees_width(e.function());
      const bool mixes_bits = is_bitwise(e.op()) && is_binary(e.op());
      const bool shifts_by_variable = is_shift(e.op()) && e[1].op() != Op::Literal;
      has_integers |= is_integer(e.type());
      has_powers |= static_cast<bool>(source_of_power(e));
      has_wide_circuits |=
          (is_division(e.op()) || (e.op() == Op::Mul && e[0].op() != Op::Literal)) && e[1].op() != Op::Literal;
      has_exponentials |= e.op() == Op::Call && is_float(e.type()) && is_exponential(e.function());
      has_only_indices &= is_index(e.type()) || e.type() == Type::Bool;
      if (!e.operands().empty() && is_float(operand_type(e))) ++float_operations;
      has_unbounded_bits |= mixes_bits && is_index(e.type());
      needs_bits |= mixes_bits || counts_bits || shifts_by_variable || (!is_index(e.type()) && e.type() != Type::Bool);
      // A constant has at most 64 bits.
      has_unbounded_variable |=
          !has_typed_variables && e.op() == Op::Var && is_index(e.type()) && std::ranges::count(constants, e) == 0;

      unsigned own = e.op() == Op::Var ? 1 : 0;
      for (const Expr operand : e.operands()) own = std::max(own, degrees[operand]);
      if (e.op() == Op::Mul || is_call_of(e, Function::Fma)) own = std::max(own, degrees[e[0]] + degrees[e[1]]);
      degree = std::max(degree, degrees[e] = std::min(own, kHighestSimpleDegree + 1));
    }
  }

  Context bodies;
  std::vector<Expr> roots;
  std::vector<Expr> parts;
  /// A quotient is an unknown of its own. It stops counting above `kHighestSimpleDegree`.
  unsigned degree = 0;
  std::size_t float_operations = 0;
  bool has_integers = false;
  bool has_only_indices = true;
  /// Powers of two that are no literals.
  bool has_powers = false;
  /// A product or a quotient that takes a whole multiplier or divider in bits.
  bool has_wide_circuits = false;
  bool has_exponentials = false;
  bool needs_bits = false;
  bool has_unbounded_bits = false;
  bool has_unbounded_variable = false;
};

/// Whether the search over the reals can take `theorem`. Its roots are simple in one variable, or if all that is asked
/// of a product is its sign.
bool has_tractable_roots(const Survey& theorem) {
  if (theorem.degree <= kHighestRealDegree) return true;
  if (theorem.degree > kHighestSimpleDegree) return false;
  const auto is_unknown = [](Expr e) {
    return e.op() == Op::Var || e.op() == Op::Load || (e.op() == Op::Call && e.function() != Function::Abs);
  };
  const auto is_zero = [](Expr e) { return e.op() == Op::Literal && is_float(e.type()) && e.value().as_double() == 0; };
  const auto needs_only_signs = [&](Expr e) {
    const Op op = e.op();
    if (is_comparison(op) || is_min_or_max(op)) {
      return is_zero(e[0]) || is_zero(e[1]) || (e[0].operands().empty() && e[1].operands().empty());
    }
    if (op == Op::Call) return e.function() == Function::Abs || e.function() == Function::Sqrt;
    return e.operands().empty() || e.type() == Type::Bool || op == Op::Mul || op == Op::Div || op == Op::Neg ||
           op == Op::Select;
  };
  return std::ranges::count_if(theorem.parts, is_unknown) == 1 || std::ranges::all_of(theorem.parts, needs_only_signs);
}

/// Of `term` as a fraction, or of the terms in a formula. It stops counting above `kHighestRealDegree`.
unsigned degree_of(const z3::expr& term, std::unordered_map<unsigned, unsigned>& known) {
  if (term.is_numeral()) return 0;
  const Z3_decl_kind kind = kind_of(term);
  if (kind == Z3_OP_UNINTERPRETED) return 1;
  if (const auto found = known.find(term.id()); found != known.end()) return found->second;
  unsigned degree = 0;
  for (unsigned i = 0; i < term.num_args(); ++i) {
    const unsigned next = degree_of(term.arg(i), known);
    degree = kind == Z3_OP_MUL || (kind == Z3_OP_DIV && i > 0) ? degree + next : std::max(degree, next);
  }
  return known[term.id()] = std::min(degree, kHighestRealDegree + 1);
}

/// How many units of a search in bits take as long as one unit of `method`.
std::int64_t weight_of(Method method, const Survey& theorem) {
  if (method >= Method::Cases) return 1;
  if (method >= Method::Nonlinear) return 30;
  return theorem.float_operations > 0 ? 12 : 3;
}

std::vector<Attempt> attempts_for(const Survey& theorem) {
  using enum Method;
  if (theorem.over_reals) return {{Reals, kWorkOnReals}, {Nonlinear, kNonlinearWork}, {ExpLaws, 2 * kNonlinearWork}};
  if (theorem.float_operations > kMostFloatOperations) return {};
  std::vector<Attempt> attempts;
  const auto add = [&](std::initializer_list<Attempt> more) { attempts.insert(attempts.end(), more); };
  if (theorem.has_powers && theorem.has_only_indices) add({{PowerLaws, kWorkOnPowerLaws}});
  // A product or a quotient by a known power of two is easy in every theory. A claim about `int` constants alone is
  // seldom worth taking apart, as one search in bits covers all their values.
  const bool is_about_constants = theorem.has_only_indices && !theorem.has_unbounded_variable;
  const bool has_early_cases = theorem.has_powers && theorem.has_wide_circuits && !is_about_constants;
  if (has_early_cases) add({{Cases, kWorkOnCases}});
  if (!theorem.needs_bits) {
    add({{Lemmas, 5'000'000}, {Nonlinear, kNonlinearWork}});
  } else if (!theorem.has_integers) {
    add({{Bits, 2'000'000}, {Skeleton, 200'000}, {Bits, kAllWork}});
  } else {
    if (theorem.has_unbounded_bits) add({{BitLaws, 1'000'000}});
    add({{Skeleton, 200'000}, {Bits, 2'000'000}});
    if (!has_early_cases) add({{Cases, kWorkOnCases}});
    add({{BitsByCases, 20'000'000}, {Lemmas, 2'000'000}, {Bits, kAllWork}});
  }
  return attempts;
}

std::optional<Value> value_in(const z3::model& model, const z3::expr& term, Type type) {
  z3::context& z3 = term.ctx();
  const z3::expr value = model.eval(term, true);
  if (value.is_bool()) return Value::boolean(value.is_true());
  if (value.is_real())
    return value.is_numeral() ? std::optional(Value::real(Type::Float64, value.as_double())) : std::nullopt;
  if (value.is_fpa()) {
    if (Z3_fpa_is_numeral_nan(z3, value)) return Value::real(type, std::numeric_limits<double>::quiet_NaN());
    const z3::expr wide = z3::fpa_to_fpa(value, z3.fpa_sort(11, 53));
    return Value::real(type, std::bit_cast<double>(model.eval(wide.mk_to_ieee_bv()).get_numeral_uint64()));
  }
  if (is_unsigned(type)) return Value{type, value.get_numeral_uint64()};
  std::int64_t number = 0;
  const bool fits = model.eval(value.is_bv() ? z3::bv2int(value, true) : value).is_numeral_i64(number);
  return fits ? std::optional(Value::integer(type, number)) : std::nullopt;
}

/// One try at a theorem.
class Trial {
 public:
  Trial(z3::context& z3, const Survey& theorem, Encoding encoding)
      : z3_(z3), theorem_(theorem), encoder_(z3, encoding) {
    for (const Expr fact : theorem.facts) facts_.conjuncts.push_back(encoder_.truth(fact));
    for (const auto& [left, right] : theorem.identities) {
      const z3::expr first = encoder_.term(left);
      facts_.conjuncts.push_back(first == encoder_.term(right));
    }
    // The graph holds no larger constant.
    for (const Expr constant : theorem.constants) {
      if (encoding.power_laws && is_index(constant.type()))
        facts_.conjuncts.push_back(encoder_.truth(within_range(bounds_, constant, Type::Int64)));
    }
    facts_.conjuncts.insert(facts_.conjuncts.end(), encoder_.axioms().begin(), encoder_.axioms().end());
    const auto known_axioms = static_cast<std::ptrdiff_t>(encoder_.axioms().size());

    query_ = facts_;
    const z3::expr left = encoder_.term(theorem.left);
    query_.conjuncts.push_back(theorem.right ? !(left == encoder_.term(theorem.right)) : !left);
    if (encoding.bit_laws) encoder_.add_bit_laws(theorem.roots);
    if (encoding.power_laws) encoder_.add_power_laws(theorem.roots);
    if (encoding.exp_laws && theorem.right && left.is_real() &&
        std::ranges::any_of(theorem.parts, [](Expr e) { return is_call_of(e, Function::Log); })) {
      // Two sums of logarithms are equal if their exponentials are.
      for (const Expr side : {theorem.left, theorem.right}) encoder_.real_exp(encoder_.term(side));
    }
    query_.conjuncts.insert(query_.conjuncts.end(), encoder_.axioms().begin() + known_axioms, encoder_.axioms().end());
    query_.divisors = encoder_.divisors();
  }

  Finding run(Attempt attempt) {
    query_.is_cautious = attempt.method == Method::Cautious;
    Finding finding = finding_from(search(attempt));
    finding.is_at_finite_width =
        finding.verdict == Verdict::Proved && attempt.method >= Method::Bits && theorem_.has_unbounded_variable;
    finding.work = work_;
    return finding;
  }

 private:
  Finding finding_from(const Answer& answer) {
    if (answer.result == z3::unsat) return {Verdict::Proved};
    if (!answer.model) return {};
    Finding finding{.verdict = Verdict::Refuted, .is_exact = encoder_.is_precise()};
    for (const Expr variable : theorem_.variables) {
      const std::optional<Value> value = value_in(*answer.model, encoder_.term(variable), variable.type());
      if (!value) return {Verdict::Refuted};
      finding.values.push_back(*value);
    }
    return finding;
  }

  Answer counted(Answer answer) {
    work_ += answer.work;
    return answer;
  }

  /// What the searches so far have left of `work_limit`.
  unsigned rest_of(unsigned work_limit) const { return work_ < work_limit ? work_limit - work_ : 0; }

  z3::goal goal_of(const Query& query) {
    z3::goal goal(z3_);
    for (const z3::expr& conjunct : query.conjuncts) goal.add(conjunct);
    return goal;
  }

  /// False if the circuit is too large.
  bool pay_for_building(const z3::goal& goal, unsigned work_limit) {
    const std::int64_t adders = circuit_size(goal);
    work_ += kWorkPerAttempt + std::min(adders, kMostAdders);
    if (adders > kMostAdders || adders * kWorkPerAdder >= rest_of(work_limit)) return false;
    work_ += adders * kWorkPerAdder;
    return true;
  }

  Answer search(Attempt attempt) {
    if (attempt.method == Method::Bits) return search_bits(query_, attempt.work_limit);
    if (attempt.method == Method::BitsByCases) return search_by_cases(attempt.work_limit);
    if (attempt.method == Method::Nonlinear) return search_nonlinear(attempt.work_limit);
    if (attempt.method == Method::ExpLaws) return search_with_exponentials(attempt.work_limit);
    // Never one solver with push and pop: once it has run out of work, Z3 4.8.12 goes on to prove false claims.
    z3::solver solver = attempt.method == Method::Reals ? solver_for(z3::tactic(z3_, "qfnra-nlsat")) : core_solver(z3_);
    // The core solver takes floats apart into bits too.
    if (attempt.method == Method::Lemmas && theorem_.float_operations > 0) {
      const z3::tactic to_bit_vectors = z3::tactic(z3_, "fpa2bv") & z3::tactic(z3_, "simplify");
      if (!pay_for_building(to_bit_vectors(goal_of(query_))[0], attempt.work_limit)) return {};
    }
    const auto search = attempt.method <= Method::Lemmas ? search_with_lemmas : search_directly;
    return counted(search(solver, query_, rest_of(attempt.work_limit)));
  }

  Answer search_nonlinear(unsigned work_limit) {
    z3::solver solver = older_solver(z3_);
    // Z3 does not count the growth of a Groebner basis, and a rule would pay for it in each of its instances.
    solver.set("arith.nl.grobner", theorem_.has_typed_variables && theorem_.degree <= kHighestBasisDegree);
    std::int64_t products = 0;
    for (const z3::expr& lemma : fraction_lemmas(query_.conjuncts, products)) solver.add(lemma);
    work_ += products / kProductsPerUnit;
    Answer answer = counted(search_directly(solver, query_, rest_of(std::min(work_limit, kNonlinearWork))));
    const bool has_short_numbers = theorem_.has_typed_variables && !theorem_.over_reals && theorem_.degree <= 2;
    if (answer.result != z3::unknown || !has_short_numbers) return answer;
    // The default simplex proves a little more.
    solver = core_solver(z3_);
    return counted(search_directly(solver, query_, rest_of(work_limit)));
  }

  Answer search_with_exponentials(unsigned work_limit) {
    Answer answer = search_nonlinear(work_limit);
    std::unordered_map<unsigned, unsigned> known;
    const auto is_low = [&](const z3::expr& conjunct) { return degree_of(conjunct, known) <= kHighestRealDegree; };
    if (answer.result != z3::unknown || !std::ranges::all_of(query_.conjuncts, is_low)) return answer;
    return search({Method::Reals, std::min(work_limit, static_cast<unsigned>(work_) + kWorkOnReals)});
  }

  z3::solver solver_for(const z3::tactic& tactic) {
    z3::solver solver = tactic.mk_solver();
    solver.set("ctrl_c", false);
    return solver;
  }

  Answer search_bits(const Query& query, unsigned work_limit) {
    z3::tactic steps(z3_, "simplify");
    for (const char* step : {"propagate-values", "solve-eqs", "fpa2bv", "simplify", "ackermannize_bv"}) {
      steps = steps & z3::tactic(z3_, step);
    }
    if (!pay_for_building(steps(goal_of(query))[0], work_limit)) return {};
    z3::solver solver = solver_for(steps & z3::tactic(z3_, "qfbv"));
    return counted(search_directly(solver, query, rest_of(work_limit)));
  }

  /// A bit-vector multiplies and divides easily by a known number, and a fact may leave a constant few values to take.
  Answer search_by_cases(unsigned work_limit) {
    for (const Expr constant : theorem_.constants) {
      if (!is_integer(constant.type())) continue;
      const z3::expr term = encoder_.term(constant);
      const std::optional<std::vector<z3::expr>> values = few_values(term, work_limit);
      if (!values) continue;
      Answer answer{z3::unsat};
      for (auto value = values->begin(); value != values->end() && answer.result == z3::unsat; ++value) {
        Query one_case = query_;
        one_case.conjuncts.push_back(term == *value);
        answer = search_bits(one_case, work_limit);
      }
      if (answer.result != z3::unknown) return answer;
    }
    return {};
  }

  std::optional<std::vector<z3::expr>> few_values(const z3::expr& term, unsigned work_limit) {
    z3::solver solver = core_solver(z3_);
    std::vector<z3::expr> values;
    if (!pay_for_building(goal_of(facts_), work_limit)) return std::nullopt;
    for (Answer answer = counted(search_directly(solver, facts_, rest_of(work_limit))); answer.result != z3::unsat;) {
      if (!answer.model || values.size() == kMostCases) return std::nullopt;
      values.push_back(answer.model->eval(term, true));
      answer = counted(search_directly(solver, {{term != values.back()}}, rest_of(work_limit)));
    }
    return values;
  }

  z3::context& z3_;
  const Survey& theorem_;
  Context bounds_;
  Encoder encoder_;
  Query facts_;
  Query query_;
  std::int64_t work_ = 0;
};

}  // namespace

const char* z3_version() { return Z3_get_full_version(); }

struct TheoremProver::State {
  z3::context z3;
};

TheoremProver::TheoremProver() = default;
TheoremProver::~TheoremProver() = default;

Finding TheoremProver::attempt(const Theorem& given, Attempt attempt) {
  const Survey theorem(given);
  Encoding encoding{.typed_variables = theorem.has_typed_variables,
                    .real_floats = theorem.over_reals,
                    .opaque_arithmetic = attempt.method <= Method::BitLaws,
                    .bit_laws = attempt.method == Method::BitLaws,
                    .power_laws = attempt.method == Method::PowerLaws,
                    .exp_laws = attempt.method == Method::ExpLaws};
  if (attempt.method == Method::Cases || (encoding.exp_laws && !(theorem.over_reals && theorem.has_exponentials)))
    return {};
  if (attempt.method == Method::Reals) {
    if (!has_tractable_roots(theorem)) return {};
    attempt.work_limit = std::min(attempt.work_limit, kWorkOnReals);
  }
  std::optional<BitWidths> widths;
  if (attempt.method >= Method::Bits) {
    encoding.variable_width = theorem.has_typed_variables ? 0 : variable_width_for(theorem.roots);
    encoding.widths = &widths.emplace(theorem.roots, theorem.facts, encoding.variable_width);
    if (widths->widest > kWidestBitVector) return {};
  }
  try {
    if (!state_) state_ = std::make_unique<State>();
    return Trial(state_->z3, theorem, encoding).run(attempt);
  } catch (const z3::exception&) {
    // Whatever went wrong is not to reach the next theorem.
    state_.reset();
    return {.work = attempt.work_limit};
  }
}

Finding TheoremProver::decide_by_cases(const Theorem& theorem, bool needs_any_width, std::int64_t& work_left) {
  if (theorem.has_typed_variables || !theorem.identities.empty()) return {};
  for (const Expr variable : theorem.variables) {
    Context context;
    const std::optional<Split> split = split_on(context, theorem, variable);
    if (!split) continue;
    const auto covers = [&](Attempt next) {
      const Finding finding = attempt(split->coverage, next);
      work_left -= finding.work + kWorkPerAttempt;
      return finding.verdict == Verdict::Proved && !finding.is_at_finite_width;
    };
    if (!covers({Method::Bits, 1'000'000}) && !covers({Method::Skeleton, 200'000})) continue;
    Finding all{Verdict::Proved};
    for (const Theorem& one : split->cases) {
      const std::int64_t share = std::min(work_left, kWorkOnOneCase);
      std::int64_t unspent = share;
      Finding finding = decide(one, unspent);
      work_left -= share - unspent + kWorkPerCase;
      if (finding.verdict != Verdict::Proved) return finding;
      if (finding.is_at_finite_width && needs_any_width) return {};
      all.is_at_finite_width |= finding.is_at_finite_width;
    }
    return all;
  }
  return {};
}

Finding TheoremProver::decide(const Theorem& given, std::int64_t& work_left) {
  const Survey theorem(given);
  const std::int64_t setting_up = kWorkPerAttempt + (kWorkPerOperation * std::ssize(theorem.parts));
  Finding best;
  for (Attempt next : attempts_for(theorem)) {
    if (work_left <= setting_up) break;
    if (best.is_at_finite_width && next.method >= Method::Bits) continue;
    const std::int64_t weight = weight_of(next.method, theorem);
    next.work_limit = static_cast<unsigned>(std::min<std::int64_t>(next.work_limit, work_left / weight));
    Finding finding;
    if (next.method == Method::Cases) {
      std::int64_t share = next.work_limit;
      finding = decide_by_cases(theorem, best.is_at_finite_width, share);
      finding.work = next.work_limit - share;
    } else {
      finding = attempt(theorem, next);
    }
    work_left -= (finding.work * weight) + setting_up;
    if (finding.verdict == Verdict::Undecided || (best.is_at_finite_width && finding.verdict != Verdict::Proved))
      continue;
    best = std::move(finding);
    // A proof for integers of any size is worth looking for still.
    if (best.is_at_finite_width) continue;
    if (best.verdict == Verdict::Proved || best.is_exact || next.method >= Method::Bits) break;
  }
  return best;
}

}  // namespace tc::smt
