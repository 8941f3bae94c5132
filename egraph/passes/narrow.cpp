#include <algorithm>
#include <limits>
#include <unordered_set>

#include <tc/egraph/extract/sum_writer.h>
#include <tc/egraph/passes/passes.h>
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/cinn/names.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {
namespace {

/// The least int32 is left out too, so that no quotient or negation of narrowed values can overflow.
constexpr std::int64_t kLargest = std::numeric_limits<std::int32_t>::max();

/// Each operation takes a proof, and each guard a walk of its own.
constexpr std::size_t kLargestExpression = 600;

/// Whether `e` gives the same number in int32 as in int64, as long as it and its operands fit.
bool ignores_width(Expr e) {
  const Operands all = e.operands();
  const bool shifts = is_shift(e.op());
  if (shifts && static_cast<std::uint64_t>(constant_in(e[1]).value_or(-1)) > 30) return false;
  const bool is_operator = e.op() == Op::Neg || (e.op() >= Op::BitNot && e.op() <= Op::Ge) || e.op() == Op::Select;
  return is_operator && std::all_of(all.begin() + (e.op() == Op::Select ? 1 : 0), all.end(),
                                    [](Expr operand) { return is_index(operand.type()); });
}

/// A GPU pays twice or more for each operation on 64 bits. A CPU pays only for division, and addresses in 64 bits
/// anyway.
class Narrower : public ScopedWalk {
 public:
  Narrower(const PassContext& pass, const Program& program)
      : ScopedWalk(pass), pass_(pass), narrows_all_(pass.target == Target::Cuda) {
    const FunctionDef* function = program.stmts.size() == 1 ? program.stmts.front().as<FunctionDef>() : nullptr;
    for (const auto& [name, declaration] : free_names(program)) {
      const auto declares = [&](const Parameter& parameter) {
        return parameter.name == name && is_known(parameter.type);
      };
      const bool is_declared = std::ranges::count(options_.declared, name) > 0 ||
                               (function != nullptr && std::ranges::any_of(function->parameters, declares));
      if (declaration.type == Type::Int32 && !is_declared && !is_thread_index_name(name))
        guessed_.insert(context_.var(name, Type::Int32).text());
    }
  }

 private:
  void handle(Stmt stmt, StatementList& list) override {
    if (!narrowed_.empty()) edit_exprs(stmt, [this](Expr& e) { e = substitute(context_, e, narrowed_); });
    For* loop = stmt.as<For>();
    if (loop != nullptr && (is_guessed(loop->begin) || is_guessed(loop->end))) guessed_.insert(loop->var.text());
    Expr counter;
    if (loop != nullptr && loop->kind != LoopKind::ThreadBind &&
        retype(loop->var, {&loop->begin, &loop->end}, counter)) {
      ScopedWalk::handle(std::move(stmt), list);
      // A sibling loop may have the same name.
      narrowed_.erase(counter);
      return;
    }
    if (Let* let = stmt.as<Let>();
        let != nullptr && let->value && let->value.type() == Type::Int64 && !pass_.exported.contains(let->var.text())) {
      retype(let->var, {&let->value}, counter);
    }
    ScopedWalk::handle(std::move(stmt), list);
  }

  /// Makes `var` an int32 if all of `values` fit. `wide` gets what it was.
  bool retype(Expr& var, std::initializer_list<Expr*> values, Expr& wide) {
    const auto can_narrow = [this](const Expr* value) {
      return is_index(value->type()) && !has_events(*value) && !is_guessed(*value) && fits(*value);
    };
    if (!narrows_all_ || var.type() != Type::Int64 || !std::ranges::all_of(values, can_narrow)) return false;
    for (Expr* value : values) *value = with_type(context_, *value, Type::Int32);
    wide = std::exchange(var, context_.var(var.text(), Type::Int32));
    narrowed_.emplace(wide, context_.cast(Type::Int64, var));
    note_change();
    return true;
  }

  void change(Expr& e, Role role) override {
    if (role == Role::Size || printed_size(e, kLargestExpression) == kLargestExpression || is_guessed(e)) return;
    if (!narrows_all_ && std::ranges::none_of(parts_of(e), is_division, &Expr::op)) return;
    quotients_.clear();
    const Expr result = like(narrowed(e), e);
    if (std::exchange(e, result) != result) note_change();
  }

  bool is_guessed(Expr e) const { return !guessed_.empty() && mentions_any(e, guessed_); }

  bool fits(Expr e) {
    if (const std::optional<std::int64_t> number = constant_in(e)) return *number >= -kLargest && *number <= kLargest;
    return proves(Op::Le, e, kLargest) && proves(Op::Ge, e, -kLargest);
  }

  /// `made` in the type of `original`, whose value it has.
  Expr like(Expr made, Expr original) {
    return made.type() == original.type() ? made : with_type(context_, made, original.type());
  }

  /// The value of `e`. If that is an int32 or int64, it may come in the other of the two.
  Expr narrowed(Expr e) {
    if (e.operands().empty()) return e;
    std::vector<Expr> operands;
    for (std::size_t i = 0; i < e.operands().size(); ++i) {
      const Scope::Nested nested(scope_);
      if (is_guarded(e, i) && !e.has_extern()) scope_.assume({e[0], guard_truth(e, i)});
      operands.push_back(narrowed(e[i]));
    }
    if (e.op() == Op::Load && !has_events(e)) return context_.with_operands(e, operands);
    if (e.op() == Op::Cast && is_index(e[0].type()) && is_known(e.type())) {
      return e.type() == Type::Int64 || e.type() == operands[0].type() ? operands[0]
                                                                       : context_.cast(e.type(), operands[0]);
    }
    if (ignores_width(e) && !has_events(e)) {
      if (is_division(e.op()) && proves(Op::Ge, e[0], 0) && proves(Op::Ge, e[1], 0)) return without_sign(e, operands);
      if (const Expr narrow = in_int32(e, operands)) return narrow;
    }
    for (std::size_t i = 0; i < operands.size(); ++i) operands[i] = like(operands[i], e[i]);
    return context_.with_operands(e, operands);
  }

  Expr in_int32(Expr e, std::vector<Expr> operands) {
    if (operand_type(e) != Type::Int64 || (!narrows_all_ && !is_division(e.op()))) return {};
    const std::size_t first = e.op() == Op::Select ? 1 : 0;
    for (std::size_t i = first; i < operands.size(); ++i) {
      const bool is_narrow = operands[i].type() == Type::Int32 && !is_division(e.op());
      if (!is_narrow && !fits(e[i])) return {};
    }
    const bool may_grow = can_overflow(e.op());
    if (may_grow && !fits(e)) return {};
    if (first == 1) operands[0] = like(operands[0], e[0]);
    for (std::size_t i = first; i < operands.size(); ++i) operands[i] = with_type(context_, operands[i], Type::Int32);
    return context_.with_operands(e, operands);
  }

  /// Both operands are at least 0, so every kind of division agrees.
  Expr without_sign(Expr e, const std::vector<Expr>& operands) {
    const auto is_small = [&](std::size_t i) { return operands[i].type() == Type::Int32 || fits(e[i]); };
    const bool is_narrow = is_small(0) && is_small(1);
    const Type type = is_narrow ? Type::UInt32 : Type::UInt64;
    const auto unsigned_form = [&](Expr operand) { return converted(context_, without_own_cast(operand), type); };
    // Beside a uint32, an int32 literal converts; and the two print alike.
    const std::optional<std::int64_t> number = constant_in(operands[1]);
    const Expr divisor =
        number ? context_.integer(is_narrow ? Type::Int32 : type, *number) : unsigned_form(operands[1]);
    const Op op = e.op() == Op::Div || e.op() == Op::FloorDiv ? Op::Div : Op::Mod;
    const Expr result = context_.binary(op, unsigned_form(operands[0]), divisor);
    return *quotients_.insert(context_.cast(is_narrow && narrows_all_ ? Type::Int32 : e.type(), result)).first;
  }

  /// The cast that `without_sign` puts around its result keeps the value.
  Expr without_own_cast(Expr e) const {
    e = without_widening(e);
    return e.op() == Op::Cast && quotients_.contains(e) ? e[0] : e;
  }

  const PassContext& pass_;
  bool narrows_all_;
  /// Names that are int32 only because the text does not say. They may be wider, so no cast may rest on that.
  NameSet guessed_;
  std::unordered_set<Expr> quotients_;
  /// The variables that have become int32, and what stands for them.
  std::unordered_map<Expr, Expr> narrowed_;
};

}  // namespace

bool narrow(PassContext& pass, Program& program) { return Narrower(pass, program).run(program); }

}  // namespace tc::egraph
