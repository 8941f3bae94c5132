#include <tc/egraph/trace/nearest_miss.h>

#include <algorithm>
#include <array>

#include <tc/egraph/budget.h>
#include <tc/egraph/graph/normal_form.h>
#include <tc/egraph/match/summands.h>
#include <tc/ir/analysis/comparisons.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/definition.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/printer.h>

// Lays a pattern over each part of an expression, and goes on where the matcher would stop. Each difference has a
// weight, and the part with the least total is the nearest miss. It works on the expression and not on the graph,
// because only that has the types and literals that the user wrote. The graph is asked what else a term equals.
//
// For example, take the pattern `x / 2 * 2` in uint16 and the term `u / 2 * 2`, where only `u` is a uint16. The
// operators agree and `x` takes `u`, so the two literals are all that differs: they are int32.
namespace tc::egraph {
namespace {

using Kind = Trace::Miss::Kind;

// The weights of differences.
constexpr int kOtherType = 2;
constexpr int kOtherLeaf = 3;
constexpr int kRelatedOperator = 4;
constexpr int kNoLiteral = 5;
constexpr int kOtherOperator = 8;

/// Of one expression. After that many, what has been found stands.
constexpr std::int64_t kMostComparisons = 2'000'000;

/// How sure it is that a difference is the one to mend.
enum class Blame : std::uint8_t {
  Certain,
  /// The type of a literal, which is judged by the types around it.
  Secondary,
  /// The matcher may see past it, as when `x * 4 + y` matches `i * 8 + j`.
  Doubtful,
};

struct Difference {
  Kind kind;
  Blame blame;
  Expr pattern;
  Expr term;
  /// For a repeated variable, the term that it took first.
  Expr earlier;
};

/// A pattern laid over a term.
struct Overlay {
  int distance = 0;
  std::vector<Difference> differences;
  std::vector<std::pair<Expr, Expr>> bindings;

  void add(int weight, Difference difference) {
    distance += weight;
    differences.push_back(difference);
  }
};

/// Where a term stands.
struct Slot {
  /// What the operation above converts it to.
  Type type;
  /// In an integer sum or comparison, which the matcher takes apart by value.
  bool is_in_sum = false;
};

bool is_same_operator(Expr pattern, Expr term) {
  if (pattern.op() != term.op() || pattern.operands().size() != term.operands().size()) return false;
  if (pattern.op() != Op::Call) return true;
  if (is_defined_call(pattern) && is_defined_call(term))
    return Definition::of(pattern.value().bits).name == Definition::of(term.value().bits).name;
  return pattern.function() == term.function();
}

bool are_related(Op a, Op b) {
  const auto both = [&](bool (*is)(Op)) { return is(a) && is(b); };
  return both(is_division) || both(is_comparison) || both(is_min_or_max) || both(works_on_bits) || both(is_logical) ||
         both(is_ring_operation);
}

/// As a rule writes it.
std::string operator_name(Expr e) {
  if (is_defined_call(e)) return Definition::of(e.value().bits).name;
  if (e.op() == Op::Call) return std::string(function_info(e.function()).name);
  if (e.op() == Op::Cast) return std::string(type_name(e.type()));
  return std::string(op_info(e.op()).symbol.empty() ? op_info(e.op()).call_name : op_info(e.op()).symbol);
}

/// The operands of `e`, and where the normal form flattens its operator, theirs too.
std::vector<Expr> flat_operands(Expr e) {
  std::vector<Expr> operands(e.operands().begin(), e.operands().end());
  const Shape shape = shape_of(e);
  if (!shape.is_flat() && !shape.is_sum()) return operands;
  for (std::size_t i = 0; i < operands.size() && operands.size() < kLongestFlatList;) {
    const Expr inner = operands[i];
    if (inner.op() != e.op() || sort_of(inner.type()) != shape.sort) {
      ++i;
      continue;
    }
    operands[i] = inner[1];
    operands.insert(operands.begin() + static_cast<std::ptrdiff_t>(i), inner[0]);
  }
  return operands;
}

Slot slot_of_operand(Expr pattern, Expr term, std::size_t i) {
  if (term.op() == Op::Select && i == 0) return {Type::Bool};
  if (term.op() == Op::Cast || term.op() == Op::Load || term.is_pure_call() || is_defined_call(term))
    return {term[i].type()};
  return {operand_type(term), is_arithmetic(pattern) || shape_of(pattern).is_integer_test()};
}

class Comparer {
 public:
  explicit Comparer(const Replay& replay)
      : context_(replay.context),
        graph_(replay.engine.graph()),
        loader_(replay.engine.loader()),
        writer_(replay.writer()) {}

  Overlay lay(const LeftSide& side, Expr term) {
    rewrite_ = side.rewrite;
    root_ = side.pattern;
    Overlay overlay;
    compare(overlay, side.pattern, term, {term.type()});
    return overlay;
  }

  bool is_spent() const { return comparisons_ > kMostComparisons; }

  /// `term` as the rules see it.
  Expr normal_form(Expr term) { return loader_.has_loaded(term) ? writer_.of_class(loader_.class_of(term)) : term; }

 private:
  void compare(Overlay& overlay, Expr pattern, Expr term, Slot slot) {
    ++comparisons_;
    pattern = without_widening(pattern);
    if (pattern.op() == Op::Var) {
      compare_variable(overlay, pattern, term, slot);
    } else if (pattern.op() == Op::Literal) {
      compare_literal(overlay, pattern, term, slot);
    } else if (pattern.op() == Op::Cast && term.op() != Op::Cast && sort_of(term.type()) != sort_of(slot.type) &&
               sort_of(slot.type) == sort_of(pattern.type())) {
      compare(overlay, pattern[0], term, {term.type()});
    } else {
      compare_operation(overlay, pattern, like(pattern, without_widening(term)), slot);
    }
  }

  static bool has_type(Expr term, Slot slot, Type wanted) {
    return sort_of(term.type()) == sort_of(wanted) || sort_of(slot.type) == sort_of(wanted);
  }

  std::optional<Value> constant_of(Expr term) const {
    if (term.op() == Op::Literal) return term.value();
    return loader_.has_loaded(term) ? graph_.constant(loader_.class_of(term)) : std::nullopt;
  }

  bool are_equal(Expr a, Expr b) const {
    return a == b || (loader_.has_loaded(a) && loader_.has_loaded(b) && loader_.class_of(a) == loader_.class_of(b));
  }

  static void compare_type(Overlay& overlay, Expr pattern, Expr term, Slot slot) {
    if (has_type(term, slot, pattern.type())) return;
    Blame blame = Blame::Certain;
    if (term.op() == Op::Literal) {
      // Beside an operand of the right type, this literal would convert to that.
      const bool yields = common_type(term.type(), pattern.type()) == pattern.type();
      blame = yields ? Blame::Doubtful : Blame::Secondary;
    }
    overlay.add(kOtherType, {Kind::Type, blame, pattern, term});
  }

  void compare_variable(Overlay& overlay, Expr variable, Expr term, Slot slot) const {
    const auto bound = std::ranges::find(overlay.bindings, variable, &std::pair<Expr, Expr>::first);
    if (bound == overlay.bindings.end()) {
      overlay.bindings.emplace_back(variable, term);
    } else if (!are_equal(bound->second, term)) {
      overlay.add(kOtherLeaf, {Kind::RepeatedVariable, Blame::Certain, variable, term, bound->second});
    }
    if (std::ranges::count(rewrite_->constants, variable) > 0 && !constant_of(term))
      overlay.add(kOtherLeaf, {Kind::NotConstant, Blame::Certain, variable, term});
    compare_type(overlay, variable, term, slot);
  }

  void compare_literal(Overlay& overlay, Expr literal, Expr term, Slot slot) const {
    const std::optional<Value> value = constant_of(term);
    if (value && convert(*value, literal.type()) == literal.value()) {
      compare_type(overlay, literal, term, slot);
    } else {
      overlay.add(value ? kOtherLeaf : kNoLiteral,
                  {Kind::Literal, slot.is_in_sum ? Blame::Doubtful : Blame::Certain, literal, term});
    }
  }

  /// `term`, or an equal form that has the operator of `pattern`.
  Expr like(Expr pattern, Expr term) {
    if (is_same_operator(pattern, term)) return term;
    if (is_ordering(pattern.op()) && term.op() == mirrored(pattern.op()))
      return context_.binary(pattern.op(), term[1], term[0]);
    if (term.operands().empty() || !loader_.has_loaded(term) || pattern.op() == Op::Cast) return term;
    for (NodeId at = graph_[loader_.class_of(term)].first; at != kNone; at = graph_.node(at).next) {
      if (graph_.node(at).shape != shape_of(pattern)) continue;
      if (const Expr form = writer_.of_node(graph_.node(at)); is_same_operator(pattern, form)) return form;
    }
    return term;
  }

  void compare_operation(Overlay& overlay, Expr pattern, Expr term, Slot slot) {
    if (!is_same_operator(pattern, term)) {
      compare_other_operation(overlay, pattern, term, slot);
    } else if (shape_of(pattern).is_flat() || is_commutative(pattern.op())) {
      compare_in_any_order(overlay, pattern, term);
    } else {
      if (pattern.op() == Op::Cast && pattern.type() != term.type())
        overlay.add(kOtherType, {Kind::Operator, Blame::Certain, pattern, term});
      compare_in_order(overlay, pattern, term);
    }
  }

  /// What lies under another operator counts towards the distance, but is no difference to report.
  void compare_other_operation(Overlay& overlay, Expr pattern, Expr term, Slot slot) {
    const bool is_loose = (is_arithmetic(pattern) && is_index(slot.type) && pattern != root_) ||
                          (is_ordering(pattern.op()) && is_ordering(term.op()) && is_index(operand_type(term)));
    overlay.add(are_related(pattern.op(), term.op()) ? kRelatedOperator : kOtherOperator,
                {Kind::Operator, is_loose ? Blame::Doubtful : Blame::Certain, pattern, term});
    if (pattern.operands().size() != term.operands().size() || term.op() == Op::Load) {
      overlay.distance += kOtherLeaf * static_cast<int>(tree_size(pattern) - 1);
      return;
    }
    Overlay below = overlay;
    compare_in_order(below, pattern, term);
    overlay.distance = below.distance;
  }

  void compare_in_order(Overlay& overlay, Expr pattern, Expr term) {
    for (std::size_t i = 0; i < pattern.operands().size(); ++i)
      compare(overlay, pattern[i], term[i], slot_of_operand(pattern, term, i));
  }

  /// Each operand of the pattern takes the nearest that is left, and variables choose last.
  void compare_in_any_order(Overlay& overlay, Expr pattern, Expr term) {
    std::vector<Expr> wanted = flat_operands(pattern);
    std::vector<Expr> left = flat_operands(term);
    if (left.size() < wanted.size()) {
      wanted = {pattern[0], pattern[1]};
      left = {term[0], term[1]};
    }
    const auto variables = std::ranges::partition(wanted, [](Expr e) { return e.op() != Op::Var; });
    std::ranges::partition(variables, [&](Expr e) { return std::ranges::count(rewrite_->constants, e) > 0; });
    const Slot slot = slot_of_operand(pattern, term, 0);
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      if (i + 1 == wanted.size() && pattern != root_) {
        // Only at the root may operands be left over.
        Expr rest = left.front();
        for (std::size_t at = 1; at < left.size(); ++at) rest = context_.binary(term.op(), rest, left[at]);
        left = {rest};
      }
      std::optional<Overlay> best;
      std::size_t taken = 0;
      for (std::size_t at = 0; at < left.size() && !(best && is_spent()); ++at) {
        Overlay tried = overlay;
        compare(tried, wanted[i], left[at], slot);
        if (best && tried.distance >= best->distance) continue;
        best = std::move(tried);
        taken = at;
      }
      overlay = std::move(*best);
      left.erase(left.begin() + static_cast<std::ptrdiff_t>(taken));
    }
  }

  Context& context_;
  const EGraph& graph_;
  const Loader& loader_;
  TermWriter writer_;
  const Rewrite* rewrite_ = nullptr;
  Expr root_;
  std::int64_t comparisons_ = 0;
};

/// A rule's `int` is int64, but most terms that it is meant for are int32.
Type as_in_programs(Type type) { return is_index(type) ? Type::Int32 : type; }

std::string spelled(Expr literal) {
  const bool is_plain = is_index(literal.type()) && fits_int32(literal.value().as_int());
  return to_string(is_plain ? Value::integer(Type::Int32, literal.value().as_int()) : literal.value());
}

/// The types that the instances of a rule give a variable, as the rule would list them.
std::string types_of(std::string_view variable, std::span<const LeftSide> sides) {
  std::array<bool, kTypeCount> is_taken{};
  for (const LeftSide& side : sides) {
    for (const Expr part : parts_of(side.pattern)) {
      if (part.op() == Op::Var && part.text() == variable) is_taken[static_cast<int>(sort_of(part.type()))] = true;
    }
  }
  std::string types;
  for (int i = 0; i < kTypeCount; ++i) {
    const auto type = static_cast<Type>(i);
    if (!is_taken[i] || !is_known(type)) continue;
    types += (types.empty() ? "" : "|") + std::string(type == kInt ? "int" : type_name(type));
  }
  return types;
}

/// The variable or buffer whose declaration gives `term` its type, if there is one.
std::string_view name_behind_type(Expr term) {
  while (term.op() != Op::Var && term.op() != Op::Load) {
    const Operands operands = value_operands(term);
    const Expr* const source = std::ranges::find(operands, term.type(), &Expr::type);
    if (source == operands.end() || term.op() == Op::Cast || term.is_pure_call()) return {};
    term = *source;
  }
  return term.text();
}

void describe_types(Trace::Miss& miss, const Overlay& overlay, const Difference& first,
                    std::span<const LeftSide> sides) {
  miss.found_type = first.term.type();
  miss.wanted_type = as_in_programs(first.pattern.type());
  miss.wanted = miss.variable.empty() ? type_name(miss.wanted_type) : types_of(miss.variable, sides);
  miss.name = name_behind_type(first.term);
  for (const Difference& each : overlay.differences) {
    if (each.kind != Kind::Type || each.term.op() != Op::Literal ||
        each.blame > std::max(first.blame, Blame::Secondary))
      continue;
    const std::optional<Value> value = convert(each.term.value(), as_in_programs(each.pattern.type()));
    if (!value) continue;
    std::pair respelling{describe(each.term), to_string(*value)};
    if (std::ranges::count(miss.respellings, respelling) == 0) miss.respellings.push_back(std::move(respelling));
  }
}

void describe_difference(Trace::Miss& miss, const Overlay& overlay, std::span<const LeftSide> sides) {
  const Difference& first = *std::ranges::min_element(overlay.differences, {}, &Difference::blame);
  miss.kind = first.kind;
  miss.part = describe(first.term);
  if (first.pattern.op() == Op::Var) miss.variable = first.pattern.text();
  if (first.kind == Kind::Operator) miss.wanted = operator_name(first.pattern);
  if (first.kind == Kind::Literal) miss.wanted = spelled(first.pattern);
  if (first.kind == Kind::RepeatedVariable) miss.wanted = describe(first.earlier);
  if (first.kind == Kind::Type) describe_types(miss, overlay, first, sides);
}

/// Of instances that are equally near, advice is for the one whose types a program is most likely to have.
bool asks_for_rare_type(const Overlay& overlay) {
  return std::ranges::any_of(overlay.differences, [](const Difference& each) {
    const Type type = each.pattern.type();
    return each.kind == Kind::Type && !is_index(type) && type != Type::UInt32 && type != Type::Float32;
  });
}

}  // namespace

std::optional<Trace::Miss> nearest_miss(const Replay& replay, std::span<const LeftSide> sides) {
  Comparer comparer(replay);
  Overlay best;
  Expr nearest;
  for (const Expr part : parts_of(replay.input)) {
    if (part.operands().empty() || part.op() == Op::Load || (nearest && comparer.is_spent())) continue;
    for (const LeftSide& side : sides) {
      Overlay overlay = comparer.lay(side, part);
      overlay.distance = (2 * overlay.distance) + (asks_for_rare_type(overlay) ? 1 : 0);
      if (nearest && overlay.distance >= best.distance) continue;
      best = std::move(overlay);
      nearest = part;
    }
  }
  if (!nearest) return std::nullopt;
  Trace::Miss miss{.term = describe(nearest), .distance = best.distance};
  if (best.differences.empty()) {
    miss.part = describe(comparer.normal_form(nearest));
  } else {
    describe_difference(miss, best, sides);
  }
  return miss;
}

}  // namespace tc::egraph
