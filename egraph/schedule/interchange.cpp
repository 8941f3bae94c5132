#include <tc/egraph/schedule/tile_plan.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/split.h>

// Moves a loop of a perfect nest inward, one swap at a time: the rows of a tile to just inside the loop of its lanes,
// and in a nest without a tile, the loop along which memory is contiguous to the innermost place.
namespace tc::egraph {
namespace {

class Interchanger : public TileWalk {
 public:
  using TileWalk::TileWalk;

 private:
  void apply(Stmt& nest, const std::vector<Tile>& tiles) override {
    for (const Tile& tile : tiles) {
      if (tile.rows_above != nullptr) sink(*tile.rows_above, *tile.loop);
    }
    if (tiles.empty()) order_by_stride(nest);
  }

  void order_by_stride(Stmt& stmt) {
    std::vector<Stmt*> nest;
    for (Stmt* at = stmt.as<For>() != nullptr ? &stmt : nullptr; at != nullptr; at = only_loop_in(*at->as<For>()))
      nest.push_back(at);
    if (nest.empty() || holds_loop(nest.back()->as<For>()->body)) {
      edit_blocks(nest.empty() ? stmt : *nest.back(), [this](Block& block) {
        for (Stmt& inner : block.stmts) order_by_stride(inner);
      });
      return;
    }
    if (nest.size() < 2 || nest.size() > kDeepestNest) return;
    const std::vector<Access> accesses = accesses_in(context_, nest.back()->as<For>()->body.stmts);
    const auto strided = [&](const Stmt* loop) { return strided_accesses(accesses, loop->as<For>()->var); };
    // A loop that leaves a store where it is would make it a reduction.
    const auto moves_stores = [&](const For& loop) {
      return std::ranges::none_of(accesses, [&](const Access& access) {
        return access.is_store && stride_of(access.cell, loop.var) == Stride::None;
      });
    };
    Stmt* best = nest.back();
    for (Stmt* each : nest) {
      const For& loop = *each->as<For>();
      if (strided(each) < strided(best) && moves_stores(loop) && likely_trips(loop) >= kUnrolledNest / 2) best = each;
    }
    if (best != nest.back()) sink(*best, *nest.back());
  }

  /// Moves the loop `outer` to the place of `last`, if each swap on the way is allowed.
  void sink(Stmt& outer, const Stmt& last) {
    Stmt moved = outer;
    Stmt* at = &moved;
    for (const Stmt* old = &outer; old != &last; old = only_loop_in(*old->as<For>())) {
      For& loop = *at->as<For>();
      Stmt* inner = only_loop_in(loop);
      if (const std::string obstacle = why_not_swapped(loop, *inner->as<For>()); !obstacle.empty()) {
        remark(outer,
               "is not interchanged with that over " + std::string(inner->as<For>()->var.text()) + ": " + obstacle);
        return;
      }
      tc::interchange(*at);
      at = inner;
    }
    remark(outer, "is moved inside that over " + std::string(last.as<For>()->var.text()));
    outer = std::move(moved);
    note_change();
  }

  std::string why_not_swapped(const For& outer, const For& inner) {
    if (!is_movable(outer) || !is_movable(inner)) return "one has a kind of its own, or bounds that read memory";
    for (const Expr bound : {inner.begin, inner.end}) {
      if (mentions_any(bound, {outer.var.text()})) return "the inner bounds depend on it";
      // If the outer loop has no trip, the input does not compute them.
      if (!is_safe(bound)) return "the inner bounds may be undefined outside it";
    }
    const std::optional<Dependence> dependence = dependences().against_interchange(outer);
    return dependence ? describe(*dependence) : "";
  }
};

}  // namespace

bool interchange(PassContext& pass, Program& program) { return Interchanger(pass).run(program); }

}  // namespace tc::egraph
