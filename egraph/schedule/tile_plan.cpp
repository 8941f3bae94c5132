#include <tc/egraph/schedule/tile_plan.h>

#include <cmath>

#include <tc/ir/text/printer.h>
#include <tc/ir/transform/edit.h>

// Chooses which loops to vectorize. A float sum must keep its order, so its own loop cannot be; but the sums of several
// trips of a loop around it are independent, and can advance side by side in the lanes of a vector.
//
//   for i: for j: s = 0; for k: s += a[i, k] * b[k, j]
//
// Each loop around a reduction is priced by what its loads would cost, from the leaves of the nest up. Over j, b is a
// plain vector and a is a broadcast. Over i, a would have to be packed first. So j gives the lanes. The vectors of b
// are the same for all i, so several trips of i, the tile's rows, share them, as many as the registers can hold.
namespace tc::egraph {
namespace {

// Rough cycles for one trip of a reduction: a scalar one, which waits for its last sum, and the parts of a vector one.
constexpr double kScalarTrip = 3;
constexpr double kArithmetic = 0.5;
constexpr double kBroadcast = 0.25;
constexpr double kVectorLoad = 0.5;
constexpr double kSharedLoad = 0.15;
constexpr double kPackedLoad = 0.2;
constexpr double kTransposedLoad = 2;
/// Adding up the lanes at the end, and the trips that fill no vector.
constexpr double kHorizontalSum = 12;
/// The share of lanes that a symbolic count is taken to fill.
constexpr double kLikelyFill = 0.9;

/// More rows of a matrix at once would evict each other from one set of the cache.
constexpr std::int64_t kStridedLanes = 8;
constexpr std::int64_t kMostRows = 8;
/// Peeling copies a tile's body, and each local gets a cell for each lane.
constexpr std::size_t kLargestBody = 1500;
constexpr std::int64_t kLargestLocal = 1024;
/// Each may take the back end half a second.
constexpr int kMostTiledNests = 16;

struct Level {
  Stmt* stmt;
  bool is_independent;

  const For& loop() const { return std::get<For>(stmt->node); }
};

/// A nest of loops that all carry dependences.
struct Reduction {
  /// The loops around it, outermost first.
  std::vector<Level> around;
  /// Without those of the accumulators.
  std::vector<Access> accesses;
  double trips;
  std::int64_t accumulators;
  std::int64_t element_bytes;
};

struct Plan {
  std::vector<Reduction> reductions;
  std::vector<Tile> tiles;
  /// Of the reductions alone.
  double cycles = 0;
  /// Of the innermost loops, in all.
  double trips = 0;
  bool has_independent_loop = false;
};

bool has_small_shape(const Buffer& buffer) {
  std::int64_t size = 1;
  return std::ranges::all_of(buffer.shape, [&](Expr extent) {
    const std::int64_t count = constant_in(extent).value_or(0);
    size *= std::clamp<std::int64_t>(count, 0, kLargestLocal + 1);
    return size >= 1 && size <= kLargestLocal;
  });
}

/// Empty if the body of a loop can be run in lanes.
std::string why_no_lanes(const Block& body) {
  const auto is_scheduled = [](const Stmt& stmt) {
    return stmt.as<For>() != nullptr && (is_parallel_loop(stmt) || stmt.as<For>()->kind == LoopKind::Vectorize);
  };
  const auto is_large_local = [](const Stmt& stmt) {
    return stmt.as<Allocate>() != nullptr && !has_small_shape(stmt.as<Allocate>()->buffer);
  };
  if (printed_size(body.stmts, kLargestBody) == kLargestBody) return "its body is too large";
  if (!std::ranges::all_of(parts_of(exprs_in(body.stmts)), is_known, &Expr::type))
    return "some types in it are not known";
  if (any_statement(body, is_scheduled)) return "it holds a parallel or vectorized loop";
  return any_statement(body, is_large_local) ? "it declares a buffer that is large, or of no constant size" : "";
}

double cycles_of(const Access& access, Expr var, bool has_rows, double lanes) {
  const Stride stride = stride_of(access.cell, var);
  if (stride == Stride::None) return kBroadcast;
  if (stride == Stride::Unit) return has_rows ? kSharedLoad : kVectorLoad;
  if (access.is_store || access.loops.empty()) return lanes;
  if (has_rows) return kPackedLoad;
  return stride_of(access.cell, access.loops.back()->var) == Stride::Unit ? kTransposedLoad : lanes;
}

}  // namespace

class TileWalk::Planner {
 public:
  explicit Planner(TileWalk& walk) : walk_(walk) {}

  void add(Stmt& stmt, Plan& plan) {
    For* loop = stmt.as<For>();
    if (path_.size() == kDeepestNest) return;
    if (loop == nullptr) {
      edit_blocks(stmt, [&](Block& block) {
        for (Stmt& inner : block.stmts) add(inner, plan);
      });
      return;
    }
    const std::optional<Dependence> dependence = dependences_.carried_by(*loop);
    Plan own;
    path_.push_back({&stmt, !dependence});
    for (Stmt& inner : loop->body.stmts) add(inner, own);
    const bool is_innermost = own.trips == 0;
    own.cycles *= likely_trips(*loop);
    own.trips = std::max(own.trips, 1.0) * likely_trips(*loop);
    if (!dependence && !own.reductions.empty()) consider_lanes(own);
    path_.pop_back();

    constexpr std::int64_t kFewTrips = 4;
    if (dependence && !own.has_independent_loop && own.trips > kUnrolledNest) take_as_reduction(stmt, own);
    if (walk_.explains() && (dependence || is_innermost)) walk_.remark(stmt, verdict_on(*loop, dependence));
    plan.has_independent_loop |= own.has_independent_loop || (!dependence && likely_trips(*loop) > kFewTrips);
    plan.cycles += own.cycles;
    plan.trips += own.trips;
    std::ranges::move(own.reductions, std::back_inserter(plan.reductions));
    std::ranges::move(own.tiles, std::back_inserter(plan.tiles));
  }

  /// Tells `--explain` what became of each loop around a reduction.
  void explain(const Plan& plan) {
    for (const Tile& tile : plan.tiles) {
      walk_.remark(*tile.loop, "is vectorized, " + std::to_string(tile.lanes) + " trips at a time");
      std::erase_if(passed_over_, [&](const auto& each) {
        return each.first == tile.loop || std::ranges::count(tile.rows, each.first, &Tile::Rows::loop) > 0;
      });
      for (const Tile::Rows& rows : tile.rows)
        walk_.remark(*rows.loop, "is unrolled and jammed, " + std::to_string(rows.count) + " trips at a time");
    }
    for (const auto& [stmt, reason] : passed_over_) walk_.remark(*stmt, "is not vectorized: " + reason);
  }

 private:
  /// Whether the back end may vectorize the loop along its accumulators.
  bool may_reassociate(const For& loop) const {
    const std::vector<Expr> cells = accumulators_of(loop);
    return !cells.empty() && (walk_.options_.fast_math || std::ranges::none_of(cells, is_float, &Expr::type)) &&
           std::ranges::none_of(cells, is_half, &Expr::type);
  }

  std::string verdict_on(const For& loop, const std::optional<Dependence>& dependence) const {
    if (!dependence) return "has no dependences, and is left to the back end's vectorizer";
    const Expr cell = dependence->earlier;
    if (cell != dependence->later || std::ranges::count(accumulators_of(loop), cell) == 0)
      return "is not vectorized: " + describe(*dependence);
    if (may_reassociate(loop))
      return "accumulates in " + abridged(cell) + ", which the back end's vectorizer may reorder";
    return "is not vectorized: it accumulates in " + abridged(cell) + ", and floats keep their order" +
           (walk_.options_.fast_math ? "" : " without --fast-math");
  }

  std::int64_t lanes_of(const Reduction& reduction) const {
    return std::max<std::int64_t>(cpu_.vector_bytes / reduction.element_bytes, 1);
  }

  void take_as_reduction(const Stmt& stmt, Plan& plan) {
    const For& loop = std::get<For>(stmt.node);
    const std::vector<Expr> cells = accumulators_of(loop);
    // Narrow values are computed in wider lanes.
    std::int64_t bytes = sizeof(float);
    for (const Expr cell : cells) bytes = std::max<std::int64_t>(bytes, byte_width(cell.type()));
    Reduction reduction{path_, accesses_in(walk_.context_, {&stmt, 1}), plan.trips,
                        std::max<std::int64_t>(std::ssize(cells), 1), bytes};
    std::erase_if(reduction.accesses, [&](const Access& access) { return std::ranges::count(cells, access.cell) > 0; });

    double trip = kScalarTrip;
    const auto is_contiguous = [](const Access& access) {
      return !access.loops.empty() && stride_of(access.cell, access.loops.back()->var) != Stride::Other;
    };
    if (may_reassociate(loop) && !reduction.accesses.empty() &&
        std::ranges::all_of(reduction.accesses, is_contiguous)) {
      const double vector = kArithmetic + (kVectorLoad * static_cast<double>(reduction.accesses.size()));
      const double innermost = likely_trips(*reduction.accesses.back().loops.back());
      trip = std::min(trip, (vector / static_cast<double>(lanes_of(reduction))) + (kHorizontalSum / innermost));
    }
    plan.cycles = trip * plan.trips;
    plan.reductions = {std::move(reduction)};
  }

  /// Whether the trips of `level` read the same vectors over `var`, and can be taken several at a time.
  bool shares_vectors(const Level& level, const Reduction& reduction, Expr var) {
    const For& loop = level.loop();
    bool has_vector = false;
    for (const Access& access : reduction.accesses) {
      if (stride_of(access.cell, var) == Stride::None) continue;
      if (access.is_store || stride_of(access.cell, loop.var) != Stride::None) return false;
      has_vector = true;
    }
    return has_vector && level.is_independent && walk_.can_strip_mine(loop);
  }

  /// The loop that would give a reduction its rows: the innermost under the lanes, else the nearest above. Or null.
  const Level* rows_for(const Reduction& reduction) {
    const std::size_t lanes = path_.size() - 1;
    const Expr var = path_.back().loop().var;
    for (std::size_t at = reduction.around.size() - 1; at > lanes; --at) {
      if (shares_vectors(reduction.around[at], reduction, var)) return &reduction.around[at];
    }
    for (std::size_t at = lanes; at-- > 0;) {
      if (only_loop_in(path_[at].loop()) != path_[at + 1].stmt) break;
      const auto depends_on_it = [names = NameSet{path_[at].loop().var.text()}](const Level& inner) {
        return mentions_any(inner.loop().begin, names) || mentions_any(inner.loop().end, names);
      };
      if (shares_vectors(path_[at], reduction, var) &&
          std::ranges::none_of(std::span(path_).subspan(at + 1), depends_on_it))
        return &reduction.around[at];
    }
    return nullptr;
  }

  /// Replaces the tiles of `plan` by one over the last loop of the path, if that is cheaper.
  void consider_lanes(Plan& plan) {
    const Level& level = path_.back();
    const For& loop = level.loop();
    std::string obstacle = why_no_lanes(loop.body);
    if (!walk_.can_strip_mine(loop)) obstacle = "it has a kind of its own, or bounds that cannot be tiled";
    passed_over_.emplace_back(level.stmt, obstacle.empty() ? "another loop is cheaper to vectorize" : obstacle);
    if (!obstacle.empty()) return;

    const std::vector<Access> all = accesses_in(walk_.context_, loop.body.stmts);
    const NameSet inside = names_declared_in(loop.body.stmts);
    const Reduction* heaviest = nullptr;
    double most_cycles = 0;
    double cycles = 0;
    for (const Reduction& reduction : plan.reductions) {
      const auto lanes = static_cast<double>(lanes_of(reduction));
      const bool has_rows = rows_for(reduction) != nullptr;
      double trip = kArithmetic;
      for (const Access& access : reduction.accesses)
        trip += inside.contains(access.cell.text()) ? kVectorLoad : cycles_of(access, loop.var, has_rows, lanes);
      // What is loaded and stored beside the reduction, once for each run of it.
      double run = trip * reduction.trips;
      const For* parent = &reduction.around.back().loop();
      for (const Access& access : all) {
        if ((access.loops.empty() ? &loop : access.loops.back()) == parent)
          run += stride_of(access.cell, loop.var) == Stride::Other ? lanes : 1;
      }
      for (std::size_t at = path_.size(); at < reduction.around.size(); ++at)
        run *= likely_trips(reduction.around[at].loop());
      run *= trips_of(loop) ? std::ceil(likely_trips(loop) / lanes) : likely_trips(loop) / lanes / kLikelyFill;
      cycles += run;
      if (run > most_cycles) {
        heaviest = &reduction;
        most_cycles = run;
      }
    }
    if (heaviest == nullptr || cycles >= plan.cycles) return;
    plan.cycles = cycles;
    plan.tiles = {tile_for(plan.reductions, *heaviest, inside)};
  }

  /// How many vectors wide a tile is. Its accumulators must hide the latency of a sum, and stay in registers.
  std::int64_t vectors_for(const Reduction& reduction, bool has_rows) const {
    const std::optional<std::int64_t> trips = trips_of(path_.back().loop());
    const std::int64_t lanes = lanes_of(reduction);
    const std::int64_t needed = trips ? (*trips + lanes - 1) / lanes : 4;
    if (!has_rows) return std::clamp<std::int64_t>(8 / reduction.accumulators, 1, needed);
    const std::int64_t usual = std::max(cpu_.vector_registers / 8, 1);
    if (needed <= usual + 1) return needed;
    return needed % usual != 0 && needed % (usual + 1) == 0 ? usual + 1 : usual;
  }

  Tile tile_for(const std::vector<Reduction>& reductions, const Reduction& heaviest, const NameSet& inside) {
    const Level& level = path_.back();
    const Expr var = level.loop().var;
    const bool has_rows = rows_for(heaviest) != nullptr;
    const auto is_strided = [&](const Access& access) {
      return !inside.contains(access.cell.text()) && stride_of(access.cell, var) == Stride::Other;
    };
    const bool is_transposed = !has_rows && std::ranges::any_of(heaviest.accesses, is_strided);
    const std::int64_t vectors = is_transposed ? 1 : vectors_for(heaviest, has_rows);
    Tile tile{level.stmt, is_transposed ? kStridedLanes : vectors * lanes_of(heaviest)};
    tile.lanes = std::min(tile.lanes, trips_of(level.loop()).value_or(tile.lanes));

    for (const Reduction& reduction : reductions) {
      const Level* rows = rows_for(reduction);
      if (rows == nullptr) continue;
      if (rows < &reduction.around[path_.size() - 1]) {
        if (&reduction != &heaviest) continue;
        tile.rows_above = rows->stmt;
        tile.bytes_per_row = reduction.trips * static_cast<double>(reduction.element_bytes);
        continue;
      }
      // Beside the accumulators: the shared vectors, a broadcast and a product.
      const std::int64_t room = (cpu_.vector_registers - vectors - 2) / (vectors * reduction.accumulators);
      const std::int64_t count = std::min({room, kMostRows, trips_of(rows->loop()).value_or(kMostRows)});
      // Rows that had other loops between them and their reduction could lie inside each other.
      const auto is_under_rows = [&](const Reduction& other) {
        return other.around.back().stmt != rows->stmt && std::ranges::count(other.around, rows->stmt, &Level::stmt) > 0;
      };
      if (count > 1 && std::ranges::none_of(reductions, is_under_rows) &&
          std::ranges::count(tile.rows, rows->stmt, &Tile::Rows::loop) == 0)
        tile.rows.push_back({rows->stmt, count});
    }
    return tile;
  }

  TileWalk& walk_;
  CpuModel cpu_ = walk_.cpu();
  Dependences dependences_ = walk_.dependences();
  std::vector<Level> path_;
  std::vector<std::pair<Stmt*, std::string>> passed_over_;
};

void TileWalk::handle(Stmt stmt, StatementList& list) {
  if (stmt.as<For>() == nullptr) {
    visit(stmt);
  } else if (tiled_nests_ == kMostTiledNests) {
    if (explains()) remark(stmt, "is left as it is: the function has too many tiled nests");
    pass_over();
  } else {
    with_locals_of(stmt, [&] {
      Planner planner(*this);
      Plan plan;
      planner.add(stmt, plan);
      if (explains()) planner.explain(plan);
      tiled_nests_ += plan.tiles.empty() ? 0 : 1;
      apply(stmt, plan.tiles);
    });
    pass_over();
  }
  list.add(std::move(stmt));
}

}  // namespace tc::egraph
