#include <tc/egraph/graph/wrapping.h>

#include <array>
#include <boost/container/small_vector.hpp>

#include <tc/egraph/budget.h>
#include <tc/egraph/graph/normal_form.h>

// Unsigned and narrow integers have no rules of their own. Each such value has a *number*, the unbounded integer that
// it stands for, and each operation on them is loaded a second time, as the same operation on numbers:
//
//   a + b  in uint32      equals   uint32(A + B),  where A and B are the numbers of a and b
//   its number            equals   floormod(A + B, 2^32),  or just A + B where the ranges show that it fits
//
// So the rules for `int` apply, and those for `floormod` find out when nothing wraps. The low bits of a sum, a product
// or a bit operation depend only on the low bits of the operands, so there the inner remainders are left out:
// `(x + y) - (y + z)` is `uint32(X - Z)`, with no condition.
//
// The invariant is that a number is exact and lies in the range of its type. 2^64 is too large to be a divisor here, so
// the number of a uint64 that may have wrapped stays an atom.
namespace tc::egraph {
namespace {

constexpr int kWidest = 64;

/// The value nearest to 0 that has the same low `width` bits.
std::int64_t low_bits(std::int64_t n, int width) {
  const int unused = kWidest - width;
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(n) << unused) >> unused;
}

/// What the term's atom has wrapped, if the wrapping does not show in the low `width` bits of the term.
std::optional<Form> before_wrapping(EGraph& graph, const Term& term, int width) {
  const Node node = graph.head(term.id);
  if (is_remainder(node.shape.op) && graph.is_constant(node.operands[1].id)) {
    const Wide period = Wide{graph.head(node.operands[1].id).operands.constant} * term.coefficient;
    return period % (Wide{1} << width) == 0 ? std::optional(graph.form(node.operands[0].id)) : std::nullopt;
  }
  if (node.shape.op != Op::Cast || !is_integer(node.shape.domain) || bit_width(node.shape.exact) < width) return {};
  const Form operand = graph.form(node.operands[0].id);
  if (node.shape.domain == kInt) return operand;
  if (!node.shape.is_number()) return number_of(graph, operand, node.shape.domain);
  const Node& value = graph.head(operand.id);
  if (value.shape.op == Op::Literal) return Form::of_constant(static_cast<std::int64_t>(value.shape.payload));
  const bool is_wrapped = value.shape.is_wrap() && bit_width(value.shape.sort) >= width;
  return is_wrapped ? std::optional(graph.form(value.operands[0].id)) : std::nullopt;
}

/// The number that `type` makes of `number`, if that can be said without a cast.
std::optional<Form> wrapped_number(EGraph& graph, const Form& number, Type type) {
  if (graph.range(number).fits(type)) return number;
  const Form low = residue(graph, number, bit_width(type));
  if (type == Type::UInt64) return graph.range(low).fits(type) ? std::optional(low) : std::nullopt;
  const Form least = Form::of_constant(static_cast<std::int64_t>(Range::of_type(type).lo));
  const Form period = Form::of_constant(std::int64_t{1} << bit_width(type));
  const Form above_least = graph.scratch().add(low, least, -1);
  const Range periods = range_of(Op::FloorDiv, graph.range(above_least), graph.range(period));
  if (periods.is_point()) return graph.scratch().add(low, period, checked_mul(periods.remainder, -1));
  return graph.scratch().add(build(graph, Shape::plain(Op::FloorMod, kInt), {above_least, period}), least);
}

/// The class of `number` converted to `type`. Its own number is made to say what the conversion does.
ClassId wrap(EGraph& graph, const Form& number, Type type, bool is_known_to_fit = false) {
  const std::optional<Form> exact = is_known_to_fit ? number : wrapped_number(graph, number, type);
  const ClassId known = exact ? graph.intern(*exact) : kNone;
  const Form value = converted(graph, number, kInt, type);
  if (exact) graph.merge(graph.intern(number_of(graph, value, type)), known, Prefer::Result);
  return graph.find(value.id);
}

ClassId lifted_cast(EGraph& graph, const Form& value, Type from, Type to) {
  if (!is_integer(to) || (!is_integer(from) && from != Type::Bool) || (!wraps(from) && !wraps(to))) return kNone;
  const Form number = number_of(graph, value, from);
  if (wraps(to)) return wrap(graph, number, to);
  if (graph.range(number).fits(to)) return graph.intern(number);
  return to == Type::Int32 ? graph.intern(converted(graph, number, kInt, to)) : kNone;
}

/// Two values are equal if their difference has no low bits, so terms cancel between the sides although they may wrap.
ClassId lifted_equality(EGraph& graph, Op op, const Form& difference, Type type) {
  const Form low = residue(graph, difference, bit_width(type));
  const Wide largest = std::min((Wide{1} << bit_width(type)) - 1, kUnbounded - 1);
  if (graph.range(low).within(Range::between(-largest, largest))) return test(graph, op, low);
  const ClassId exact = test(graph, op, difference);
  FormArena& arena = graph.scratch();
  const Form right = arena.scaled(arena.filter(low, [](const Term& term) { return term.coefficient < 0; }), -1);
  const ClassId a = wrap(graph, arena.add(low, right), type);
  const ClassId b = wrap(graph, right, type);
  graph.merge(exact, build(graph, Shape::test(op, type), {graph.atom(a), graph.atom(b)}).id, Prefer::Older);
  return graph.find(exact);
}

}  // namespace

Form number_of(EGraph& graph, const Form& value, Type type) {
  if (type != Type::UInt64) return converted(graph, value, type, kInt);
  return build(graph, {Op::Cast, kInt, type, type}, {value});
}

Form residue(EGraph& graph, const Form& sum, int width) {
  FormArena& arena = graph.scratch();
  Form opened = sum;
  for (const Term& term : sum) {
    // A long sum stays wrapped, or each of its prefixes would be flattened.
    const std::optional<Form> inner = before_wrapping(graph, term, width);
    if (!inner || inner->size > kLongestFlatList) continue;
    opened = arena.add(opened, arena.add(*inner, graph.atom(term.id), -1), low_bits(term.coefficient, width));
  }
  boost::container::small_vector<Term, 8> terms;
  for (const Term& term : opened) terms.push_back({term.id, low_bits(term.coefficient, width)});
  return arena.collect({terms.data(), terms.size()}, low_bits(opened.constant, width));
}

ClassId lifted(EGraph& graph, Expr e, std::span<const Form> operands) {
  const Op op = e.op();
  if (op == Op::Cast) return lifted_cast(graph, operands[0], e[0].type(), e.type());
  const Type type = operand_type(e);
  if (!wraps(type) || (!is_numeric(op) && !is_comparison(op) && op != Op::Select)) return kNone;

  std::array<Form, 3> numbers;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (op == Op::Select && i == 0) {
      numbers[i] = converted(graph, operands[i], e[i].type(), Type::Bool);
      continue;
    }
    const bool converts = e[i].type() != type;
    numbers[i] =
        number_of(graph, converts ? graph.atom(lifted_cast(graph, operands[i], e[i].type(), type)) : operands[i], type);
  }
  // Converting one operand may have merged the class of another.
  for (std::size_t i = 0; i < operands.size(); ++i) {
    numbers[i] = graph.flattened(numbers[i]);
    if (keeps_low_bits(op, i) && !numbers[i].is_constant()) numbers[i] = residue(graph, numbers[i], bit_width(type));
  }
  if (is_ordering(op)) return test(graph, Op::Ge, tested(graph, op, numbers[0], numbers[1]));
  if (is_comparison(op)) return lifted_equality(graph, op, tested(graph, op, numbers[0], numbers[1]), type);
  const std::span<const Form> given(numbers.data(), operands.size());
  const std::optional<Form> arithmetic = as_arithmetic(graph, op, given);
  return wrap(graph, arithmetic ? *arithmetic : build_integer(graph, op, given), type,
              is_unsigned(type) && (is_min_or_max(op) || is_division(op)));
}

}  // namespace tc::egraph
