#include <tc/egraph/graph/normal_form.h>

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>

#include <tc/egraph/budget.h>
#include <tc/egraph/graph/analysis.h>
#include <tc/egraph/graph/folding.h>
#include <tc/egraph/graph/wrapping.h>
#include <tc/ir/definition.h>
#include <tc/ir/eval/exact.h>

// The constructors that put a value into normal form before the graph sees it. As rules, associativity and
// commutativity would give a sum of n terms 2^n classes. Instead, the operands of integer sums, products, `min`,
// `max`, `&`, `|` and `^`, and of `and` and `or`, are flattened and sorted by class. Unless they are very long,
// spellings that differ only in order and grouping then hash to the same node.
//
// Integer sums stay linear forms, and get a class only when something needs one. Constant factors move out of a product
// into its coefficient, but a product of sums is not multiplied out. An integer comparison tests one value against 0. A
// new node whose range has only one value gives that constant. Floats are never regrouped.
//
//   (a + b) * 2 - b              becomes  2 * a + b
//   (2 * a + 2) * b              becomes  2 * p, where p is the product of a + 1 and b
//   min(min(a, 3), min(b, 5))    becomes  min(a, b, 3)
//   a < b                        becomes  b - a - 1 >= 0
namespace tc::egraph {
namespace {

using Terms = boost::container::small_vector<Term, 8>;

Form as_operands(const Terms& terms) { return {terms.data(), static_cast<std::uint32_t>(terms.size()), kNone, 0}; }

void sort_by_class(Terms& terms) {
  std::sort(terms.begin(), terms.end(), [](const Term& a, const Term& b) { return a.id < b.id; });
}

/// Appends the operands of the class's head if that has the same shape and there is room, and otherwise the class.
void append_flat(const EGraph& graph, const Shape& shape, ClassId id, Terms& terms) {
  const Node& representative = graph.head(id);
  if (representative.shape != shape || terms.size() + representative.operands.size > kLongestFlatList) {
    terms.push_back({id, 1});
    return;
  }
  for (const Term& inner : representative.operands) terms.push_back({graph.find(inner.id), 1});
}

/// A product is a coefficient times a list of factors.
Form build_product(EGraph& graph, std::span<const Form> operands) {
  const Shape shape = Shape::plain(Op::Mul, kInt);
  std::int64_t scale = 1;
  const Form* varying = nullptr;
  std::size_t varying_count = 0;
  for (const Form& operand : operands) {
    if (operand.is_constant()) {
      scale = checked_mul(scale, operand.constant);
    } else {
      varying = &operand;
      ++varying_count;
    }
  }
  if (varying_count == 0 || scale == 0) return Form::of_constant(scale);
  if (varying_count == 1) return graph.scratch().scaled(*varying, scale);

  Terms factors;
  for (const Form& operand : operands) {
    if (operand.is_constant()) continue;
    const Term factor = as_factor(graph, operand);
    scale = checked_mul(scale, factor.coefficient);
    append_flat(graph, shape, factor.id, factors);
  }
  sort_by_class(factors);
  return graph.scratch().scaled(value_of(graph, graph.add(shape, as_operands(factors))), scale);
}

/// The constant that leaves the other operands of a bit or logical operator as they are.
std::optional<std::int64_t> identity_of(Op op) {
  if (is_min_or_max(op)) return std::nullopt;
  return op == Op::BitAnd ? -1 : static_cast<int>(op == Op::And);
}

/// Any other flat operator: a sorted set with at most one constant.
Form build_set(EGraph& graph, const Shape& shape, std::span<const Form> operands) {
  const Op op = shape.op;
  Terms all;
  for (const Form& operand : operands) append_flat(graph, shape, graph.intern(operand), all);
  sort_by_class(all);

  Terms terms;
  std::optional<std::int64_t> constant = identity_of(op);
  for (const Term& term : all) {
    if (const std::optional<Value> value = graph.constant(term.id)) {
      constant =
          constant ? static_cast<std::int64_t>(*exact_value<Wide>(op, *constant, value->as_int())) : value->as_int();
    } else if (terms.empty() || terms.back() != term) {
      terms.push_back(term);
    } else if (op == Op::BitXor) {
      terms.pop_back();
    }
  }
  if (constant != identity_of(op) || terms.empty()) {
    const bool decides = is_logical(op) || (op != Op::BitXor && identity_of(op) == ~*constant);
    if (decides) terms.clear();
    terms.push_back({graph.literal(Value::integer(shape.sort, *constant)), 1});
    sort_by_class(terms);
  }
  return value_of(graph, terms.size() == 1 ? terms[0].id : graph.add(shape, as_operands(terms)));
}

/// A conversion of an integer, of which only the low bits count.
Form build_narrowing(EGraph& graph, const Shape& shape, Form value) {
  if (shape.is_wrap() || !graph.range(value).fits(shape.exact)) value = residue(graph, value, bit_width(shape.exact));
  if (const std::optional<Form> folded = fold(graph, shape, {&value, 1})) return *folded;
  const ClassId id = graph.intern(value);
  const Node& head = graph.head(id);
  if (head.shape.is_number() && head.shape.domain == shape.sort) return value_of(graph, head.operands[0].id);
  return value_of(graph, graph.add(shape, graph.atom(id)));
}

Form build_test(EGraph& graph, const Shape& shape, Form value) {
  const Range truth = range_of_test(shape.op, graph.range(value));
  if (truth.is_point()) return graph.atom(truth.lo == 1 ? kTrue : kFalse);
  // `v == 0` and `-v == 0` are one test, so the first coefficient is made positive. The same goes for `!=`.
  if (shape.op != Op::Ge && !value.is_constant() && value[0].coefficient < 0) value = graph.scratch().scaled(value, -1);
  return value_of(graph, graph.add(shape, graph.atom(graph.intern(value))));
}

Op integer_test_of(Op comparison) { return comparison == Op::Eq || comparison == Op::Ne ? comparison : Op::Ge; }

Type type_of_operand(Expr e, std::size_t i) {
  if (is_defined_call(e)) return e[i].type();
  if (e.op() == Op::Select) return i == 0 ? Type::Bool : e.type();
  return operand_type(e);
}

}  // namespace

Form value_of(EGraph& graph, ClassId id) {
  const Class& found = graph[id];
  if (!found.range.is_point()) return graph.form(id);
  if (found.sort == kInt) return Form::of_constant(found.range.remainder);
  if (found.sort == Type::Bool) return graph.atom(found.range.remainder == 1 ? kTrue : kFalse);
  return graph.atom(graph.literal(Value::integer(found.sort, found.range.remainder)));
}

Form build(EGraph& graph, const Shape& shape, std::span<const Form> operands) {
  if (shape.is_integer_test()) return build_test(graph, shape, operands[0]);
  if (shape.is_flat()) return shape.op == Op::Mul ? build_product(graph, operands) : build_set(graph, shape, operands);
  if (shape.op == Op::Cast && shape.domain == kInt && is_integer(shape.sort))
    return build_narrowing(graph, shape, operands[0]);
  if (const std::optional<Form> folded = fold(graph, shape, operands)) return *folded;
  Terms terms;
  for (const Form& operand : operands) terms.push_back({graph.intern(operand), 1});
  if (shape.commutes()) sort_by_class(terms);
  return value_of(graph, graph.add(shape, as_operands(terms)));
}

Shape shape_of(Expr e) {
  const Type sort = sort_of(e.type());
  const Type domain = sort_of(operand_type(e));
  if (is_comparison(e.op())) {
    if (domain == kInt) return Shape::test(integer_test_of(e.op()), kInt);
    return Shape::test(e.op() == Op::Gt ? Op::Lt : (e.op() == Op::Ge ? Op::Le : e.op()), domain);
  }
  if (e.op() == Op::Cast) return Shape::cast(e[0].type(), e.type());
  if (e.op() != Op::Call) return Shape::plain(e.op(), sort);
  return {Op::Call, sort, domain, sees_width(e.function()) ? e.type() : sort, e.value().bits};
}

Form tested(EGraph& graph, Op op, const Form& a, const Form& b) {
  const bool is_less = op == Op::Lt || op == Op::Le;
  const Form& more = is_less ? b : a;
  const Form& less = is_less ? a : b;
  const Form terms = graph.scratch().add(more.with_constant(0), less.with_constant(0), -1);
  const Wide constant = Wide{more.constant} - less.constant - static_cast<int>(op == Op::Lt || op == Op::Gt);
  if (fits_int64(constant)) return terms.with_constant(static_cast<std::int64_t>(constant));
  if (!is_ordering(op)) throw TooLarge();
  // Half of the difference has the same sign, and a constant that fits.
  const Form half = build(graph, Shape::plain(Op::FloorDiv, kInt),
                          {terms.with_constant(static_cast<std::int64_t>(constant & 1)), Form::of_constant(2)});
  return graph.scratch().add(half, Form::of_constant(static_cast<std::int64_t>(constant >> 1)));
}

Form converted(EGraph& graph, const Form& value, Type from, Type to) {
  if (from == to || (from == Type::Int32 && to == Type::Int64)) return value;
  if (is_integer(from) && to == Type::Bool) return graph.atom(test(graph, Op::Ne, converted(graph, value, from, kInt)));
  return build(graph, Shape::cast(from, to), {value});
}

Form build_integer(EGraph& graph, Op op, std::span<const Form> operands) {
  if (op == Op::Add || op == Op::Sub) return graph.scratch().add(operands[0], operands[1], op == Op::Add ? 1 : -1);
  return op == Op::Neg ? graph.scratch().scaled(operands[0], -1) : build(graph, Shape::plain(op, kInt), operands);
}

std::optional<Form> as_arithmetic(EGraph& graph, Op op, std::span<const Form> operands) {
  if (op == Op::BitNot) return graph.scratch().add(Form::of_constant(-1), operands[0], -1);
  if (op != Op::BitAnd && !is_shift(op)) return std::nullopt;
  const bool swaps = op == Op::BitAnd && operands[0].is_constant();
  const Form& amount = operands[swaps ? 0 : 1];
  const auto bits = static_cast<std::uint64_t>(amount.constant);
  const std::uint64_t exponent = op == Op::BitAnd ? std::bit_width(bits) : bits;
  if (!amount.is_constant() || exponent > 62 || (op == Op::BitAnd && !std::has_single_bit(bits + 1))) return {};
  const Op arithmetic = op == Op::BitAnd ? Op::FloorMod : (op == Op::Shl ? Op::Mul : Op::FloorDiv);
  return build(graph, Shape::plain(arithmetic, kInt),
               {operands[swaps ? 1 : 0], Form::of_constant(std::int64_t{1} << exponent)});
}

Form build_like(EGraph& graph, Expr e, std::span<const Form> operands) {
  const Op op = e.op();
  if (op == Op::Literal) {
    return is_index(e.type()) ? Form::of_constant(e.value().as_int()) : graph.atom(graph.literal(e.value()));
  }
  if (op == Op::Cast) return converted(graph, operands[0], e[0].type(), e.type());

  std::array<Form, 3> values;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    values[i] = converted(graph, operands[i], e[i].type(), type_of_operand(e, i));
  }
  const Shape shape = shape_of(e);
  if (shape.is_integer_test()) return build_test(graph, shape, tested(graph, op, values[0], values[1]));
  if (shape.sort == kInt && op != Op::Call) return build_integer(graph, op, std::span(values.data(), operands.size()));
  if (op == Op::Gt || op == Op::Ge) std::swap(values[0], values[1]);
  return build(graph, shape, std::span(values.data(), operands.size()));
}

Term as_factor(EGraph& graph, const Form& value) {
  const std::int64_t common = checked_gcd(value.content(), value.constant) * (value[0].coefficient < 0 ? -1 : 1);
  return {graph.intern(graph.scratch().divided(value, common)), common};
}

Form product(EGraph& graph, const Form& a, const Form& b) { return build(graph, Shape::plain(Op::Mul, kInt), {a, b}); }

ClassId negation(EGraph& graph, ClassId a) {
  const Node& representative = graph.head(a);
  if (representative.shape.op == Op::Not) return graph.find(representative.operands[0].id);
  return build(graph, Shape::plain(Op::Not, Type::Bool), {graph.atom(a)}).id;
}

ClassId conjunction(EGraph& graph, ClassId a, ClassId b) {
  return build(graph, Shape::plain(Op::And, Type::Bool), {graph.atom(a), graph.atom(b)}).id;
}

ClassId disjunction(EGraph& graph, ClassId a, ClassId b) {
  return build(graph, Shape::plain(Op::Or, Type::Bool), {graph.atom(a), graph.atom(b)}).id;
}

ClassId test(EGraph& graph, Op op, const Form& value) { return build_test(graph, Shape::test(op, kInt), value).id; }

}  // namespace tc::egraph
