#include <tc/egraph/graph/egraph.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include <tc/egraph/graph/analysis.h>

// A union-find over classes and a hash table over nodes, as in egg, with one addition: one node of each class is its
// head. If the head is a sum, it is the linear form of the class, and enclosing sums are flattened with it. Otherwise
// the class is an atom in them. This is how sums cancel without rules for associativity and commutativity.
//
// A merge therefore chooses twice. The older class becomes the root of the union, which keeps the order of terms
// stable. The head may come from either side: a constant wins, then a variable or a load, then the result if the caller
// prefers it, and otherwise the older side. One invariant overrides that order: a linear form never mentions its own
// class, directly or through other sums, since flattening would not end. The two ranges are intersected, and if that
// leaves no value, the facts contradict each other and the graph is dead.
//
// For example, with the facts `8 <= i` and `i < 16`, a rule merges `floormod(i, 8)` with `i - 8` and prefers the
// result. The sum becomes the head, so `floormod(i, 8) + j` is now stale, and turns into `i + j - 8` when it is
// refreshed. But if `i` merges with `8 * floordiv(i, 8) + floormod(i, 8)`, the variable stays the head, and sums over
// `i` stay as they are.
namespace tc::egraph {
namespace {

constexpr std::size_t kFirstTableSize = 256;

std::uint32_t hash_of(const Shape& shape, const Form& operands) {
  constexpr std::uint64_t kMultiplier = 0x9E3779B97F4A7C15;
  std::uint64_t hash = (static_cast<std::uint64_t>(shape.op) << 56) ^ (static_cast<std::uint64_t>(shape.sort) << 48);
  hash = (hash + shape.payload + (shape.payload >> 32) + static_cast<std::uint64_t>(operands.constant)) * kMultiplier;
  for (const Term& term : operands) {
    hash = ((hash >> 29) + hash + (static_cast<std::uint64_t>(term.coefficient) << 20) + term.id) * kMultiplier;
  }
  return static_cast<std::uint32_t>(hash >> 32);
}

}  // namespace

void EGraph::clear() {
  nodes_.clear();
  classes_.clear();
  parents_.clear();
  table_.assign(kFirstTableSize, kNone);
  stored_.release({});
  scratch_.release({});
  clock_ = merged_at_ = 1;
  leaves_ = 0;
  dead_ = false;
  literal(Value::boolean(false));
  literal(Value::boolean(true));
}

NodeId& EGraph::slot_for(const Shape& shape, const Form& operands, std::uint32_t hash) {
  for (std::size_t at = hash;; ++at) {
    NodeId& slot = table_[at & (table_.size() - 1)];
    if (slot == kNone) return slot;
    const Node& node = nodes_[slot];
    if (node.hash == hash && node.shape == shape && node.operands == operands) return slot;
  }
}

void EGraph::grow_table() {
  table_.assign(table_.size() * 4, kNone);
  for (NodeId id = 0; id < size(); ++id) slot_for(nodes_[id].shape, nodes_[id].operands, nodes_[id].hash) = id;
}

ClassId EGraph::add(const Shape& shape, const Form& operands, std::uint8_t least_level) {
  operators_ |= mask_of(shape.op);
  if (nodes_.size() * 2 >= table_.size()) grow_table();
  const std::uint32_t hash = hash_of(shape, operands);
  NodeId& slot = slot_for(shape, operands, hash);
  if (slot != kNone) return find(nodes_[slot].owner);

  const NodeId id = slot = size();
  Form stored = stored_.copy({operands.terms, operands.size}, operands.constant);
  nodes_.push_back({.shape = shape, .operands = stored, .owner = id, .hash = hash, .built_at = clock_});
  Term* self = stored_.allocate(1);
  *self = {id, 1};
  Class founded{.range = range_of(*this, nodes_.back()),
                .self = self,
                .support = shape.is_leaf() ? std::uint64_t{1} << (leaves_++ % 64) : 0,
                .first = id,
                .last = id,
                .origin = id,
                .head = id,
                .changed_at = clock_,
                .sort = shape.sort,
                .level = least_level};
  for (const Term& operand : stored) {
    const Class& used = (*this)[operand.id];
    founded.support |= used.support;
    founded.level = std::max(founded.level, used.level);
  }
  dead_ |= founded.range.is_empty();
  classes_.push_back(founded);
  parents_.push_back(id);
  return id;
}

bool EGraph::is_flat(const Form& form) const {
  return std::all_of(form.begin(), form.end(), [this](const Term& term) {
    return parents_[term.id] == term.id && !nodes_[classes_[term.id].head].shape.is_sum();
  });
}

Form EGraph::flattened(const Form& form) const {
  if (is_flat(form)) return form;
  boost::container::small_vector<Term, 16> terms;
  std::int64_t constant = form.constant;
  for (const Term& outer : form) {
    const Form inner = this->form(outer.id);
    constant = checked_add(constant, checked_mul(inner.constant, outer.coefficient));
    for (const Term& term : inner) terms.push_back({term.id, checked_mul(term.coefficient, outer.coefficient)});
  }
  return scratch_.collect({terms.data(), terms.size()}, constant);
}

ClassId EGraph::intern(const Form& form) {
  if (form.id != kNone) return find(form.id);
  const Form flat = flattened(form);
  return flat.is_atom() ? flat[0].id : add(Shape::plain(Op::Add, kInt), flat);
}

std::optional<Value> EGraph::constant(ClassId id) const {
  if (!is_constant(id)) return std::nullopt;
  const Node& representative = head(id);
  if (representative.shape.is_sum()) return Value::integer(kInt, representative.operands.constant);
  return Value{representative.shape.sort, representative.shape.payload};
}

ClassId EGraph::literal(Value value) {
  if (is_index(value.type)) return intern(Form::of_constant(value.as_int()));
  return add({Op::Literal, value.type, value.type, value.type, value.bits}, {});
}

Range EGraph::range(const Form& form) const {
  if (form.id != kNone) return (*this)[form.id].range;
  Range total = Range::exactly(form.constant);
  for (const Term& term : form) total = add_scaled(total, (*this)[term.id].range, term.coefficient);
  return total;
}

bool EGraph::tighten(ClassId id, const Range& range) {
  Class& tightened = classes_[find(id)];
  if (range == tightened.range) return false;
  const Range both = intersect(tightened.range, range);
  dead_ |= both.is_empty();
  if (dead_ || both == tightened.range) return false;
  tightened.range = both;
  tightened.changed_at = ++clock_;
  return true;
}

/// Whether an operand has stopped being a root, or has changed its head, since the node was built.
bool EGraph::is_stale(NodeId id) const {
  const Node& node = nodes_[id];
  if (node.built_at >= merged_at_) return false;
  return std::any_of(node.operands.begin(), node.operands.end(), [&](const Term& operand) {
    return parents_[operand.id] != operand.id || classes_[operand.id].head_changed_at > node.built_at;
  });
}

/// Whether the head of the first class has `other` as an operand or, for a sum, as a term of a nested sum. This follows
/// the stored operands as flattening does, because the flat form lacks the inner sums and the terms that cancel.
bool EGraph::mentions(ClassId representative, ClassId other) const {
  const Node& node = head(representative);
  return std::any_of(node.operands.begin(), node.operands.end(), [&](const Term& term) {
    return find(term.id) == other || (node.shape.is_sum() && head(term.id).shape.is_sum() && mentions(term.id, other));
  });
}

/// Whether the class can be flattened without overflowing a coefficient.
bool EGraph::has_form(ClassId id) const {
  try {
    form(id);
    return true;
  } catch (const TooLarge&) {
    return false;
  }
}

/// Whether the merged class takes its head from `result`, and not from `matched`.
bool EGraph::result_keeps_head(ClassId matched, ClassId result, Prefer prefer) const {
  const auto rank = [this](ClassId id) { return is_constant(id) ? 2 : static_cast<int>(is_variable(id)); };
  const bool is_sum_for_atom = head(result).shape.is_sum() && !head(matched).shape.is_sum();
  bool keeps_head = result < matched || prefer == Prefer::Result || (prefer == Prefer::Sum && is_sum_for_atom);
  if (rank(result) != rank(matched)) keeps_head = rank(result) > rank(matched);

  // The chosen head gives way if it mentions the other class or cannot be flattened, unless the other head is a sum
  // that would then mention its own class.
  const ClassId representative = keeps_head ? result : matched;
  const ClassId other = keeps_head ? matched : result;
  if (!mentions(representative, other) && has_form(representative)) return keeps_head;
  return head(other).shape.is_sum() && mentions(other, representative) ? keeps_head : !keeps_head;
}

bool EGraph::merge(ClassId matched, ClassId result, Prefer prefer) {
  matched = find(matched);
  result = find(result);
  if (matched == result) return false;
  const Range both = intersect(classes_[matched].range, classes_[result].range);
  dead_ |= both.is_empty() || (is_constant(matched) && is_constant(result));
  if (dead_) return false;

  const NodeId representative = classes_[result_keeps_head(matched, result, prefer) ? result : matched].head;
  Class& root = classes_[std::min(matched, result)];
  const Class& joined = classes_[std::max(matched, result)];
  parents_[std::max(matched, result)] = std::min(matched, result);
  root.changed_at = merged_at_ = ++clock_;
  if (root.head != representative) root.head_changed_at = clock_;
  root.head = representative;
  root.range = both;
  root.support |= joined.support;
  root.level = std::min(root.level, joined.level);
  nodes_[root.last].next = joined.first;
  root.last = joined.last;
  return true;
}

}  // namespace tc::egraph
