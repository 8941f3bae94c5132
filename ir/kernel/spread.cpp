#include <tc/ir/kernel/spread.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>
#include <utility>

#include <tc/ir/analysis/dependences.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/kernel/narrow.h>
#include <tc/ir/kernel/queries.h>
#include <tc/ir/kernel/range_walk.h>
#include <tc/ir/kernel/reductions.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/fresh_names.h>
#include <tc/ir/transform/remarks.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/split.h>
#include <tc/ir/transform/statement_list.h>

namespace tc {
namespace {

/// In the order of Team.
constexpr std::array<std::string_view, 3> kTeamNames = {"grid", "blocks", "block"};

constexpr std::int64_t kMostBlocks = 2147483647;
constexpr std::int64_t kMostThreads = 1024;
constexpr std::int64_t kMostSharedBytes = std::int64_t{48} * 1024;
/// For the whole grid.
constexpr std::int64_t kUsualThreads = 256;
/// For a block that takes a trip. All but one wait while its serial steps run, so it has few.
constexpr std::int64_t kFewestThreads = 128;
constexpr std::int64_t kTripsForEachThread = 8;
/// Fills a large GPU, where the launcher cannot count the trips.
constexpr std::int64_t kBlocksForUnknownTrips = 1024;
constexpr std::size_t kLargestIndex = 200;

/// Whether `index` mostly moves by one when `var` does.
bool follows(Expr index, Expr var) {
  const Op op = index.op();
  if (op == Op::Add || op == Op::Sub || op == Op::BitOr || op == Op::BitXor)
    return follows(index[0], var) || follows(index[1], var);
  return op == Op::Cast || op == Op::BitAnd || is_remainder(op) ? follows(index[0], var) : index == var;
}

/// The buffers that some statements touch, but for those that they declare.
struct Footprint {
  std::set<std::string> touched;
  std::set<std::string> written;
};

/// Loops of which each is the whole body of the one before, but for lets.
struct Nest {
  std::vector<const For*> loops;
  /// Those lets, and then the innermost body.
  Block body;
};

class Spreader {
 public:
  Spreader(Context& context, const Kernel& kernel, bool no_alias)
      : context_(context), kernel_(plain_copy(context, kernel)), no_alias_(no_alias), names_(as_program(kernel_), {}) {}

  Spread run() && {
    // The first assumptions stay first, where they give the sizes their ranges.
    std::vector<Stmt>& stmts = kernel_.body.stmts;
    const auto first = std::ranges::find_if_not(
        stmts, [this](const Stmt& stmt) { return stmt.as<Assume>() != nullptr && is_stable(stmt); });
    Block body{{first, stmts.end()}};
    stmts.erase(first, stmts.end());
    const std::string note = body.stmts.empty() ? "" : spread_body(body);
    stmts.insert(stmts.end(), body.stmts.begin(), body.stmts.end());
    choose_launch();
    return {std::move(kernel_), note};
  }

 private:
  /// Returns the note.
  std::string spread_body(Block& body) {
    if (!holds_shareable(body)) return on_one_thread(body, why_serial(body));
    Footprint earlier;
    const std::string obstacle = against_grid(body, earlier);
    if (obstacle.empty()) {
      share(body, Team::Grid);
      return "";
    }
    if (!reserve_shared_memory(body)) return on_one_thread(body, "its local buffers do not fit in shared memory");
    share(body, Team::Block);
    body.stmts = {once(std::move(body.stmts), Team::Blocks)};
    threads_ = kMostThreads;
    return "runs on one block, as nothing orders two: " + obstacle;
  }

  std::string on_one_thread(Block& body, const std::string& reason) {
    body.stmts = {once(std::move(body.stmts), Team::Grid)};
    return "runs on one thread: " + reason;
  }

  static std::string why_serial(const Block& body) {
    bool has_loop = false;
    std::string reason;
    walk(body.stmts, [&](const Stmt& stmt) {
      has_loop = has_loop || stmt.as<For>() != nullptr;
      if (reason.empty() && !why_unbound(stmt).empty()) reason = remark_on(stmt);
    });
    if (!reason.empty()) return reason;
    return has_loop ? "it has no `parallel` loop to bind to threads; -O2 looks for one"
                    : "it has no `for` loop to bind to threads";
  }

  static std::string remark_on(const Stmt& loop) {
    const std::string reason = why_unbound(loop);
    return reason.empty() ? fmt::format("the loop on line {} is serial", loop.location.line)
                          : fmt::format("in the loop on line {}, {}", loop.location.line, reason);
  }

  /// Whether `e` has the same value whenever a thread evaluates it.
  bool is_stable(Expr e) const {
    return !e.has_load() || std::ranges::all_of(parts_of(e), [this](Expr part) {
      if (part.op() != Op::Load) return true;
      const auto changes = [&](const KernelParameter& other) {
        return other.written && may_overlap(kernel_, part.text(), other.name, no_alias_);
      };
      return std::ranges::count(kernel_.parameters, part.text(), &KernelParameter::name) > 0 &&
             std::ranges::none_of(kernel_.parameters, changes);
    });
  }

  bool is_stable(const Stmt& stmt) const {
    bool all = true;
    for_each_expr(stmt, [&](Expr e) { all = all && is_stable(e); });
    return all;
  }

  /// Every thread runs these for itself.
  static bool only_computes(const Stmt& stmt) {
    return stmt.as<Let>() != nullptr || stmt.as<Assume>() != nullptr || stmt.as<Evaluate>() != nullptr;
  }

  bool is_shareable(const Stmt& stmt) const {
    const For* loop = stmt.as<For>();
    return loop != nullptr && loop->kind == LoopKind::Parallel && holds_its_bounds(*loop) && is_stable(stmt);
  }

  /// Whether `stmt` is or holds a loop to share, and all of a team would take the same way to it.
  bool holds_shareable(const Stmt& stmt) const {
    if (is_shareable(stmt)) return true;
    bool holds = false;
    for_each_block(stmt, [&](const Block& inner) { holds = holds || holds_shareable(inner); });
    return holds && stmt.as<PolyFor>() == nullptr && is_stable(stmt);
  }

  bool holds_shareable(const Block& block) const {
    return std::ranges::any_of(block.stmts, [this](const Stmt& stmt) { return holds_shareable(stmt); });
  }

  /// Why the steps of `block` need an order, among themselves or after the `earlier` ones. Empty if they need none.
  std::string against_grid(const Block& block, Footprint& earlier) {
    for (auto stmt = block.stmts.begin(); stmt != block.stmts.end();) {
      if (const auto* local = stmt->as<Allocate>()) {
        return fmt::format("`{}` is declared outside the loops without dependences", local->buffer.name);
      }
      const auto next = std::max(stmt + 1, end_of_serial_run(stmt, block.stmts.end()));
      std::string obstacle = holds_shareable(*stmt) && !is_shareable(*stmt) ? against_grid(*stmt, earlier)
                                                                            : add_step({stmt, next}, earlier);
      if (!obstacle.empty()) return obstacle;
      stmt = next;
    }
    return "";
  }

  std::string against_grid(const Stmt& stmt, Footprint& earlier) {
    if (stmt.as<For>() != nullptr) return remark_on(stmt);
    // Only one arm of a branch runs.
    const Footprint before = earlier;
    std::string obstacle;
    for_each_block(stmt, [&](const Block& arm) {
      Footprint after = before;
      if (obstacle.empty()) obstacle = against_grid(arm, after);
      earlier.touched.merge(after.touched);
      earlier.written.merge(after.written);
    });
    return obstacle;
  }

  std::string add_step(std::span<const Stmt> step, Footprint& earlier) {
    const std::vector<Access> accesses = accesses_in(context_, step);
    for (const Access& access : accesses) {
      const std::string_view buffer = access.cell.text();
      for (const std::string& other : access.is_store ? earlier.touched : earlier.written) {
        if (!may_overlap(kernel_, buffer, other, no_alias_)) continue;
        const std::string overlap = other == buffer ? "" : fmt::format(", which may overlap `{}`,", other);
        return fmt::format("line {} uses `{}`{} after an earlier statement", step.front().location.line, buffer,
                           overlap);
      }
    }
    for (const Access& access : accesses) {
      earlier.touched.emplace(access.cell.text());
      if (access.is_store) earlier.written.emplace(access.cell.text());
    }
    return "";
  }

  using Position = std::vector<Stmt>::const_iterator;

  /// Of the statements from `first` on that one thread runs for its team. A let that it alone uses is among them.
  Position end_of_serial_run(Position first, Position end) const {
    const auto last = std::find_if(
        first, end, [this](const Stmt& stmt) { return stmt.as<Allocate>() != nullptr || holds_shareable(stmt); });
    if (first == last || only_computes(*first)) return first;
    return last == end ? end : std::find_if(first, last, only_computes);
  }

  /// Makes `block` the work of a team, all of which runs it.
  void share(Block& block, Team team) {
    const std::vector<Stmt> stmts = std::exchange(block.stmts, {});
    for (auto stmt = stmts.begin(); stmt != stmts.end();) {
      const auto serial_end = end_of_serial_run(stmt, stmts.end());
      const bool needs_barrier = serial_end != stmt || is_shareable(*stmt) || !is_stable(*stmt);
      if (serial_end != stmt) {
        block.stmts.push_back(once({stmt, serial_end}, team));
      } else if (is_shareable(*stmt)) {
        block.stmts.push_back(shared_nest(*stmt, team));
      } else {
        Stmt& added = block.stmts.emplace_back(*stmt);
        if (auto* local = added.as<Allocate>()) local->shared = true;
        edit_blocks(added, [&](Block& inner) { share(inner, team); });
      }
      if (needs_barrier && team == Team::Block) {
        block.stmts.push_back({Evaluate{context_.extern_call(kBarrier, Type::Int32, {})}, stmt->location});
        kernel_.launch.has_barrier = true;
      }
      stmt = std::max(stmt + 1, serial_end);
    }
  }

  Stmt once(std::vector<Stmt> stmts, Team team) {
    const Location location = stmts.front().location;
    return {For{context_.var(names_.fresh("once"), Type::Int32), context_.integer(Type::Int32, 0),
                context_.integer(Type::Int32, 1), Block{std::move(stmts)}, LoopKind::Parallel, name_of(team)},
            location};
  }

  static std::string name_of(Team team) { return std::string(kTeamNames[static_cast<std::size_t>(team)]); }

  Stmt shared_nest(const Stmt& stmt, Team team) {
    For loop = fused(stmt, nest_at(*stmt.as<For>()));
    if (team == Team::Grid) {
      const std::int64_t threads = threads_for_a_trip(loop.body);
      if (threads > 1 && reserve_shared_memory(loop.body)) {
        team = Team::Blocks;
        share(loop.body, Team::Block);
      }
      threads_ = std::max(threads_, team == Team::Blocks ? threads : kUsualThreads);
    }
    loop.argument = name_of(team);
    return made_from(stmt, std::move(loop));
  }

  /// The inner loops that it takes in have bounds that can be computed before the nest.
  Nest nest_at(const For& outermost) {
    Nest nest{{&outermost}};
    NameSet inside = names_declared_in(outermost.body.stmts);
    inside.insert(outermost.var.text());
    const auto is_invariant = [&](Expr bound) {
      const auto may_trap = [](Expr e) {
        return is_dividing(e) && (e[1].op() != Op::Literal || e[1].value().bits == 0);
      };
      return !bound.has_load() && !mentions_any(bound, inside) && std::ranges::none_of(parts_of(bound), may_trap);
    };
    const auto can_sink = [this](const Stmt& stmt) { return only_computes(stmt) && is_stable(stmt); };
    for (;;) {
      const std::vector<Stmt>& stmts = nest.loops.back()->body.stmts;
      const For* inner = !stmts.empty() && is_shareable(stmts.back()) ? stmts.back().as<For>() : nullptr;
      const bool joins = inner != nullptr && is_invariant(inner->begin) && is_invariant(inner->end) &&
                         std::all_of(stmts.begin(), stmts.end() - 1, can_sink);
      nest.body.stmts.insert(nest.body.stmts.end(), stmts.begin(), stmts.end() - (joins ? 1 : 0));
      if (!joins) return nest;
      nest.loops.push_back(inner);
    }
  }

  /// How many of the stores in `body` go to the next cell, or the next vector, when `var` rises.
  std::ptrdiff_t contiguous_stores(const Block& body, Expr var) {
    return std::ranges::count_if(accesses_in(context_, body.stmts), [&](const Access& access) {
      const Operands indices = access.cell.operands();
      const Expr last = indices.empty() ? Expr() : indices[indices.size() - 1];
      if (!access.is_store || !last || printed_size(last, kLargestIndex) == kLargestIndex) return false;
      const For* lanes =
          !access.loops.empty() && vector_width(*access.loops.back()) > 1 ? access.loops.back() : nullptr;
      return follows(last, var) || (lanes != nullptr && follows(last, lanes->var) && mentions_any(last, {var.text()}));
    });
  }

  /// One loop over all trips of `nest`, in which the contiguous variable changes fastest.
  For fused(const Stmt& model, Nest nest) {
    std::vector<const For*>& loops = nest.loops;
    if (loops.size() == 1) return *loops.front();
    const auto fastest = std::ranges::max_element(
        loops.rbegin(), loops.rend(), {}, [&](const For* loop) { return contiguous_stores(nest.body, loop->var); });
    std::rotate(loops.rbegin(), fastest, fastest + 1);

    For whole{
        context_.var(names_.fresh("trip"), Type::Int64), context_.integer(Type::Int64, 0), {}, {}, LoopKind::Parallel};
    for (const For* loop : loops) whole.end = whole.end ? product(whole.end, count_of(*loop)) : count_of(*loop);
    Expr rest = whole.var;
    for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
      const bool is_slowest = loop + 1 == loops.rend();
      const Expr count = count_of(**loop);
      Expr value = is_slowest ? rest : context_.binary(Op::Mod, rest, count);
      if (constant_in((*loop)->begin) != 0) value = context_.binary(Op::Add, value, (*loop)->begin);
      whole.body.stmts.push_back({Let{(*loop)->var, value}, model.location});
      if (is_slowest) break;
      const Expr quotient = context_.binary(Op::Div, rest, count);
      rest = context_.var(names_.fresh("rest"), Type::Int64);
      whole.body.stmts.push_back({Let{rest, quotient}, model.location});
    }
    whole.body.stmts.insert(whole.body.stmts.end(), nest.body.stmts.begin(), nest.body.stmts.end());
    return whole;
  }

  Expr count_of(const For& loop) {
    const bool is_plain = constant_in(loop.begin) == 0 && least_values(kernel_, {loop.end}).front() > 0;
    const Expr count = is_plain ? loop.end : trip_count(context_, loop);
    const std::optional<std::int64_t> number = constant_in(count);
    return number ? context_.integer(Type::Int64, *number) : converted(context_, count, Type::Int64);
  }

  Expr product(Expr a, Expr b) {
    std::int64_t folded = 0;
    const bool folds =
        constant_in(a) && constant_in(b) && !__builtin_mul_overflow(*constant_in(a), *constant_in(b), &folded);
    return folds ? context_.integer(Type::Int64, folded) : context_.binary(Op::Mul, a, b);
  }

  /// More than 1 if `body` has a loop in which a warp would store to neighbouring cells.
  std::int64_t threads_for_a_trip(const Block& body) {
    std::int64_t threads = 1;
    for (const Stmt& stmt : body.stmts) {
      if (!holds_shareable(stmt)) continue;
      for_each_block(stmt, [&](const Block& inner) { threads = std::max(threads, threads_for_a_trip(inner)); });
      const For* loop = is_shareable(stmt) ? stmt.as<For>() : nullptr;
      if (loop == nullptr || contiguous_stores(loop->body, loop->var) == 0) continue;
      const std::int64_t trips = constant_in(trip_count(context_, *loop)).value_or(kFewestThreads);
      const auto wanted = static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(trips / kTripsForEachThread));
      if (trips >= kWarpSize) threads = std::max(threads, std::clamp(wanted, kFewestThreads, kMostThreads));
    }
    return threads;
  }

  /// For the buffers that a block would share to run `body`. Returns whether they fit.
  bool reserve_shared_memory(const Block& body) {
    const std::int64_t total = shared_bytes_ + bytes_to_share(body);
    if (total <= kMostSharedBytes) shared_bytes_ = total;
    return total <= kMostSharedBytes;
  }

  std::int64_t bytes_to_share(const Block& body) {
    constexpr std::int64_t kMostPadding = 7;
    constexpr std::int64_t kTooMany = kMostSharedBytes + 1;
    std::int64_t total = 0;
    for (const Stmt& stmt : body.stmts) {
      if (const auto* local = stmt.as<Allocate>()) {
        std::int64_t bytes = byte_width(local->buffer.element);
        for (const Expr extent : local->buffer.shape) {
          bytes =
              std::min(bytes * std::clamp<std::int64_t>(constant_in(extent).value_or(kTooMany), 1, kTooMany), kTooMany);
        }
        total += bytes + kMostPadding;
      } else if (holds_shareable(stmt) && !is_shareable(stmt)) {
        for_each_block(stmt, [&](const Block& inner) { total += bytes_to_share(inner); });
      }
    }
    return total;
  }

  /// A thread or a block for each trip of the longest loop.
  void choose_launch() {
    const auto number = [this](std::int64_t n) { return context_.integer(Type::Int64, n); };
    std::int64_t fewest = 1;
    Expr blocks;
    RangeWalk walk(context_, kernel_);
    walk.run({.statement = [&](const Stmt& stmt) {
      const For* loop = stmt.as<For>();
      const std::optional<Team> team = loop != nullptr ? team_of(*loop) : std::nullopt;
      if (!team || team == Team::Block) return;
      const std::int64_t each = team == Team::Grid ? threads_ : 1;
      const Expr trips = trips_for_launcher(walk, *loop);
      if (!trips || constant_in(trips)) {
        fewest = std::max(fewest, trips ? ((*constant_in(trips) - 1) / each) + 1 : kBlocksForUnknownTrips);
        return;
      }
      Expr wanted = context_.binary(Op::Max, trips, number(1));
      if (each > 1) {
        const Expr whole = context_.binary(Op::Div, context_.binary(Op::Sub, wanted, number(1)), number(each));
        wanted = context_.binary(Op::Add, whole, number(1));
      }
      blocks = blocks && blocks != wanted ? context_.binary(Op::Max, blocks, wanted) : wanted;
    }});
    if (blocks && fewest > 1) blocks = context_.binary(Op::Max, blocks, number(fewest));
    kernel_.launch.extents[0] =
        blocks ? context_.binary(Op::Min, blocks, number(kMostBlocks)) : number(std::min(fewest, kMostBlocks));
    kernel_.launch.extents[kFirstBlockAxis] = number(threads_);
  }

  /// Null if the arguments do not give them.
  Expr trips_for_launcher(RangeWalk& walk, const For& loop) {
    const bool is_plain = constant_in(loop.begin) == 0 && !constant_in(loop.end);
    const Expr trips = walk.over_parameters(is_plain ? loop.end : trip_count(context_, loop));
    const Expr total = total_form(context_, kernel_, trips);
    // What the kernel is certain to compute is defined, and reads better as it is.
    const auto is_this = [&](const Stmt& stmt) { return stmt.as<For>() == &loop; };
    const bool is_reached = total && std::ranges::any_of(kernel_.body.stmts, is_this);
    const auto divides_by_size = [](Expr e) { return is_division(e.op()) && e[1].op() != Op::Literal; };
    return is_reached && std::ranges::none_of(parts_of(trips), divides_by_size) ? trips : total;
  }

  Context& context_;
  Kernel kernel_;
  bool no_alias_;
  NamePool names_;
  /// In a block.
  std::int64_t threads_ = 1;
  std::int64_t shared_bytes_ = 0;
};

}  // namespace

std::optional<Team> team_of(const For& loop) {
  const auto* found = std::ranges::find(kTeamNames, loop.argument);
  if (loop.kind != LoopKind::Parallel || found == kTeamNames.end()) return std::nullopt;
  return static_cast<Team>(found - kTeamNames.begin());
}

bool is_spread(const Kernel& kernel) {
  return any_statement(kernel.body,
                       [](const Stmt& stmt) { return stmt.as<For>() != nullptr && team_of(*stmt.as<For>()); });
}

Spread spread(Context& context, const Kernel& kernel, bool no_alias) {
  Kernel input = kernel;
  // Brackets after `parallel` mean nothing in a text.
  edit_all(input.body.stmts, [](Stmt& stmt) {
    if (For* loop = stmt.as<For>(); loop != nullptr && loop->kind == LoopKind::Parallel) loop->argument.clear();
  });
  if (kernel.launch.has_threads() || !is_rearrangeable(kernel.body.stmts)) return {std::move(input)};
  return Spreader(context, input, no_alias).run();
}

}  // namespace tc
