#include <tc/egraph/extract/choices.h>

#include <algorithm>

#include <tc/egraph/budget.h>
#include <tc/egraph/extract/sum_layout.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>

// The first stage of extraction, which lists the ways to write each class under the root. The graph's nodes are not
// enough, because the normal form has forgotten how the input was spelled and which sums lie inside others. So a class
// also gets the input's own operations, and its sums regrouped around other sums that they contain. Those other sums,
// the parts, are the ones that the input computes or whose class has several nodes.
//
// Every choice has the value of its class, and none has that class as an operand. Longer cycles are left to the
// selection, and safety to the writing. A choice's cost covers its own operations and not its operands.
//
// For example, in `max(i * 4 + j, i * 8 + k + j * 2)` the second operand has three kinds of choice: the input's
// addition, the flat sum `8 * i + 2 * j + k`, and `2 * t + k`, where `t` is the class of the first operand. The last is
// the cheapest once `t` is computed anyway.
namespace tc::egraph {
namespace {

bool is_widening(Expr e) {
  return e.op() == Op::Cast && is_index(e.type()) && is_index(e[0].type()) && e.type() >= e[0].type();
}

bool is_printable(const Shape& shape) {
  if (shape.is_leaf() || (shape.is_linear() && !shape.is_sum())) return false;
  return shape.op != Op::Call || !is_rule_only(static_cast<Function>(shape.payload));
}

/// One bit for each atom, modulo 64. A sum cannot contain a part that has a bit which the sum lacks.
std::uint64_t atom_mask(const Form& sum) {
  std::uint64_t mask = 0;
  for (const Term& term : sum) mask |= std::uint64_t{1} << (term.id % 64);
  return mask;
}

}  // namespace

void Choices::gather(Expr root, bool regroups, const AllowedOperators& allowed) {
  allowed_ = allowed;
  choices_.clear();
  spans_.clear();
  order_.clear();
  sources_.clear();
  sources_of_.clear();
  is_indexed_.clear();
  parts_.clear();
  lists_.clear();
  is_wide_ = has_sharing_ = has_indices_ = has_negative_divisor_ = has_wrapping_arithmetic_ = false;
  wrapping_type_ = Type::Bool;
  wrapping_support_ = 0;
  index_sources(root);
  if (regroups) index_parts();
  gather_class(loader_.class_of(root));
}

/// Lists the input's operations by their class, inner ones first.
void Choices::index_sources(Expr e) {
  if (std::exchange(is_indexed_[e.id()], true)) {
    has_sharing_ |= !e.operands().empty();
    return;
  }
  for (const Expr operand : e.operands()) index_sources(operand);
  if (is_defined_call(e)) index_sources(loader_.expansion(e));
  is_wide_ |= e.type() == Type::Int64;
  has_indices_ |= is_index(e.type()) && e.op() != Op::Literal;
  has_negative_divisor_ |= is_division(e.op()) && graph_[loader_.class_of(e[1])].range.hi < 0;
  if (wraps(e.type())) {
    has_wrapping_arithmetic_ |= can_overflow(e.op());
    wrapping_type_ = std::max(wrapping_type_, e.type());
    if (e.op() == Op::Var || e.op() == Op::Load) wrapping_support_ |= graph_[loader_.class_of(e)].support;
  }
  if (is_widening(e)) return;
  const auto added = static_cast<std::uint32_t>(sources_.size());
  sources_.push_back({e, kNone});
  SourceList& list = sources_of_[loader_.class_of(e)];
  (list.first == kNone ? list.first : sources_[list.last].next) = added;
  list.last = added;
}

void Choices::index_parts() {
  for (ClassId id = 0; id < graph_.size() && parts_.size() < kMostParts; ++id) {
    if (graph_.find(id) != id) continue;
    const Shape& shape = graph_.head(id).shape;
    if (shape.is_flat() && shape.sort == kInt && sources_of_.find(id) != nullptr && lists_.size() < kMostParts)
      lists_.push_back(graph_[id].head);
    if (!shape.is_sum() || graph_.is_constant(id)) continue;
    if (graph_[id].first != graph_[id].last || sources_of_.find(id) != nullptr) parts_.push_back(graph_.form(id));
  }
  std::sort(parts_.begin(), parts_.end(),
            [](const Form& a, const Form& b) { return a.size != b.size ? a.size > b.size : a.id < b.id; });
  part_atoms_.clear();
  for (const Form& part : parts_) part_atoms_.push_back(atom_mask(part));
}

Type Choices::source_type(ClassId id) const {
  const SourceList* list = sources_of_.find(id);
  Type widest = Type::Bool;
  for (std::uint32_t at = list != nullptr ? list->first : kNone; at != kNone; at = sources_[at].next) {
    widest = std::max(widest, operand_type(sources_[at].expr));
  }
  return widest;
}

bool Choices::keeps_operand(Expr source, std::size_t i) const {
  const Expr operand = source[i];
  if (operand.op() != Op::Var) return operand.op() == Op::Literal;
  return !is_division(source.op()) || i == 0 || !graph_.is_constant(loader_.class_of(operand));
}

void Choices::gather_class(ClassId id) {
  if (spans_.find(id) != nullptr) return;
  const std::uint32_t first = first_choice_ = static_cast<std::uint32_t>(choices_.size());
  const bool is_constant = graph_.is_constant(id);
  const SourceList* list = sources_of_.find(id);
  for (std::uint32_t at = list != nullptr ? list->first : kNone; at != kNone; at = sources_[at].next) {
    const Expr source = sources_[at].expr;
    if (!is_constant || (source.op() == Op::Literal && !is_index(source.type()))) add_source(id, source);
  }
  if (is_constant) {
    add(id, {.kind = Choice::Kind::Constant});
  } else if (!graph_.head(id).shape.is_leaf() || choices_.size() == first || graph_.head(id).shape.op == Op::Load) {
    // The head goes first, so that it is there even if the class has more nodes than choices.
    add_node(id, graph_.head(id));
    for (NodeId at = graph_[id].first; at != kNone; at = graph_.node(at).next) {
      if (at != graph_[id].head) add_node(id, graph_.node(at));
    }
    if (graph_[id].sort == kInt) add_sums(id, id, Choice::Kind::Sum, {});
  }
  const auto end = static_cast<std::uint32_t>(choices_.size());
  spans_[id] = {first, end - first};
  for (std::uint32_t i = first; i < end; ++i) {
    for (const Term& operand : Form(choices_[i].operands)) gather_class(operand.id);
  }
  order_.push_back(id);
}

bool Choices::is_full() const { return choices_.size() - first_choice_ >= kMostChoices; }

void Choices::add(ClassId id, Choice choice) {
  const auto is_itself = [id](const Term& operand) { return operand.id == id; };
  if (std::any_of(choice.operands.begin(), choice.operands.end(), is_itself)) return;
  if (choice.kind != Choice::Kind::Source) {
    if (is_full()) return;
    const auto is_same = [&](const Choice& other) {
      return other.kind == choice.kind && other.shape == choice.shape && other.operands == choice.operands;
    };
    if (std::any_of(choices_.begin() + first_choice_, choices_.end(), is_same)) return;
    if (choice.kind == Choice::Kind::Sum) choice.cost = SumLayout(graph_, choice.operands).cost_as_value(model_);
    if (choice.kind == Choice::Kind::Test)
      choice.cost = SumLayout(graph_, choice.operands).cost_as_test(model_, choice.shape.op);
  }
  // On equal cost the input's spelling wins, then a truncating division, which CINN can print, and last a mask.
  const int unusual = is_floor(choice.shape.op) ? 2 : (choice.shape.op == Op::BitAnd ? 4 : 1);
  const int novelty = choice.kind == Choice::Kind::Source ? 0 : unusual;
  choice.cost = (choice.cost * kCostUnit) + novelty;
  choices_.push_back(choice);
}

void Choices::add_source(ClassId id, Expr source) {
  const std::size_t arity = source.operands().size();
  Term* operands = graph_.scratch().allocate(arity);
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < arity; ++i) {
    if (!keeps_operand(source, i)) operands[count++] = {loader_.class_of(source[i]), 1};
  }
  const auto is_constant = [&](std::size_t i) { return graph_.is_constant(loader_.class_of(source[i])); };
  const bool by_constant = arity == 2 && is_by_constant(source.op(), is_constant(0), is_constant(1));
  const std::int64_t own = source.op() == Op::Call ? model_.call(source.value().bits, operand_type(source))
                                                   : model_.operation(source.op(), operand_type(source), by_constant);
  const bool takes_number = source.op() == Op::Cast && is_index(source.type()) && wraps(source[0].type());
  const std::int64_t cost = (takes_number ? 0 : own) * model_.weight(graph_[id].level);
  add(id, {.kind = Choice::Kind::Source, .source = source, .operands = {operands, count, kNone, 0}, .cost = cost});
}

/// The operands with each class replaced by its root, since a retired node may still name classes that have been
/// merged. With `as_sum`, constant terms are also folded and like terms are collected.
Form Choices::with_roots(const Form& operands, bool as_sum) const {
  const auto is_ready = [&](const Term& term) {
    return graph_.find(term.id) == term.id && !(as_sum && graph_.is_constant(term.id));
  };
  if (std::all_of(operands.begin(), operands.end(), is_ready)) return operands;
  Term* terms = graph_.scratch().allocate(operands.size);
  std::uint32_t count = 0;
  std::int64_t constant = operands.constant;
  for (const Term& term : operands) {
    if (as_sum && graph_.is_constant(term.id)) {
      constant = checked_add(constant, checked_mul(term.coefficient, graph_.head(term.id).operands.constant));
    } else {
      terms[count++] = {graph_.find(term.id), term.coefficient};
    }
  }
  return as_sum ? graph_.scratch().collect({terms, count}, constant) : Form{terms, count, kNone, 0};
}

void Choices::add_node(ClassId id, const Node& node) {
  const Shape shape = node.shape;
  if (shape.is_sum() || !is_printable(shape)) return;
  const Form operands = with_roots(node.operands, false);
  if (shape.is_integer_test()) {
    add(id, {.kind = Choice::Kind::Test, .shape = shape, .operands = operands});
    add_sums(id, operands[0].id, Choice::Kind::Test, shape);
    return;
  }
  // A negative divisor saves a negation, but hides the quotient from people and from other compilers.
  if (is_division(shape.op) && graph_[operands[1].id].range.hi < 0 && !has_negative_divisor_) return;
  if (!is_allowed(id, shape, operands)) return;
  add_operation(id, shape, operands);
  if (shape.is_flat() && operands.size > 2) add_regrouped(id, shape, operands);
}

/// An operator that may not be gained can still compute a value that the input computes by it. A conversion is often
/// written as nothing, so it is judged in the result.
bool Choices::is_allowed(ClassId id, const Shape& shape, const Form& operands) const {
  const bool by_constant = is_division(shape.op) && graph_.is_constant(operands[1].id);
  if (shape.op == Op::Cast || is_comparison(shape.op) || allowed_.may_gain(shape.op, shape.sort, by_constant))
    return true;
  const SourceList* list = sources_of_.find(id);
  for (std::uint32_t at = list != nullptr ? list->first : kNone; at != kNone; at = sources_[at].next) {
    if (sources_[at].expr.op() == shape.op) return true;
  }
  return false;
}

/// A conversion to or from a wrapping type is free where the integer can be computed in that type.
void Choices::add_operation(ClassId id, const Shape& shape, const Form& operands) {
  const bool is_free =
      shape.is_number() || (shape.is_wrap() && (graph_[operands[0].id].support & wrapping_support_) != 0);
  const std::int64_t cost = is_free ? 0 : model_.node(graph_, {shape, operands}) * model_.weight(graph_[id].level);
  add(id, {.kind = Choice::Kind::Node, .shape = shape, .operands = operands, .cost = cost});
}

/// Offers a flat operator with each shorter list that the input computes in place of that list's operands.
void Choices::add_regrouped(ClassId id, const Shape& shape, const Form& operands) {
  std::size_t offered = 0;
  for (auto list = lists_.rbegin(); list != lists_.rend() && offered < kMostRegroupings; ++list) {
    const Node& part = graph_.node(*list);
    if (part.shape != shape || part.operands.size >= operands.size) continue;
    boost::container::small_vector<Term, 8> rest(operands.begin(), operands.end());
    const auto take = [&](const Term& term) {
      const auto found = std::ranges::find(rest, graph_.find(term.id), &Term::id);
      return found != rest.end() && (rest.erase(found), true);
    };
    if (!std::ranges::all_of(part.operands, take)) continue;
    rest.push_back({graph_.find(part.owner), 1});
    add_operation(id, shape, graph_.scratch().copy({rest.data(), rest.size()}));
    ++offered;
  }
}

/// Replaces a multiple of `parts_[part]` in the sum by that part's class, if all its terms are there.
bool Choices::regroup(Form& sum, std::size_t part) const {
  const Form& reused = parts_[part];
  const std::int64_t leading = reused.size <= sum.size ? sum.coefficient_of(reused[0].id) : 0;
  if (leading == 0 || !divides(reused[0].coefficient, leading)) return false;
  const std::int64_t scale = leading / reused[0].coefficient;
  for (const Term& term : reused) {
    if (Wide{term.coefficient} * scale != sum.coefficient_of(term.id)) return false;
  }
  sum = graph_.scratch().add(graph_.scratch().add(sum, reused, checked_mul(scale, -1)), graph_.atom(reused.id), scale);
  return true;
}

/// Adds, as choices for `id`, the sums that equal `value`.
void Choices::add_sums(ClassId id, ClassId value, Choice::Kind kind, const Shape& shape) {
  const auto offer = [&](const Form& sum) {
    if (!sum.is_constant()) add(id, {.kind = kind, .shape = shape, .operands = sum});
  };
  // Offers the sum regrouped around each part alone, and then around as many more parts as still fit.
  const auto offer_regrouped = [&](const Form& sum) {
    boost::container::small_vector<std::size_t, 16> contained;
    const std::uint64_t atoms = atom_mask(sum);
    for (std::size_t i = 0; i < parts_.size() && sum.size <= kLongestSearchedSum; ++i) {
      if ((part_atoms_[i] & ~atoms) == 0 && parts_[i].id != value && contained.size() < kMostRegroupings)
        contained.push_back(i);
    }
    for (const std::size_t first : contained) {
      Form regrouped = sum;
      if (!regroup(regrouped, first)) continue;
      offer(regrouped);
      bool has_more = false;
      for (const std::size_t next : contained) has_more |= regrouped.size > 1 && regroup(regrouped, next);
      if (has_more) offer(regrouped);
    }
  };
  if (is_full()) return;
  try {
    const Form flat = graph_.form(value);
    offer(flat);
    for (NodeId at = graph_[value].first; at != kNone && !is_full(); at = graph_.node(at).next) {
      const Node& node = graph_.node(at);
      if (!node.shape.is_sum() || node.operands == flat) continue;
      const Form other = with_roots(node.operands, true);
      offer(other);
      if (!node.retired) offer_regrouped(other);
    }
    offer_regrouped(flat);
  } catch (const TooLarge&) {  // NOLINT(bugprone-empty-catch): the choices so far stand.
  }
}

}  // namespace tc::egraph
