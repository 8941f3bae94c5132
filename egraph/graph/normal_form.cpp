#include <tc/egraph/graph/normal_form.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include <tc/egraph/budget.h>
#include <tc/egraph/graph/analysis.h>
#include <tc/egraph/graph/folding.h>
#include <tc/ir/definition.h>

// The constructors that put a value into normal form before the graph sees it. As rules, associativity and
// commutativity would give a sum of n terms 2^n classes. Instead, the operands of integer sums, products, `min` and
// `max`, and of `and` and `or`, are flattened and sorted by class. Unless they are very long, spellings that differ
// only in order and grouping then hash to the same node.
//
// Integer sums stay linear forms, and get a class only when something needs one. Constant factors move out of a product
// into its coefficient, but a product of sums is not multiplied out. An integer comparison tests one value against 0. A
// new node whose range has only one value gives that constant. Floats and wrapping integers are never regrouped.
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

/// Min, Max, And and Or: a sorted set with at most one constant.
Form build_set(EGraph& graph, const Shape& shape, std::span<const Form> operands) {
  Terms terms;
  for (const Form& operand : operands) append_flat(graph, shape, graph.intern(operand), terms);

  std::optional<std::int64_t> constant;
  const auto absorb = [&](const Term& term) {
    const std::optional<Value> value = graph.constant(term.id);
    if (!value) return false;
    const bool keeps_least = shape.op == Op::Min || shape.op == Op::And;
    if (!constant || (value->as_int() < *constant) == keeps_least) constant = value->as_int();
    return true;
  };
  terms.erase(std::remove_if(terms.begin(), terms.end(), absorb), terms.end());
  if (constant) {
    const bool is_neutral = shape.sort == Type::Bool && (*constant == 1) == (shape.op == Op::And);
    if (shape.sort == Type::Bool && !is_neutral) terms.clear();
    if (!is_neutral || terms.empty()) terms.push_back({graph.literal(Value::integer(shape.sort, *constant)), 1});
  }
  sort_by_class(terms);
  terms.erase(std::unique(terms.begin(), terms.end()), terms.end());
  return value_of(graph, terms.size() == 1 ? terms[0].id : graph.add(shape, as_operands(terms)));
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
  if (e.op() == Op::Cast) return {Op::Cast, sort, sort_of(e[0].type()), e.type()};
  if (e.op() != Op::Call) return Shape::plain(e.op(), sort);
  return {Op::Call, sort, domain, sees_width(e.function()) ? e.type() : sort, e.value().bits};
}

Form tested(EGraph& graph, Op op, const Form& a, const Form& b) {
  const bool is_less = op == Op::Lt || op == Op::Le;
  const Form difference = graph.scratch().add(is_less ? b : a, is_less ? a : b, -1);
  return op == Op::Lt || op == Op::Gt ? difference.with_constant(checked_add(difference.constant, -1)) : difference;
}

Form converted(EGraph& graph, const Form& value, Type from, Type to) {
  if (from == to || (from == Type::Int32 && to == Type::Int64)) return value;
  if (is_index(from) && to == Type::Bool) return graph.atom(test(graph, Op::Ne, value));
  const std::uint64_t source = to == Type::Unknown ? static_cast<std::uint64_t>(from) : 0;
  return build(graph, {Op::Cast, sort_of(to), sort_of(from), to, source}, {value});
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
  if (shape.is_linear()) return graph.scratch().add(values[0], values[1], op == Op::Add ? 1 : -1);
  if (shape.sort == kInt && op == Op::Neg) return graph.scratch().scaled(values[0], -1);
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
