#include <tc/egraph/match/compiler.h>

#include <algorithm>
#include <optional>

#include <tc/egraph/graph/normal_form.h>
#include <tc/egraph/match/spellings.h>
#include <tc/egraph/match/sum_planner.h>

// Compiles the left side of a rule into a program for the matcher. The graph holds only normal forms, so the pattern is
// first read the same way: arithmetic becomes a list of summands, `a < b` becomes `b - a - 1 >= 0`, and nested `min`,
// `max`, `and` and `or` become one list. Operators are compiled from the root down. Sums are queued for the SumPlanner,
// which calls back here for the operators inside them.
//
// The first occurrence of a variable to be compiled binds it to a register, and each later one uses that value. So no
// step reads a variable before an earlier step has bound it.
//
// For example, `floordiv(floordiv(x, a) + y, b)` loads the root's operands and binds `b`. It then tries each term of
// the dividend that has a floordiv node, binds `x` and `a` to that node's operands, checks that the term's coefficient
// is 1, and gives the other terms to `y`. The compiler also records that the pattern needs a floordiv below its root,
// so that the runner can skip most nodes without starting the program.
namespace tc::egraph {
namespace {

class Compiler {
 public:
  Compiler(Context& context, const Rewrite& rewrite, Guards guards) : assembler_(context, rewrite, guards) {}

  std::optional<MatchProgram> compile(Expr left) && {
    if (!match_root(assembler_.explicit_form(left))) return std::nullopt;
    is_near_ = false;
    sums_.plan();
    for (const auto& [source, value] : waiting_) {
      assembler_.emit({.step = Step::Equals, .in = source, .value = assembler_.template_of(value)});
    }
    return std::move(assembler_).finish();
  }

 private:
  bool is_constant(Expr e) const { return assembler_.is_constant(e); }

  std::vector<Summand> summands_of(std::initializer_list<std::pair<Expr, std::int64_t>> parts) const {
    std::vector<Summand> summands;
    for (const auto& [e, scale] : parts)
      add_summands(e, scale, [this](Expr part) { return is_constant(part); }, summands);
    return summands;
  }

  /// The summands of what the integer comparison `e` compares with 0.
  std::vector<Summand> tested_summands(Expr e) {
    const bool is_less = e.op() == Op::Lt || e.op() == Op::Le;
    const Expr margin = assembler_.context().integer(kInt, e.op() == Op::Lt || e.op() == Op::Gt ? 1 : 0);
    return summands_of({{e[is_less ? 1 : 0], 1}, {e[is_less ? 0 : 1], -1}, {margin, -1}});
  }

  /// Adds the operators of `e` to the masks by which the runner skips a rule. With `is_near`, only sums and products
  /// lie between `e` and the root.
  void note_operators(Expr e, bool is_near) {
    if (e.op() == Op::Var || is_constant(e)) return;
    if (is_arithmetic(e)) {
      note_operators(summands_of({{e, 1}}), is_near);
      return;
    }
    const OpMask mask = mask_of(shape_of(e).op);
    assembler_.program().deep |= mask;
    assembler_.program().twice |= is_near ? mask & assembler_.program().near : 0;
    assembler_.program().near |= is_near ? mask : 0;
    note_operands(e, false);
  }

  void note_operators(const std::vector<Summand>& summands, bool is_near) {
    for (const Summand& summand : summands) {
      for (const Expr factor : summand.factors) note_operators(factor, is_near);
    }
  }

  void note_operands(Expr e, bool is_near) {
    if (shape_of(e).is_integer_test()) {
      note_operators(tested_summands(e), is_near);
    } else {
      for (const Expr operand : operands_of(e)) note_operators(operand, is_near);
    }
  }

  /// Returns false if the normal form of the pattern is only a variable or a constant, which leaves nothing to match.
  bool match_root(Expr left) {
    if (left.op() == Op::Var || is_constant(left)) return false;
    Shape& root = assembler_.program().root;
    if (!is_arithmetic(left)) {
      root = shape_of(left);
      note_operands(left, true);
      match_node(kRootRegister, left);
      return true;
    }
    const std::vector<Summand> summands = summands_of({{left, 1}});
    if (std::all_of(summands.begin(), summands.end(), [](const Summand& summand) { return summand.factors.empty(); }))
      return false;
    const std::vector<Expr>& factors = summands[0].factors;
    const bool is_single = summands.size() == 1 && summands[0].coefficient == 1;
    if (is_single && factors.size() == 1) return match_root(factors[0]);
    note_operators(summands, true);
    if (is_single && std::none_of(factors.begin(), factors.end(), [this](Expr e) { return is_constant(e); })) {
      root = Shape::plain(Op::Mul, kInt);
      match_list(kRootRegister, root, factors);
    } else {
      root = Shape::plain(Op::Add, kInt);
      sums_.add(kRootRegister, summands, SumPlanner::Role::Root, true);
    }
    return true;
  }

  void match(Register source, Expr e) {
    const bool is_whole = e.op() == Op::Var || is_constant(e);
    if (is_whole && assembler_.is_bound(e)) {
      assembler_.emit({.step = Step::Equals, .in = source, .value = assembler_.template_of(e)});
    } else if (e.op() == Op::Var) {
      assembler_.bind(e, source);
    } else if (is_arithmetic(e)) {
      sums_.add(source, summands_of({{e, 1}}), SumPlanner::Role::Operand, is_near_);
    } else if (is_whole) {
      waiting_.emplace_back(source, e);
    } else {
      const bool was_near = std::exchange(is_near_, false);
      match_node(source, e);
      is_near_ = was_near;
    }
  }

  /// The operands as a node would hold them: flattened for a flat operator, and swapped for `>` and `>=`.
  static std::vector<Expr> operands_of(Expr e) {
    const Shape shape = shape_of(e);
    std::vector<Expr> operands;
    for (const Expr operand : e.operands()) {
      const bool is_nested = shape.is_flat() && operand.op() == e.op();
      for (const Expr inner : is_nested ? operands_of(operand) : std::vector{operand}) operands.push_back(inner);
    }
    if (e.op() == Op::Gt || e.op() == Op::Ge) std::swap(operands[0], operands[1]);
    return operands;
  }

  void match_node(Register source, Expr e) {
    const Shape shape = shape_of(e);
    const std::vector<Expr> operands = operands_of(e);
    if (shape.commutes()) {
      match_list(source, shape, operands);
      return;
    }
    const Register first = assembler_.new_register();
    assembler_.emit({.step = Step::EachNode, .in = source, .out = first, .shape = shape});
    if (shape.is_integer_test()) {
      sums_.add(first, tested_summands(e), SumPlanner::Role::Tested, is_near_, shape.op != Op::Ge);
      return;
    }
    for (std::size_t i = 1; i < operands.size(); ++i) assembler_.new_register();
    // Variables go first: binding one needs no search, and the other operands can then be matched against it.
    for (const bool variables_turn : {true, false}) {
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if ((operands[i].op() == Op::Var) == variables_turn) match(static_cast<Register>(first + i), operands[i]);
      }
    }
  }

  /// The variable that takes all operands which the rest of the pattern leaves over. One that occurs nowhere else on
  /// the left is preferred. At the root no other will do, since leftover operands can go beside the result there.
  std::vector<Expr>::iterator taker_among(std::vector<Expr>& operands, bool is_root) const {
    auto taker = operands.end();
    for (auto it = operands.begin(); it != operands.end(); ++it) {
      if (it->op() != Op::Var || is_constant(*it)) continue;
      const bool has_lone_taker = taker != operands.end() && assembler_.occurrences(*taker) == 1;
      if (assembler_.occurrences(*it) == 1 || (!is_root && !has_lone_taker)) taker = it;
    }
    return taker;
  }

  /// Matches the operands of a commutative operator in any order, by picking each from those that are still left.
  void match_list(Register source, const Shape& shape, std::vector<Expr> operands) {
    const bool is_root = source == kRootRegister;
    Register list = source;
    if (!is_root) {
      list = assembler_.new_register();
      assembler_.emit({.step = Step::EachList, .in = source, .out = list, .shape = shape});
    }
    const auto found = taker_among(operands, is_root);
    const Expr taker = found == operands.end() ? Expr() : *found;
    if (taker) operands.erase(found);
    std::partition(operands.begin(), operands.end(), [this](Expr e) { return e.op() != Op::Var || is_constant(e); });
    for (const Expr operand : operands) {
      const Register picked = assembler_.new_register();
      const Register rest = assembler_.new_register();
      assembler_.emit({.step = Step::EachOperand, .in = std::exchange(list, rest), .out = picked, .rest = rest});
      match(picked, operand);
    }
    if (taker) {
      const Register joined = assembler_.new_register();
      assembler_.emit({.step = Step::JoinList, .in = list, .out = joined, .shape = shape});
      match(joined, taker);
    } else if (is_root) {
      assembler_.program().leftover = list;
    } else {
      assembler_.emit({.step = Step::IsZero, .in = list});
    }
  }

  Assembler assembler_;
  SumPlanner sums_{assembler_, [this](Register source, Expr e) { match(source, e); }};
  /// Whether the operands being compiled are the root's.
  bool is_near_ = true;
  /// Computed constants to compare once their variables are bound.
  std::vector<std::pair<Register, Expr>> waiting_;
};

}  // namespace

std::vector<MatchProgram> compile(Context& context, const Rewrite& rewrite, Guards guards) {
  try {
    std::vector<MatchProgram> programs;
    for (const Expr left : spellings_of(context, rewrite.left)) {
      if (std::optional<MatchProgram> program = Compiler(context, rewrite, guards).compile(left))
        programs.push_back(std::move(*program));
    }
    return programs;
  } catch (const TooLarge&) {
    throw Error("rule '" + rewrite.name + "': a coefficient on the left does not fit int64", rewrite.location);
  }
}

}  // namespace tc::egraph
