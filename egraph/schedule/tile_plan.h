#pragma once

#include <tc/egraph/schedule/schedule.h>

namespace tc::egraph {

/// Each loop's test walks all that lies under it, so a deeper nest is left as it is.
inline constexpr std::size_t kDeepestNest = 16;

/// A loop whose trips become the lanes of vectors, in the reductions under it.
struct Tile {
  /// A loop whose trips read the same vectors, so that `count` of them should share each load.
  struct Rows {
    Stmt* loop;
    std::int64_t count;
  };

  Stmt* loop;
  std::int64_t lanes;
  /// Those under `loop`.
  std::vector<Rows> rows = {};
  /// One above it, in a perfect nest, that should move inside; and the bytes that each of its trips reads by itself.
  Stmt* rows_above = nullptr;
  double bytes_per_row = 0;
};

/// The base of a pass that acts on the tiles of each outermost loop. It plans anew, so that it stands by itself.
class TileWalk : public ScheduleWalk {
 public:
  using ScheduleWalk::ScheduleWalk;

 protected:
  /// The tiles point into `nest`, and none lies inside another.
  virtual void apply(Stmt& nest, const std::vector<Tile>& tiles) = 0;

  /// Whether the plan tells `--explain` about each loop.
  virtual bool explains() const { return false; }

 private:
  class Planner;

  void handle(Stmt stmt, StatementList& list) final;

  int tiled_nests_ = 0;
};

}  // namespace tc::egraph
