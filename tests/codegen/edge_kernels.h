#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <tc/ir/eval/arguments.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/printer.h>

// Kernels that apply every operation of a type to every pair of edge values.
namespace tc::testing {

inline std::vector<Value> edge_values(Type type) {
  std::vector<Value> values;
  const auto add = [&](Value value) {
    const std::optional<Value> converted = convert(value, type);
    if (converted && std::ranges::find(values, *converted) == values.end()) values.push_back(*converted);
  };
  for (const int number : {0, 1, -1, 2, 3, -3, 7, -7, 15, 31, 63, 255, 2049}) add(Value::integer(Type::Int64, number));
  if (is_float(type)) {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    // The last two lie just above a tie of float16 and of bfloat16, where rounding twice goes wrong.
    for (const double number : {-0.0,
                                0.5,
                                -0.5,
                                2.5,
                                0.1,
                                65504.0,
                                65520.0,
                                0x1p-24,
                                0x1p-133,
                                0x1p-149,
                                0x1p-1074,
                                0x1p31,
                                -0x1p63,
                                0x1.fep127,
                                1e308,
                                kInfinity,
                                -kInfinity,
                                std::nan(""),
                                1 + 0x1p-11 + 0x1p-40,
                                1 + 0x1p-8 + 0x1p-40}) {
      add(Value::real(Type::Float64, number));
    }
    return values;
  }
  const std::uint64_t sign = std::uint64_t{1} << (bit_width(type) - 1);
  const std::uint64_t above_tie = (sign >> 1) + (sign >> 9) + 1;
  for (const std::uint64_t bits : {sign, sign - 1, sign + 1, above_tie, 0 - above_tie}) add({Type::UInt64, bits});
  return values;
}

/// Every operation on the variables `x` and `y` that is exact, or every one that is not.
inline std::vector<Expr> operations_on(Context& context, Type type, bool exact) {
  const std::vector<Expr> xy = {context.var("x", type), context.var("y", type), context.var("x", type)};
  std::vector<Expr> all;
  for (int i = 0; static_cast<Function>(i) < Function::BitCast; ++i) {
    const auto function = static_cast<Function>(i);
    const FunctionInfo& info = function_info(function);
    if (type == Type::Bool || info.domain == (is_float(type) ? Domain::Integer : Domain::Float)) continue;
    if (exact != (is_exact(function) || !is_float(type))) continue;
    all.push_back(context.call(function, info.returns_bool ? Type::Bool : type, Operands(xy.data(), info.arity)));
  }
  if (!exact) return all;
  for (const OpInfo& info : op_traits::kTable) {
    // A kernel's `%` does run on floats, for dumps that leave their types out.
    if (is_float(type) && needs_integers(info.op) && info.op != Op::Mod) continue;
    if (is_unary(info.op)) all.push_back(context.unary(info.op, xy[0]));
    if (is_binary(info.op)) all.push_back(context.binary(info.op, xy[0], xy[1]));
  }
  for (int i = 0; is_known(static_cast<Type>(i)); ++i) {
    const Expr other = context.cast(static_cast<Type>(i), xy[1]);
    all.insert(all.end(), {other, context.binary(Op::Sub, xy[0], other)});
    if (!can_bit_cast(type, other.type())) continue;
    // The way back shows what becomes of a NaN's payload.
    const Expr there = context.call(Function::BitCast, other.type(), Operands(xy.data(), 1));
    all.insert(all.end(), {there, context.call(Function::BitCast, type, Operands(&there, 1))});
  }
  all.push_back(context.select(xy[0], xy[1], xy[0]));
  all.push_back(context.binary(Op::Add, context.binary(Op::Mul, xy[0], xy[0]), xy[1]));
  all.push_back(context.binary(Op::Div, context.binary(Op::Add, xy[0], xy[1]), xy[1]));
  for (const Value value : edge_values(type)) all.push_back(context.binary(Op::Max, xy[0], context.literal(value)));
  return all;
}

/// A loop over the pairs, which stores each operation's result in a buffer of its own wherever it is defined.
class EdgeKernel {
 public:
  enum class Form : std::uint8_t { Plain, Lanes };

  EdgeKernel(Type type, bool exact, Form form = Form::Plain)
      : values_(edge_values(type)), count_(std::ssize(values_) * std::ssize(values_)) {
    For loop{index_, context_.integer(Type::Int32, 0), context_.integer(Type::Int32, count_)};
    for (const char* name : {"x", "y"}) {
      const Expr input =
          add_buffer(std::string(name) + 's', type, false, [&](const Valuation& pair) { return pair.at(name); });
      loop.body.stmts.push_back({Let{context_.var(name, type), input}});
    }
    for (const Expr operation : operations_on(context_, type, exact)) {
      const std::string name = to_string(operation) + " #" + std::to_string(arguments.size());
      const Expr defined = add_buffer("defined " + name, Type::Bool, false, [&](const Valuation& pair) {
        return Value::boolean(evaluate(operation, pair).value.has_value());
      });
      const Expr out =
          add_buffer(name, operation.type(), true, [&](const Valuation&) { return Value{operation.type(), 0}; });
      loop.body.stmts.push_back(form == Form::Lanes ? Stmt{Store{out, context_.select(defined, operation, out)}}
                                                    : Stmt{If{defined, Block{{Stmt{Store{out, operation}}}}}});
    }
    kernel.name = "edges";
    kernel.body.stmts.push_back({form == Form::Lanes ? in_lanes(std::move(loop)) : std::move(loop)});
  }

  Kernel kernel;
  std::vector<Argument> arguments;

 private:
  /// Five trips at a time. The last five overlap those before them.
  For in_lanes(For loop) {
    constexpr int kLanes = 5;
    const auto number = [&](std::int64_t value) { return context_.integer(Type::Int32, value); };
    const Expr tile = context_.var("t", Type::Int32);
    const Expr lane = context_.var("l", Type::Int32);
    const Expr first = context_.binary(Op::Min, context_.binary(Op::Mul, tile, number(kLanes)),
                                       number(std::max<std::int64_t>(count_ - kLanes, 0)));
    loop.body.stmts.insert(loop.body.stmts.begin(), Stmt{Let{index_, context_.binary(Op::Add, first, lane)}});
    const For lanes{lane,      number(0),           number(std::min<std::int64_t>(kLanes, count_)),
                    loop.body, LoopKind::Vectorize, std::to_string(kLanes)};
    return {tile, number(0), number((count_ / kLanes) + 1), Block{{Stmt{lanes}}}};
  }

  Expr add_buffer(const std::string& name, Type type, bool written,
                  const std::function<Value(const Valuation&)>& fill) {
    Array array(type, {count_});
    for (std::size_t i = 0; i < array.size(); ++i) {
      array.set(i, fill({{"x", values_[i / values_.size()]}, {"y", values_[i % values_.size()]}}));
    }
    arguments.emplace_back(std::move(array));
    kernel.parameters.push_back({name, type, std::vector{context_.integer(Type::Int32, count_)}, !written, written});
    kernel.parameters.back().declared = true;
    return context_.load(name, type, {&index_, 1});
  }

  Context context_;
  Expr index_ = context_.var("i", Type::Int32);
  std::vector<Value> values_;
  std::int64_t count_;
};

}  // namespace tc::testing
