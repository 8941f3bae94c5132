#pragma once

#include <span>
#include <vector>

#include <tc/egraph/extract/allowed_operators.h>
#include <tc/egraph/extract/cost_model.h>

namespace tc::egraph {

/// One way to write a class.
struct Choice {
  enum class Kind : std::uint8_t {
    /// The input's own operation `source`, on the best forms of its operands.
    Source,
    Constant,
    Sum,
    /// `operands`, as a sum, compared with 0.
    Test,
    Node,
  };

  Kind kind;
  Shape shape;
  Expr source;
  /// The classes it needs. Their ids are roots.
  Form operands;
  /// In kCostUnits, plus a little for not being the input's spelling, which so wins ties.
  std::int64_t cost = 0;
  /// It turned out to be unsafe where it was needed.
  bool is_banned = false;
};

inline constexpr std::int64_t kCostUnit = 256;

/// All ways to write the classes under a root: the graph's nodes, the input's operations, and sums regrouped around the
/// other sums that they contain.
class Choices {
 public:
  Choices(EGraph& graph, const Loader& loader, const CostModel& model)
      : graph_(graph), loader_(loader), model_(model) {}

  void gather(Expr root, bool regroups, const AllowedOperators& allowed = {});

  /// Operands before their users, where there is no cycle.
  std::span<const ClassId> classes() const { return order_; }

  /// The input's operations come first, the innermost one leading.
  std::span<Choice> of(ClassId id) {
    const Span span = *spans_.find(id);
    return {choices_.data() + span.first, span.count};
  }

  /// The type that the input computes the class in, the wider if both. Bool if the input does not compute it.
  Type source_type(ClassId id) const;

  /// Whether the input has int64 values.
  bool is_wide() const { return is_wide_; }

  /// Whether it has int32 or int64 values that are no literals.
  bool has_indices() const { return has_indices_; }

  /// The last wrapping type in the order of `Type` that it has, or Bool.
  Type wrapping_type() const { return wrapping_type_; }

  bool has_wrapping_arithmetic() const { return has_wrapping_arithmetic_; }

  /// Whether the input uses some operation twice.
  bool has_sharing() const { return has_sharing_; }

  /// Whether operand `i` of an input operation stays as it is: a literal, or a variable that is no constant divisor.
  bool keeps_operand(Expr source, std::size_t i) const;

 private:
  struct Span {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
  };
  struct Source {
    Expr expr;
    std::uint32_t next;
  };
  struct SourceList {
    std::uint32_t first = kNone;
    std::uint32_t last = kNone;
  };

  void index_sources(Expr e);
  void index_parts();
  void gather_class(ClassId id);
  void add_source(ClassId id, Expr source);
  void add_node(ClassId id, const Node& node);
  void add_regrouped(ClassId id, const Shape& shape, const Form& operands);
  void add_operation(ClassId id, const Shape& shape, const Form& operands);
  void add_sums(ClassId id, ClassId value, Choice::Kind kind, const Shape& shape);
  void add(ClassId id, Choice choice);
  bool is_full() const;
  bool is_allowed(ClassId id, const Shape& shape, const Form& operands) const;
  bool regroup(Form& sum, std::size_t part) const;
  Form with_roots(const Form& operands, bool as_sum) const;

  EGraph& graph_;
  const Loader& loader_;
  const CostModel& model_;
  AllowedOperators allowed_;
  std::vector<Choice> choices_;
  IdMap<Span> spans_;
  std::vector<ClassId> order_;
  std::vector<Source> sources_;
  IdMap<SourceList> sources_of_;
  IdMap<bool> is_indexed_;
  /// The linear forms of the sums that may be worth reusing, longest first.
  std::vector<Form> parts_;
  std::vector<std::uint64_t> part_atoms_;
  /// The flat nodes that the input computes.
  std::vector<NodeId> lists_;
  std::uint32_t first_choice_ = 0;
  bool is_wide_ = false;
  bool has_sharing_ = false;
  bool has_indices_ = false;
  bool has_negative_divisor_ = false;
  bool has_wrapping_arithmetic_ = false;
  Type wrapping_type_ = Type::Bool;
  /// The support of the input's variables and loads of a wrapping type.
  std::uint64_t wrapping_support_ = 0;
};

}  // namespace tc::egraph
