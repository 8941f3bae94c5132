#pragma once

#include <span>

#include <tc/egraph/extract/safety.h>
#include <tc/egraph/extract/selection.h>

namespace tc::egraph {

/// Whether a result must have the input's type, or may be int32 for int64 and the other way round, as an index may.
enum class Width : std::uint8_t { Same, Any };

/// Turns a class back into IR. Selection proposes, regardless of safety; writing checks each operation at its place,
/// and falls back on the class's other choices, cheapest first. The input's own is among them.
class Extractor {
 public:
  Extractor(EGraph& graph, Loader& loader, Ladder& ladder, CostModel& model)
      : graph_(graph), loader_(loader), model_(model), safety_(graph, loader, ladder), choices_(graph, loader, model) {}

  /// `root` itself unless something cheaper is safe. See Safety::start for `evaluated`.
  Expr extract(Context& context, Expr root, Width width, std::span<const Expr> evaluated, const Options& options);

  /// What the last extraction last wrote for a class, if anything.
  Expr written(ClassId id) const { return written_.find(id) != nullptr ? written_.find(id)->expr : Expr(); }

 private:
  struct Written {
    Expr expr;
    /// Where `expr` is safe.
    Place place = kNone;
    Place failed_at = kNone;
    bool is_in_progress = false;
  };

  Expr write(ClassId id, Type wanted, Place place);
  void ban(Choice& choice);
  bool write_all(const Form& operands, Type wanted, Place place);
  Expr write_as_number(ClassId id, const Choice& choice, Type wanted, Place place);
  Expr as_index(Expr value, ClassId id, Type wanted, Place place);
  Expr write_any_choice(ClassId id, Type wanted, Place place);
  Expr write_choice(ClassId id, const Choice& choice, Type wanted, Place place);
  Expr write_source(ClassId id, Expr source, Place place);
  Expr write_node(ClassId id, const Choice& choice, Type wanted, Place place);
  Expr write_defined_call(ClassId id, const Choice& choice, Type wanted, Place place);
  Expr write_logic(Op op, const Form& operands, Place place);
  Expr write_chain(ClassId id, Op op, const Form& operands, Type wanted, Place place);
  Expr checked(Expr made, ClassId id, std::span<const ClassId> operands, Type wanted, Place place);
  Expr in_wrapping_type(Expr made, ClassId id, std::span<const ClassId> operands, Type type, Place place);
  Expr write_sum(const Choice& choice, Type wanted, Place place);
  Expr write_conversion(ClassId id, const Choice& choice, Type wanted, Place place);
  Written& entry(ClassId id, Type wanted);
  Expr as_type(Expr e, ClassId id, Type type, Place place);
  Place under(Place place, ClassId guard, bool truth);
  Type usual_type() const { return choices_.is_wide() ? Type::Int64 : Type::Int32; }

  EGraph& graph_;
  Loader& loader_;
  CostModel& model_;
  Safety safety_;
  Choices choices_;
  Selection selection_{choices_};
  Context* context_ = nullptr;
  IdMap<Written> written_;
  /// Integers that were wanted in a wrapping type, by class and type.
  IdMap<Written> wrapped_;
  std::int64_t steps_left_ = 0;
  /// Grows whenever a result was only safe because of its place.
  std::uint32_t reuses_at_places_ = 0;
  std::uint32_t cycles_met_ = 0;
  /// Counts the classes that could not be written.
  std::uint32_t failures_ = 0;
  bool falls_back_ = false;
  bool has_new_ban_ = false;
};

}  // namespace tc::egraph
