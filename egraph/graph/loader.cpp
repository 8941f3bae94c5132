#include <tc/egraph/graph/loader.h>

#include <array>
#include <map>

#include <tc/egraph/budget.h>
#include <tc/egraph/graph/normal_form.h>
#include <tc/egraph/graph/wrapping.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/definition.h>
#include <tc/ir/unbounded_var.h>

namespace tc::egraph {
namespace {

constexpr Shape kUnflattened = {.op = Op::Sub};

bool is_linear(Expr e) {
  if (!is_index(e.type())) return false;
  for (const Expr operand : e.operands()) {
    if (!is_index(operand.type())) return false;
  }
  if (e.op() == Op::Mul) return e[0].op() == Op::Literal || e[1].op() == Op::Literal;
  return e.op() == Op::Add || e.op() == Op::Sub || e.op() == Op::Neg;
}

}  // namespace

void Loader::clear(const LevelOf& level_of) {
  level_of_ = &level_of;
  is_for_reasoning_ = true;
  classes_.clear();
  expansions_.clear();
  symbols_.clear();
  shares_.clear();
  hidden_operands_.clear();
  buffers_.clear();
}

ClassId Loader::load(Expr e) {
  const ClassId id = load_part(e);
  if (graph_.head(id).shape == kUnflattened) flatten(id);
  return graph_.find(id);
}

ClassId Loader::load_truth(Expr e) {
  const ClassId id = load(e);
  if (e.type() == Type::Bool) return id;
  try {
    return converted(graph_, graph_.form(id), e.type(), Type::Bool).id;
  } catch (const TooLarge&) {
    return graph_.add(Shape::test(Op::Ne, kInt), graph_.atom(id));
  }
}

ClassId Loader::load_part(Expr e) {
  if (const ClassId* known = classes_.find(e.id())) return *known;
  const ArenaScope scope(graph_.scratch());
  ClassId id = kNone;
  if (e.op() == Op::Var || e.op() == Op::Load || e.is_pure_call()) {
    id = load_leaf(e);
  } else if (e.op() == Op::Literal) {
    id = graph_.literal(e.value());
  } else if (is_defined_call(e)) {
    id = load_defined_call(e);
  } else {
    id = is_linear(e) ? load_linear(e) : load_operator(e);
  }
  return classes_[e.id()] = id;
}

/// To the graph a pure call is a load: a function of its operands, about which no rule knows anything.
ClassId Loader::load_leaf(Expr e) {
  std::uint64_t symbol = symbols_.size();
  const Op op = e.op() == Op::Var ? Op::Var : Op::Load;
  if (op == Op::Load) symbol = buffers_.try_emplace({e.op(), e.text(), e.type()}, symbol).first->second;
  if (symbol == symbols_.size()) symbols_.push_back(e);

  const auto count = static_cast<std::uint32_t>(e.operands().size());
  Term* indices = graph_.scratch().allocate(count);
  for (std::uint32_t i = 0; i < count; ++i) indices[i] = {load(e[i]), 1};
  for (std::uint32_t i = 0; i < count; ++i) indices[i].id = graph_.find(indices[i].id);
  const Type sort = sort_of(e.type());
  const Type exact = is_unbounded_var(e) ? Type::Unknown : e.type();
  return graph_.add({op, sort, sort, exact, symbol}, {indices, count, kNone, 0}, (*level_of_)(e));
}

ClassId Loader::load_linear(Expr e) {
  const std::size_t count = e.operands().size();
  const ClassId first = load_part(e[0]);
  const ClassId last = load_part(e[count - 1]);
  try {
    const std::array operands = {graph_.form(first), graph_.form(last)};
    const bool is_long = operands[0].size + operands[1].size > kLongestFlatList ||
                         graph_.head(first).shape == kUnflattened || graph_.head(last).shape == kUnflattened;
    if (!is_long) return graph_.intern(build_like(graph_, e, std::span(operands.data(), count)));
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the sum stays unflattened.
  }
  return unflattened(e, graph_.atom(first), graph_.atom(last));
}

ClassId Loader::unflattened(Expr e, const Form& a, const Form& b) {
  std::array terms = {a[0], b[0]};
  std::uint32_t count = 2;
  if (e.op() == Op::Mul) {
    const bool scales_first = e[1].op() == Op::Literal;
    terms[0] = {terms[scales_first ? 0 : 1].id, e[scales_first ? 1 : 0].value().as_int()};
    count = 1;
  } else if (e.op() == Op::Neg) {
    terms[0].coefficient = -1;
    count = 1;
  } else if (e.op() == Op::Sub) {
    terms[1].coefficient = -1;
  }
  return graph_.add(kUnflattened, {terms.data(), count, kNone, 0});
}

void Loader::flatten(ClassId id) {
  const ArenaScope scope(graph_.scratch());
  // Younger classes first, so that each is expanded once, with its whole coefficient.
  std::map<ClassId, std::int64_t, std::greater<>> pending = {{graph_.find(id), 1}};
  std::vector<Term> terms;
  try {
    while (!pending.empty()) {
      const auto [part, scale] = *pending.begin();
      pending.erase(pending.begin());
      if (graph_.head(part).shape != kUnflattened) {
        terms.push_back({part, scale});
        continue;
      }
      for (const Term& term : graph_.head(part).operands) {
        std::int64_t& total = pending[graph_.find(term.id)];
        total = checked_add(total, checked_mul(scale, term.coefficient));
      }
    }
    const NodeId unflattened = graph_[id].head;
    graph_.merge(id, graph_.intern(graph_.scratch().collect(terms, 0)), Prefer::Result);
    graph_.retire(unflattened);
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the sum stays an atom.
  }
}

/// The body is the head of the class, so that facts and analyses see through the call.
ClassId Loader::load_defined_call(Expr e) {
  for (const Expr argument : e.operands()) load(argument);
  const Expr body = expansions_[e.id()] = expand_call(*context_, e);
  const ClassId value = load(body);
  graph_.merge(load_operator(e), value, Prefer::Result);
  return graph_.find(value);
}

ClassId Loader::load_operator(Expr e) {
  const std::size_t count = e.operands().size();
  std::array<ClassId, 3> ids{};
  for (std::size_t i = 0; i < count; ++i) ids[i] = load(e[i]);
  // The graph has one sort for all unknown types, so a rule would drop the operand that makes the result wide.
  if (shares_.is_mixed_choice(e)) return as_itself(e);
  if (hides_back_end_differences_ && depends_on_back_end(e)) return as_itself(e);
  try {
    std::array<Form, 3> operands;
    for (std::size_t i = 0; i < count; ++i) operands[i] = graph_.form(ids[i]);
    // The twin is built first, so that it founds the class, and is what a fact says.
    const ClassId twin = arithmetic_twin(e, {operands.data(), count});
    for (std::size_t i = 0; i < count && twin != kNone; ++i) operands[i] = graph_.form(ids[i]);
    const ClassId id = graph_.intern(build_like(graph_, e, std::span(operands.data(), count)));
    if (twin != kNone) graph_.merge(id, twin, Prefer::Result);
    return graph_.find(id);
  } catch (const TooLarge&) {
    return as_itself(e);
  }
}

/// A class that equals `e` and that the analyses and the bounds procedure understand better, or kNone.
ClassId Loader::arithmetic_twin(Expr e, std::span<const Form> operands) {
  try {
    if (!is_for_reasoning_ || !works_on_bits(e.op()) || !std::ranges::all_of(e.operands(), is_index, &Expr::type))
      return lifted(graph_, e, operands);
    const std::optional<Form> arithmetic = as_arithmetic(graph_, e.op(), operands);
    return arithmetic ? graph_.intern(*arithmetic) : kNone;
  } catch (const TooLarge&) {
    return kNone;
  }
}

/// `e` gets no normal form, and is like a variable without a range.
ClassId Loader::as_itself(Expr e) {
  for (const Expr operand : e.operands()) hidden_operands_.push_back(class_of(operand));
  symbols_.push_back(e);
  const Type sort = sort_of(e.type());
  return graph_.add({Op::Var, sort, sort, sort == kInt ? Type::Unknown : sort, symbols_.size() - 1}, {},
                    (*level_of_)(e));
}

}  // namespace tc::egraph
