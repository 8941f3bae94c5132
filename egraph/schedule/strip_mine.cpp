#include <tc/egraph/schedule/tile_plan.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/split.h>

// The passes that cut a loop into tiles. Its trips keep their order, so there is no dependence to test.
//
//   for (j, 0, 20) S(j)      =>      for (t, 0, 3) vectorize[8] for (l, 0, min(8, 20 - t * 8)) S(t * 8 + l)
//
// `peel-last-tile` then splits the loop over t at 2, so that the other tiles have a constant width.
namespace tc::egraph {
namespace {

/// The loop within a tile gets `kind`, and the loop over the tiles keeps the old one. Both are named after `stem`, but
/// a serial loop within keeps the look of its old name.
void cut(PassContext& pass, Stmt& loop, std::int64_t width, LoopKind kind, const std::string& stem) {
  const Expr old = std::get<For>(loop.node).var;
  const Type type = old.type();
  const Expr tile = pass.context.var(pass.names.fresh(stem + 's'), type);
  const Expr within =
      pass.context.var(pass.names.fresh(kind == LoopKind::Serial ? std::string(old.text()) + '_' : stem), type);
  For& made = tc::strip_mine(pass.context, loop, width, tile, within);
  made.kind = kind;
  if (kind == LoopKind::Vectorize) made.argument = std::to_string(width);
  if (kind == LoopKind::Serial) return;
  pass.tile_widths[within.text()] = width;
  pass.unpeeled.insert(tile.text());
}

class StripMiner : public TileWalk {
 public:
  using TileWalk::TileWalk;

 private:
  bool explains() const override { return true; }

  void apply(Stmt& /*nest*/, const std::vector<Tile>& tiles) override {
    for (const Tile& tile : tiles) {
      for (const Tile::Rows& rows : tile.rows) cut(pass_, *rows.loop, rows.count, LoopKind::Unroll, "row");
      cut(pass_, *tile.loop, tile.lanes, LoopKind::Vectorize, "lane");
      note_change();
    }
  }
};

/// Once a tile's rows are inside its loop, each tile reads all of them. A block of rows stays in the cache for that.
class CacheBlocker : public TileWalk {
 public:
  using TileWalk::TileWalk;

 private:
  void apply(Stmt& /*nest*/, const std::vector<Tile>& tiles) override {
    // A multiple of the usual numbers of rows in a tile, and enough of them to pay for packing.
    constexpr std::int64_t kStep = 24;
    constexpr double kFewestSteps = 4;
    constexpr double kMostSteps = 40;
    for (const Tile& tile : tiles) {
      if (tile.rows_above == nullptr) continue;
      const For& rows = std::get<For>(tile.rows_above->node);
      const double steps = static_cast<double>(cpu().cache_bytes) / 2 / tile.bytes_per_row / kStep;
      // Threads share the blocks of a parallel loop, which must then be many.
      const bool is_parallel = rows.kind == LoopKind::Parallel;
      const std::int64_t block =
          is_parallel ? kStep : kStep * static_cast<std::int64_t>(std::clamp(steps, kFewestSteps, kMostSteps));
      if (trips_of(rows).value_or(block + 1) <= block) continue;
      cut(pass_, *tile.rows_above, block, LoopKind::Serial, "block");
      if (!is_parallel) pass_.blocks.insert(std::get<For>(tile.rows_above->node).var.text());
      note_change();
    }
  }
};

/// Where each lane walks along a row of its own, the back end loads a few neighbours from each row and transposes them.
class TransposeUnroller : public ScheduleWalk {
 public:
  using ScheduleWalk::ScheduleWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    visit(stmt);
    const For* loop = stmt.as<For>();
    const Stmt* inner = loop != nullptr ? only_loop_in(*loop) : nullptr;
    if (inner != nullptr && is_within_tile(*inner, LoopKind::Vectorize) && is_movable(*loop) && can_strip_mine(*loop)) {
      const std::int64_t width = neighbours_in(*loop, inner->as<For>()->var);
      if (width > 1 && trips_of(*loop).value_or(width) >= width) {
        cut(pass_, stmt, width, LoopKind::Unroll, "step");
        note_change();
      }
    }
    list.add(std::move(stmt));
  }

  /// How many elements of such a row fill the 16 bytes within which shuffles are cheap. 0 if there is none.
  std::int64_t neighbours_in(const For& loop, Expr lane) {
    for (const Access& access : accesses_in(context_, loop.body.stmts)) {
      if (!access.is_store && stride_of(access.cell, loop.var) == Stride::Unit &&
          stride_of(access.cell, lane) == Stride::Other)
        return 128 / std::max(bit_width(access.cell.type()), 16);
    }
    return 0;
  }
};

void peel(PassContext& pass, Block& block, bool& has_peeled) {
  rebuild(block, [&](Stmt stmt, StatementList& list) {
    edit_blocks(stmt, [&](Block& inner) { peel(pass, inner, has_peeled); });
    const For* loop = stmt.as<For>();
    const Expr full =
        loop != nullptr && pass.unpeeled.contains(loop->var.text()) ? full_tiles_of(pass.context, *loop) : Expr();
    if (!full) {
      list.add(std::move(stmt));
      return;
    }
    std::vector<Stmt> pieces = split_range(pass.context, std::move(stmt), {full}, pass.names);
    // A number of trips that is not known cannot be unrolled.
    For& last = std::get<For>(only_loop_in(std::get<For>(pieces.back().node))->node);
    if (last.kind == LoopKind::Unroll && !constant_in(full[0])) last.kind = LoopKind::Serial;
    for (Stmt& piece : pieces) list.add(std::move(piece));
    has_peeled = true;
  });
}

}  // namespace

bool block_for_cache(PassContext& pass, Program& program) { return CacheBlocker(pass).run(program); }
bool strip_mine(PassContext& pass, Program& program) { return StripMiner(pass).run(program); }
bool unroll_for_transposes(PassContext& pass, Program& program) { return TransposeUnroller(pass).run(program); }

bool peel_last_tile(PassContext& pass, Program& program) {
  bool has_peeled = false;
  edit_as_block(program, [&](Block& block) { peel(pass, block, has_peeled); });
  pass.unpeeled.clear();
  return has_peeled;
}

}  // namespace tc::egraph
