#include <tc/codegen/llvm/module/strides.h>

#include <algorithm>

namespace tc::llvm_module {
namespace {

using Kind = Stride::Kind;

constexpr Stride kArbitrary{Kind::Arbitrary};

Stride sum(Stride a, Stride b) {
  Stride result{std::max(a.kind, b.kind)};
  if (result.kind == Kind::Constant && __builtin_add_overflow(a.step, b.step, &result.step)) return kArbitrary;
  return result;
}

/// `factor` is empty if it is no constant.
Stride scaled(Stride a, std::optional<std::int64_t> factor) {
  if (a.kind != Kind::Constant) return a;
  if (!factor) return {Kind::Symbolic};
  return __builtin_mul_overflow(a.step, *factor, &a.step) ? kArbitrary : a;
}

Stride converted_to(Stride stride, Type from, Type to) {
  return stride.is_uniform() || (is_index(to) && holds_all_of(to, from)) ? stride : kArbitrary;
}

}  // namespace

Strides::Strides(Expr var, NameSet written) : written_(std::move(written)) {
  variables_[var.text()] = {var.type(), is_index(var.type()) ? Stride{Kind::Constant, 1} : kArbitrary};
}

Stride Strides::of(Expr e) {
  if (const auto found = known_.find(e); found != known_.end()) return found->second;
  const Stride stride = from_operands(e);
  return known_[e] = stride;
}

bool Strides::declare(Expr var, Expr value) {
  const Stride stride = converted(value, var.type());
  return variables_.try_emplace(var.text(), var.type(), stride).second;
}

Stride Strides::converted(Expr e, Type type) { return converted_to(of(e), e.type(), type); }

Stride Strides::from_operands(Expr e) {
  if (e.op() == Op::Var) {
    // One from outside the loop is noted too, so that `declare` sees a let that hides it.
    const auto& [type, stride] = variables_.try_emplace(e.text(), e.type(), Stride{}).first->second;
    return converted_to(stride, type, e.type());
  }
  bool is_uniform = e.op() != Op::Load || !written_.contains(e.text());
  for (const Expr operand : e.operands()) is_uniform = of(operand).is_uniform() && is_uniform;
  if (is_uniform) return {};
  if (!is_index(e.type())) return kArbitrary;
  const auto operand = [&](std::size_t i) { return converted(e[i], e.type()); };
  const auto constant = [&](std::size_t i) {
    return holds_all_of(e.type(), e[i].type()) ? constant_in(e[i]) : std::nullopt;
  };
  switch (e.op()) {
    case Op::Cast:
      return operand(0);
    case Op::Neg:
      return scaled(operand(0), -1);
    case Op::Add:
      return sum(operand(0), operand(1));
    case Op::Sub:
      return sum(operand(0), scaled(operand(1), -1));
    case Op::Mul:
      if (operand(0).is_uniform()) return scaled(operand(1), constant(0));
      return operand(1).is_uniform() ? scaled(operand(0), constant(1)) : kArbitrary;
    case Op::Shl: {
      const std::int64_t count = constant(1).value_or(-1);
      return count >= 0 && count < bit_width(e.type()) - 1 ? scaled(operand(0), std::int64_t{1} << count) : kArbitrary;
    }
    default:
      return kArbitrary;
  }
}

}  // namespace tc::llvm_module
