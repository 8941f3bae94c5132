#include <tc/egraph/queries/regions.h>

#include <algorithm>
#include <unordered_set>

#include <tc/egraph/queries/symbolic_bounds.h>
#include <tc/egraph/scope/scoped_walk.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/expr_operators.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {
namespace {

/// Past this, shared parts are met once and without their guards.
constexpr double kLargestGuardedTree = 2000;

class RegionWalk : public ScopedWalk {
 public:
  RegionWalk(const WalkContext& walk, const Program& nest) : ScopedWalk(walk) {
    for (const std::string_view name : names_declared_in(nest.stmts)) inner_names_.emplace(name);
    inner_names_.emplace(lane_.text());
  }

  /// Call after the walk.
  BufferRegions result() { return {joined(reads_), joined(writes_), is_complete_}; }

 private:
  using Boxes = std::map<std::string, std::vector<Region>>;

  void change(Expr& e, Role role) override {
    if (role != Role::Cell) {
      read(e);
      return;
    }
    for (const Expr index : e.operands()) read(index);
    note(e, writes_);
  }

  void handle(Stmt stmt, StatementList& list) override {
    if (const auto* assumption = stmt.as<Assume>()) read(assumption->condition);
    if (const auto* loop = stmt.as<PolyFor>()) {
      // The step is evaluated inside the loop, where the facts of this place may not hold.
      const Scope::Nested nested(scope_);
      scope_.hide_all();
      read(loop->step);
    }
    const auto* local = stmt.as<Allocate>();
    const std::string name = local != nullptr ? local->buffer.name : "";
    ScopedWalk::handle(std::move(stmt), list);
    if (!name.empty()) locals_.push_back(name);
  }

  void handle_all(Block& block) override {
    const std::size_t outer = locals_.size();
    ScopedWalk::handle_all(block);
    locals_.resize(outer);
  }

  void read(Expr e) {
    if (tree_size(e) <= kLargestGuardedTree && !e.has_extern()) {
      read_under_guards(e);
    } else {
      for (const Expr part : parts_of(e)) note(part, reads_);
    }
  }

  void read_under_guards(Expr e) {
    note(e, reads_);
    for (std::size_t i = 0; i < e.operands().size(); ++i) {
      const Scope::Nested nested(scope_);
      if (is_guarded(e, i)) scope_.assume({e[0], guard_truth(e, i)});
      read_under_guards(e[i]);
    }
  }

  void note(Expr e, Boxes& boxes) {
    const Scope::Nested nested(scope_);
    if (is_vector_load(e) && vectors_.count(e) > 0) {
      scope_.assume({lane_ >= 0 && lane_ < vectors_.count(e)});
      e = vectors_.at(e, lane_);
    }
    const bool is_unknown_form = e.op() == Op::Verbatim && vectors_.count(e) == Vectors::kNoMeaning;
    if (is_unknown_form || e.leaf_key() || (e.op() == Op::Extern && !e.is_pure_call())) is_complete_ = false;
    if (e.op() != Op::Load || e.leaf_key() || std::ranges::count(locals_, e.text()) > 0) return;
    Reasoner reasoner(context_, engine_, scope_.facts_about(e));
    Region box;
    for (const Expr index : e.operands()) box.push_back(bounds_over(reasoner, scope_, varying_, index));
    boxes[std::string(e.text())].push_back(std::move(box));
  }

  std::map<std::string, Region> joined(const Boxes& boxes) {
    std::map<std::string, Region> regions;
    for (const auto& [name, each] : boxes) {
      Region all = each.front();
      for (const Region& box : each) {
        if (all.size() != box.size()) all = Region(std::max(all.size(), box.size()));
        for (std::size_t axis = 0; axis < box.size(); ++axis)
          all[axis] = {joined(Op::Min, all[axis].min, box[axis].min), joined(Op::Max, all[axis].max, box[axis].max)};
      }
      regions[name] = std::move(all);
    }
    return regions;
  }

  /// Either access may run without the other, so only the facts around the whole nest hold for both.
  Expr joined(Op op, Expr a, Expr b) {
    if (a == Expr() || b == Expr()) return {};
    if (a == b) return a;
    const Reasoner outside(context_, engine_, scope_.facts_about(binary(op, a, b)));
    const Expr whole = Rebuilder([&](Expr original, Operands operands) {
      if (!is_division(original.op()) || outside.proves(ne(operands[1], 0)))
        return context_.with_operands(original, operands);
      return binary(original.op(), operands[0], select(eq(operands[1], 0), 1, operands[1]));
    })(binary(op, a, b));
    return outside.simplify(whole, varying_);
  }

  std::unordered_set<std::string> inner_names_;
  /// The nest may write to any cell that it reads.
  Varying varying_{
      [this](Expr leaf) { return leaf.op() == Op::Load || inner_names_.contains(std::string(leaf.text())); }};
  Expr lane_ = context_.var("@lane", Type::Int32);
  Vectors vectors_{context_};
  std::vector<std::string> locals_;
  Boxes reads_;
  Boxes writes_;
  bool is_complete_ = true;
};

}  // namespace

BufferRegions regions_of(const WalkContext& walk, Program nest) {
  RegionWalk regions(walk, nest);
  regions.run(nest);
  return regions.result();
}

}  // namespace tc::egraph
