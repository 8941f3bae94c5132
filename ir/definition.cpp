#include <tc/ir/definition.h>

#include <algorithm>
#include <bit>
#include <boost/unordered/unordered_flat_map.hpp>

#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

using Replacements = boost::unordered_flat_map<Expr, Expr>;

Expr expanded(Context& context, Expr expr, Replacements& done) {
  if (expr.operands().empty()) return expr;
  if (const auto found = done.find(expr); found != done.end()) return found->second;
  if (is_defined_call(expr)) {
    const Expr body = expanded(context, expand_call(context, expr), done);
    return done[expr] = body;
  }
  std::vector<Expr> operands;
  for (const Expr operand : expr.operands()) operands.push_back(expanded(context, operand, done));
  return done[expr] = std::ranges::equal(operands, expr.operands()) ? expr : context.with_operands(expr, operands);
}

}  // namespace

const Definition::Body* Definition::body_taking(Operands arguments) const {
  const auto takes = [](Expr parameter, Expr argument) {
    return parameter.type() == argument.type() || (parameter.type() == Type::Int64 && argument.type() == Type::Int32);
  };
  const auto found = std::ranges::find_if(
      bodies, [&](const Body& body) { return std::ranges::equal(body.parameters, arguments, takes); });
  return found == bodies.end() ? nullptr : &*found;
}

std::uint64_t Definition::code() const {
  return std::bit_cast<std::uintptr_t>(this) | static_cast<std::uint8_t>(Function::Defined);
}

const Definition& Definition::of(std::uint64_t code) {
  return *std::bit_cast<const Definition*>(static_cast<std::uintptr_t>(code) & ~(alignof(Definition) - 1));
}

Expr expand_call(Context& context, Expr call) {
  const Definition& definition = Definition::of(call);
  const Definition::Body* taking = definition.body_taking(call.operands());
  // A rule may have narrowed the arguments of a call that it typed as int64.
  const Definition::Body& body = taking != nullptr && taking->value.type() == call.type() ? *taking : definition.total;
  std::unordered_map<Expr, Expr> arguments;
  for (std::size_t i = 0; i < body.parameters.size(); ++i) {
    const Type type = body.parameters[i].type();
    // In the total meaning an int32 may be out of range, and a body that sees the width gets its low bits.
    const bool wraps = definition.sees_width && type == Type::Int32 && call[i].op() != Op::Literal;
    const Expr argument = wraps ? context.cast(Type::Int64, call[i]) : call[i];
    arguments[body.parameters[i]] = converted(context, argument, type);
  }
  return substitute(context, body.value, arguments);
}

Expr expand_calls(Context& context, Expr expr) {
  Replacements done;
  return expanded(context, expr, done);
}

}  // namespace tc
