#include <tc/rules/synthesis/atoms.h>

#include <algorithm>
#include <set>
#include <unordered_set>

#include <tc/ir/analysis/comparisons.h>
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/support/sort_by.h>
#include <tc/rules/proof/domains.h>
#include <tc/rules/synthesis/vocabulary.h>

namespace tc::synthesis {
namespace {

/// The number of atoms grows with the cube of the first, and a larger part makes a condition that nobody reads.
constexpr std::size_t kMostCombined = 8;
constexpr std::size_t kMostOperations = 12;
constexpr double kLargestPart = 7;

class AtomMaker {
 public:
  AtomMaker(Context& context, const RuleInstance& rule, Grammar grammar)
      : context_(context), rule_(rule), is_full_(grammar == Grammar::Full) {}

  std::vector<Expr> make() && {
    std::set<Type> types;
    for (const Expr variable : rule_.variables) types.insert(variable.type());
    for (const Expr part : parts_) {
      if (part.type() == Type::Bool) types.insert(Type::Bool);
    }
    for (const Type type : types) {
      gather(type);
      type == Type::Bool ? add_truths() : add_numbers(type);
    }
    return std::move(atoms_);
  }

 private:
  bool is_constant(Expr e) const { return std::ranges::count(rule_.constants, e) != 0; }
  Expr binary(Op op, Expr a, Expr b) { return context_.binary(op, a, b); }

  Expr test(Function function, Expr e) { return context_.call(function, Type::Bool, {&e, 1}); }

  void add(Expr atom) {
    if (seen_.insert(atom).second) atoms_.push_back(atom);
  }

  void compare(Expr a, Expr b) {
    if (a == b) return;
    for (const Op op : {Op::Gt, Op::Ge, Op::Lt, Op::Le, Op::Ne}) add(binary(op, a, b));
    if (is_full_) add(binary(Op::Eq, a, b));
  }

  /// The variables that vary come before the constants, so that an atom reads as a bound on the former.
  void gather(Type type) {
    variables_ = rule_.variables;
    std::erase_if(variables_, [&](Expr e) { return e.type() != type; });
    stable_sort_by(variables_, [&](Expr e) { return is_constant(e); });
    literals_ = {number_in(context_, type, 0), number_in(context_, type, 1)};
    operations_.clear();
    for (const Expr e : parts_) {
      if (e.type() != type || e == rule_.left || e == rule_.right) continue;
      if (e.op() == Op::Literal && std::ranges::count(literals_, e) == 0) literals_.push_back(e);
      if (!e.operands().empty() && tree_size(e) <= kLargestPart && operations_.size() < kMostOperations)
        operations_.push_back(e);
    }
  }

  void add_truths() {
    for (const auto* truths : {&variables_, &operations_}) {
      for (const Expr p : *truths) {
        add(p);
        add(context_.unary(Op::Not, p));
      }
    }
    if (!is_full_) return;
    for (const Expr p : variables_) {
      for (const Expr q : variables_) {
        if (p == q) continue;
        for (const Op op : {Op::Eq, Op::Ne, Op::Or}) add(binary(op, p, q));
        add(binary(Op::Or, context_.unary(Op::Not, p), q));
      }
    }
  }

  void add_numbers(Type type) {
    std::vector<Expr> subjects = variables_;
    subjects.insert(subjects.end(), operations_.begin(), operations_.end());
    for (const Expr a : subjects) {
      for (const Expr literal : literals_) compare(a, literal);
    }
    for (std::size_t i = 0; i < subjects.size(); ++i) {
      for (std::size_t j = 0; j < std::min(i, variables_.size()); ++j)
        i < variables_.size() ? compare(subjects[j], subjects[i]) : compare(subjects[i], subjects[j]);
    }
    if (is_float(type)) return add_float_classes();
    if (!is_full_) return;
    add_shifted_ranges(type);
    variables_.resize(std::min(variables_.size(), kMostCombined));
    add_divisibility(subjects, type);
    for (const Expr bound : combinations(type)) {
      const std::vector<Expr> used = variables_in({bound});
      for (const Expr a : subjects) {
        if (std::ranges::count(used, a) == 0 && (a.op() == Op::Var || used.size() == 1)) compare(a, bound);
      }
    }
    if (!is_index(type)) add_absence_of_wrapping(type);
  }

  void add_float_classes() {
    for (const Expr x : variables_) {
      add(context_.unary(Op::Not, test(Function::IsNan, x)));
      add(test(Function::IsFinite, x));
      if (!is_constant(x)) continue;
      add(test(Function::IsPow2, context_.call(Function::Abs, x.type(), {&x, 1})));
      add(test(Function::IsFinite, binary(Op::Div, literals_[1], x)));
    }
  }

  std::vector<Expr> combinations(Type type) {
    const Expr one = number_in(context_, type, 1);
    std::vector<Expr> factors(literals_.begin() + 2, literals_.end());
    factors.push_back(number_in(context_, type, 2));
    std::vector<Expr> made;
    for (auto a = variables_.begin(); a != variables_.end(); ++a) {
      made.insert(made.end(), {binary(Op::Add, *a, one), binary(Op::Sub, *a, one)});
      if (is_signed(type)) made.push_back(context_.unary(Op::Neg, *a));
      for (const Expr factor : factors) made.push_back(binary(Op::Mul, factor, *a));
      for (auto b = a + 1; b != variables_.end(); ++b) {
        made.insert(made.end(), {binary(Op::Add, *a, *b), binary(Op::Sub, *a, *b), binary(Op::Sub, *b, *a),
                                 binary(Op::Mul, *a, *b)});
        if (is_signed(type)) made.push_back(binary(Op::Mul, context_.unary(Op::Neg, *a), *b));
      }
      if (is_constant(*a)) continue;
      for (auto literal = literals_.begin() + 2; literal != literals_.end(); ++literal)
        made.insert(made.end(), {binary(Op::Add, *a, *literal), binary(Op::Sub, *a, *literal)});
    }
    // `x > -n` comes before `n > -x`.
    std::ranges::reverse(made);
    return made;
  }

  void add_divisibility(Operands subjects, Type type) {
    const Expr zero = literals_[0];
    const Expr one = literals_[1];
    std::vector<Expr> divisors = variables_;
    divisors.insert(divisors.end(), literals_.begin() + 2, literals_.end());
    divisors.push_back(number_in(context_, type, 2));
    for (const Expr a : subjects) {
      for (const Expr d : divisors) {
        if (a == d) continue;
        add(binary(Op::Eq, binary(Op::Mod, a, d), zero));
        if (!is_constant(a)) add(binary(Op::Eq, binary(Op::FloorMod, a, d), zero));
      }
    }
    if (std::ranges::none_of(parts_, works_on_bits, &Expr::op)) return;
    for (const Expr a : variables_) {
      for (const Expr b : variables_) {
        if (a != b) add(binary(Op::Eq, binary(Op::BitAnd, a, b), zero));
        if (a != b) add(binary(Op::Eq, binary(Op::BitAnd, a, b), a));
        if (a != b && is_constant(b)) compare(a, context_.call(Function::Pow2, type, {&b, 1}));
      }
      if (!is_constant(a)) {
        add(binary(Op::Eq, binary(Op::BitAnd, a, binary(Op::Sub, a, one)), zero));
        add(binary(Op::Eq, binary(Op::BitAnd, a, binary(Op::Add, a, one)), zero));
        continue;
      }
      for (const Expr power : {a, binary(Op::Add, a, one), context_.unary(Op::Neg, a)})
        add(test(Function::IsPow2, power));
    }
  }

  /// That a shift by a literal moves out all the bits of its operand.
  void add_shifted_ranges(Type type) {
    for (const Expr e : parts_) {
      const std::int64_t count = e.type() == type && e.op() == Op::Shr ? constant_in(e[1]).value_or(0) : 0;
      if (count <= 0 || count >= bit_width(type)) continue;
      const std::int64_t greatest = INT64_MAX >> (63 - count);
      add(binary(Op::Le, e[0], number_in(context_, type, greatest)));
      if (is_signed(type)) add(binary(Op::Ge, e[0], number_in(context_, type, -greatest - 1)));
    }
  }

  /// That a sum or a product fits its unsigned type.
  void add_absence_of_wrapping(Type type) {
    if (!is_unsigned(type)) return;
    const Expr greatest = number_in(context_, type, -1);
    for (const Expr e : parts_) {
      if (e.type() != type || (e.op() != Op::Add && e.op() != Op::Mul) || tree_size(e) > kLargestPart) continue;
      add(binary(Op::Le, e[0], binary(e.op() == Op::Add ? Op::Sub : Op::Div, greatest, e[1])));
    }
  }

  Context& context_;
  const RuleInstance& rule_;
  bool is_full_;
  std::vector<Expr> parts_ = parts_of(std::vector{rule_.left, rule_.right});
  // Those of the type at hand. The first literals are 0 and 1.
  std::vector<Expr> variables_;
  std::vector<Expr> literals_;
  std::vector<Expr> operations_;
  std::vector<Expr> atoms_;
  std::unordered_set<Expr> seen_;
};

bool is_lower_bound(Expr atom) { return atom.op() == Op::Gt || atom.op() == Op::Ge; }
bool is_upper_bound(Expr atom) { return atom.op() == Op::Lt || atom.op() == Op::Le; }

}  // namespace

std::vector<Expr> atoms_for(Context& context, const RuleInstance& rule, Grammar grammar) {
  return AtomMaker(context, rule, grammar).make();
}

std::vector<Expr> domain_atoms(Context& context, const RuleInstance& rule) {
  std::vector<Expr> atoms;
  const auto require = [&](Expr operand, Op op, std::int64_t bound) {
    const Expr atom = context.binary(op, operand, number_in(context, operand.type(), bound));
    if (operand.op() != Op::Literal && std::ranges::count(atoms, atom) == 0) atoms.push_back(atom);
  };
  for (const Expr e : parts_of(std::vector{rule.left, rule.right})) {
    if (is_shift(e.op())) {
      require(e[1], Op::Ge, 0);
      require(e[1], Op::Lt, bit_width(is_index(e.type()) ? Type::Int64 : e.type()));
    }
    if (e.op() == Op::Div && is_float(e.type())) require(e[1], Op::Ne, 0);
    if (const std::optional<Op> test = rules::domain_test_of(e)) require(e[0], *test, 0);
  }
  return atoms;
}

std::vector<Expr> in_reading_order(Context& context, std::vector<Expr> atoms, Operands variables) {
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    const Expr low = atoms[i];
    if (low.op() != Op::Ge || !is_integer(low[0].type())) continue;
    const auto high = std::ranges::find(atoms, context.binary(Op::Le, low[0], low[1]));
    if (high == atoms.end()) continue;
    atoms[i] = context.binary(Op::Eq, low[0], low[1]);
    atoms.erase(high);
  }
  const auto count_about = [&](Expr subject) {
    return std::ranges::count_if(atoms, [&](Expr atom) { return is_ordering(atom.op()) && atom[0] == subject; });
  };
  for (Expr& atom : atoms) {
    if (is_ordering(atom.op()) && count_about(atom[0]) == 1 && count_about(atom[1]) == 1 && is_lower_bound(atom))
      atom = context.binary(mirrored(atom.op()), atom[1], atom[0]);
  }
  stable_sort_by(atoms, [&](Expr atom) {
    const std::vector<Expr> used = variables_in({atom});
    const Expr* subject = used.empty() ? variables.end() : std::ranges::find(variables, used.front());
    return std::pair(subject, !is_lower_bound(atom));
  });
  for (std::size_t i = 0; i + 1 < atoms.size(); ++i) {
    const Expr low = atoms[i];
    if (is_lower_bound(low) && is_upper_bound(atoms[i + 1]) && atoms[i + 1][0] == low[0])
      atoms[i] = context.binary(mirrored(low.op()), low[1], low[0]);
  }
  return atoms;
}

}  // namespace tc::synthesis
