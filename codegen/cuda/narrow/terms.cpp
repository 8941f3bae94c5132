#include <tc/codegen/cuda/narrow/terms.h>

#include <utility>

#include <tc/ir/eval/operations.h>

namespace tc::cuda {
namespace {

/// The arms of a select are rewritten afresh under its condition, down to this many levels.
constexpr int kMostOpenSelects = 3;

bool is_long(Type type) { return is_integer(type) && bit_width(type) == 64; }

/// Whether `op` is defined in int32 wherever it is in 64 bits, given that its operands and result fit.
bool stays_defined(Op op, const Range& a, const Range& b) {
  if (is_shift(op)) return b.high < 32;
  return !is_division(op) || a.low >= -kInt32Max || b.is_natural();
}

}  // namespace

Term Terms::of(Expr expr, Type type) {
  decltype(made_)().swap(made_);
  return convert(term(expr), type);
}

void Terms::assume(Expr condition, bool truth) {
  decltype(made_)().swap(made_);
  learn(condition, truth);
}

void Terms::learn(Expr condition, bool truth) {
  guards.learn(condition, truth, [this](Expr part) { return term(part).range; });
}

Expr Terms::in_type(Expr value, Type type) {
  if (value.type() == type) return value;
  if (value.op() == Op::Literal) {
    if (const std::optional<Value> same = tc::convert(value.value(), type)) return context_.literal(*same);
  }
  // Narrowing wraps, so it undoes a cast from any integer of its own width.
  const bool undoes = value.op() == Op::Cast && value[0].type() == type && is_integer(type) &&
                      is_integer(value.type()) && bit_width(value.type()) >= bit_width(type);
  return undoes ? value[0] : context_.cast(type, value);
}

Term Terms::fitted(Expr value, Type type, Range range) {
  const bool narrows = is_long(type) && (value.type() == Type::Int32 || tests_.admit(range));
  return {in_type(value, narrows ? Type::Int32 : type), std::move(range)};
}

Term Terms::convert(const Term& from, Type type) {
  const bool is_whole = is_integer(from.value.type()) || from.value.type() == Type::Bool;
  if (is_whole && is_integer(type) && from.range.lies_in(type)) return fitted(from.value, type, from.range);
  return {in_type(from.value, type), Range::of(type)};
}

const Term& Terms::term(Expr expr) {
  if (const auto found = made_.find(expr); found != made_.end()) return found->second;
  const bool has_own_arms = expr.op() == Op::Select && open_selects_ < kMostOpenSelects;
  for (std::size_t i = 0; i < (has_own_arms ? 1 : expr.operands().size()); ++i) term(expr[i]);
  return remember(expr);
}

// Kept out of `term`, so that recursion takes little stack.
[[gnu::noinline]] const Term& Terms::remember(Expr expr) {
  Term made = make(expr);
  if (is_index(expr.type())) made = fitted(made.value, expr.type(), guards.refined(expr, made.range));
  return made_.emplace(expr, std::move(made)).first->second;
}

Term Terms::make(Expr expr) {
  const Op op = expr.op();
  const Type type = expr.type();
  if (op == Op::Var) {
    const Term* meaning = variables.find(expr.text());
    if (meaning == nullptr) throw Error("'" + std::string(expr.text()) + "' is not declared");
    return convert(*meaning, type);
  }
  if (op == Op::Cast) return convert(term(expr[0]), type);
  if (op == Op::Load) return {load(expr), Range::of(type)};
  if (is_comparison(op)) return {comparison(expr), Range::of(type)};
  if (op == Op::Select) return select(expr);
  if (is_integer(type)) {
    if (op == Op::Literal) {
      const Wide number = is_signed(type) ? Wide{expr.value().as_int()} : Wide{expr.value().bits};
      return fitted(context_.literal(expr.value()), type, Range::exactly(number));
    }
    if (op >= Op::Neg && op <= Op::Shr) return arithmetic(op, expr);
    if (op == Op::Call && expr.function() == Function::Mod) return arithmetic(Op::FloorMod, expr);
    if (op == Op::Call && expr.function() == Function::Remainder) return arithmetic(Op::Mod, expr);
  }
  return {as_it_was(expr), Range::of(type)};
}

Expr Terms::as_it_was(Expr expr) {
  std::vector<Expr> operands;
  for (const Expr operand : expr.operands()) operands.push_back(in_type(term(operand).value, operand.type()));
  return context_.with_operands(expr, operands);
}

Expr Terms::operation(Op op, Type type, const Term& a, const Term& b) {
  if (op == Op::Neg || op == Op::BitNot) return context_.unary(op, in_type(a.value, type));
  if (type == Type::Int32 && is_division(op) && a.range.is_natural() && b.range.is_natural()) {
    const Op plain = op == Op::Div || op == Op::FloorDiv ? Op::Div : Op::Mod;
    return in_type(operation(plain, Type::UInt32, a, b), type);
  }
  return context_.binary(op, in_type(a.value, type), in_type(b.value, type));
}

Term Terms::arithmetic(Op op, Expr expr) {
  const Type type = expr.type();
  const Term a = convert(term(expr[0]), type);
  const Term b = convert(term(expr[expr.operands().size() - 1]), type);
  Range range = result_range(op, type, a.range, b.range);
  if (is_long(type) && a.is_int32() && b.is_int32() && stays_defined(op, a.range, b.range) && tests_.admit(range)) {
    ++narrowed_count;
    return {operation(op, Type::Int32, a, b), std::move(range)};
  }
  return fitted(operation(op, type, a, b), type, std::move(range));
}

Term Terms::arm(Expr select, bool truth) {
  const Expr chosen = select[truth ? 1 : 2];
  if (open_selects_ >= kMostOpenSelects) return convert(term(chosen), select.type());
  const Guards::Scope scope(guards);
  learn(select[0], truth);
  decltype(made_) outside = std::exchange(made_, {});
  ++open_selects_;
  Term result = convert(term(chosen), select.type());
  --open_selects_;
  made_ = std::move(outside);
  return result;
}

Term Terms::select(Expr expr) {
  const Expr condition = term(expr[0]).value;
  const Term a = arm(expr, true);
  const Term b = arm(expr, false);
  const Type type = a.is_int32() && b.is_int32() ? Type::Int32 : expr.type();
  return {context_.select(condition, in_type(a.value, type), in_type(b.value, type)), either(a.range, b.range)};
}

Expr Terms::comparison(Expr expr) {
  const Term a = convert(term(expr[0]), operand_type(expr));
  const Term b = convert(term(expr[1]), operand_type(expr));
  const Type type = a.is_int32() && b.is_int32() ? Type::Int32 : operand_type(expr);
  return context_.binary(expr.op(), in_type(a.value, type), in_type(b.value, type));
}

Expr Terms::load(Expr expr) {
  std::vector<Expr> indices;
  for (const Expr index : expr.operands()) indices.push_back(term(index).value);
  const std::vector<Expr>* shape = extents.find(std::string(expr.text()));
  if (shape != nullptr && indices.size() > 1 && shape->size() == indices.size()) {
    // Each index lies within its dimension, so it and every partial offset are below the buffer's size.
    Expr offset = in_type(indices[0], Type::Int32);
    for (std::size_t axis = 1; axis < indices.size(); ++axis) {
      offset = context_.binary(Op::Add, context_.binary(Op::Mul, offset, (*shape)[axis]),
                               in_type(indices[axis], Type::Int32));
    }
    indices = {offset};
    ++narrowed_count;
  }
  return context_.load(expr.text(), expr.type(), indices);
}

}  // namespace tc::cuda
