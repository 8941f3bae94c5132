#include <tc/ir/kernel/multipliers.h>

#include <algorithm>
#include <array>
#include <string>

#include <tc/ir/kernel/queries.h>
#include <tc/ir/kernel/range_walk.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

/// This many fit in the 4,096 bytes that every GPU has for them.
constexpr std::size_t kMostParameters = 512;

bool is_candidate(Expr e) {
  return (is_division(e.op()) || is_call_of(e, Function::Mod)) && is_integer(e.type()) && bit_width(e.type()) == 32 &&
         e[1].op() != Op::Literal;
}

std::string callee_for(Expr division) {
  const bool is_call = division.op() == Op::Call;
  const std::string kind = is_unsigned(division.type())         ? "unsigned_"
                           : is_call || is_floor(division.op()) ? "floor_"
                                                                : "signed_";
  return kind + (is_call || is_remainder(division.op()) ? "remainder" : "quotient");
}

/// Walks one kernel, and edits a copy.
class Divider {
 public:
  Divider(Context& context, Kernel& kernel) : context_(context), before_(kernel), after_(kernel) {}

  std::vector<Binding> run() && {
    std::vector<Stmt*> in_order;
    edit_all(after_.body.stmts, [&](Stmt& stmt) { in_order.push_back(&stmt); });
    auto next = in_order.begin();
    walk_.run({.statement = [&](const Stmt&) { edit(**next++); }});
    return std::move(lets_);
  }

 private:
  struct Reciprocal {
    Expr multiplier;
    Expr shift;
  };

  void edit(Stmt& stmt) {
    if (stmt.as<Assume>() != nullptr) return;
    Rebuilder rebuilt([this](Expr e, Operands operands) {
      const Reciprocal* by = is_candidate(e) ? reciprocal_of(converted(context_, e[1], e.type())) : nullptr;
      if (by == nullptr) return context_.with_operands(e, operands);
      const std::array arguments = {converted(context_, operands[0], e.type()),
                                    converted(context_, operands[1], e.type()), by->multiplier, by->shift};
      return context_.pure_call(callee_for(e), e.type(), {arguments.data(), arguments.size()});
    });
    edit_exprs(stmt, [&](Expr& e) { e = rebuilt(e); });
  }

  /// Null if the divisor may change in a launch, or is a constant, for which the compiler does as well.
  const Reciprocal* reciprocal_of(Expr divisor) {
    const Expr value = total_form(context_, before_, walk_.over_parameters(divisor));
    if (!value || std::ranges::count(parts_of(value), Op::Var, &Expr::op) == 0) return nullptr;
    if (const auto found = made_.find(value); found != made_.end()) return &found->second;
    if (after_.parameters.size() + 2 > kMostParameters) return nullptr;

    const auto number = [this](std::int64_t n) { return context_.integer(Type::UInt64, n); };
    const auto apply = [this](Op op, Expr a, Expr b) { return context_.binary(op, a, b); };
    const auto call = [this](Function function, Expr e) { return context_.call(function, e.type(), {&e, 1}); };
    const Expr magnitude = is_signed(value.type()) ? call(Function::Abs, context_.cast(Type::Int64, value)) : value;
    // A division by zero is never reached, so any multiplier serves for it.
    const Expr d = let("divisor", apply(Op::Max, context_.cast(Type::UInt64, magnitude), number(1)));
    const Expr bits = apply(Op::Sub, number(64), call(Function::Clz, apply(Op::Sub, d, number(1))));
    const Expr s = parameter("shift", bits);
    const Expr excess = apply(Op::Sub, apply(Op::Shl, number(1), s), d);
    const Expr m =
        parameter("multiplier", apply(Op::Add, apply(Op::Div, apply(Op::Shl, excess, number(32)), d), number(1)));
    return &(made_[value] = {m, s});
  }

  /// No name in a text has a `#`.
  Expr let(const std::string& stem, Expr value) {
    lets_.push_back({context_.var(stem + '#' + std::to_string(made_.size()), value.type()), value});
    return lets_.back().var;
  }

  Expr parameter(const std::string& stem, Expr value) {
    const Expr var = let(stem, context_.cast(Type::UInt32, value));
    after_.parameters.push_back({std::string(var.text()), var.type()});
    return var;
  }

  Context& context_;
  const Kernel before_;
  Kernel& after_;
  RangeWalk walk_{context_, before_};
  std::unordered_map<Expr, Reciprocal> made_;
  std::vector<Binding> lets_;
};

}  // namespace

std::vector<Binding> divide_by_multipliers(Context& context, Kernel& kernel) {
  if (std::ranges::none_of(parts_of(exprs_in(kernel.body.stmts)), is_candidate)) return {};
  return Divider(context, kernel).run();
}

}  // namespace tc
