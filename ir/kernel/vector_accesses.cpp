#include <tc/ir/kernel/vector_accesses.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <unordered_set>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/kernel/narrow.h>
#include <tc/ir/kernel/queries.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/fresh_names.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/split.h>
#include <tc/ir/transform/statement_list.h>

namespace tc {
namespace {

/// Each lane takes a register for each access.
constexpr std::int64_t kMostLanes = 16;
/// Bounds the work on one offset, whose lets may share parts without end.
constexpr int kMostSteps = 2000;

using Factors = std::map<std::string, std::int64_t>;

/// All the numbers are powers of two, so the larger implies the smaller.
void require(Factors& factors, const std::string& name, std::int64_t factor) {
  factors[name] = std::max(factors[name], factor);
}

/// Shows that integers are multiples of a small power of two, which wrapping and casts do not change.
class Multiples {
 public:
  Multiples(const Kernel& kernel, const std::unordered_map<Expr, Expr>& lets) : kernel_(kernel), lets_(lets) {}

  /// What the scalar parameters must meet for `e` to be a multiple of `factor`. Nothing if that is not known.
  std::optional<Factors> of(Expr e, std::int64_t factor) {
    if (factor == 1) return Factors();
    if (!is_integer(e.type()) || ++steps_ > kMostSteps) return std::nullopt;
    // clang-format off
    switch (e.op()) {
      case Op::Literal: return e.value().as_int() % factor == 0 ? std::optional(Factors()) : std::nullopt;
      case Op::Var: return of_variable(e, factor);
      case Op::Cast: case Op::Neg: return of(e[0], factor);
      case Op::Add: case Op::Sub: case Op::Min: case Op::Max: case Op::Mod: case Op::FloorMod: case Op::BitOr:
      case Op::BitXor: return of_both(e[0], e[1], factor);
      case Op::Select: return of_both(e[1], e[2], factor);
      case Op::BitAnd: return of_either(e[0], e[1], factor);
      case Op::Mul: return of_product(e, factor);
      case Op::Shl: return of(e[0], std::max<std::int64_t>(factor >> literal_count(e[1]), 1));
      default: return std::nullopt;
    }
    // clang-format on
  }

 private:
  static std::int64_t literal_count(Expr e) {
    return e.op() == Op::Literal ? std::clamp<std::int64_t>(e.value().as_int(), 0, kMostLanes) : 0;
  }

  std::optional<Factors> of_variable(Expr var, std::int64_t factor) {
    if (const auto let = lets_.find(var); let != lets_.end()) return of(let->second, factor);
    if (std::ranges::count(kernel_.parameters, var.text(), &KernelParameter::name) == 0) return std::nullopt;
    return Factors{{std::string(var.text()), factor}};
  }

  std::optional<Factors> of_product(Expr e, std::int64_t factor) {
    for (std::size_t i = 0; i < 2; ++i) {
      if (e[i].op() == Op::Literal) return of(e[1 - i], factor / std::gcd(factor, e[i].value().as_int() % factor));
    }
    return of_either(e[0], e[1], factor);
  }

  std::optional<Factors> of_both(Expr a, Expr b, std::int64_t factor) {
    std::optional<Factors> all = of(a, factor);
    const std::optional<Factors> more = all ? of(b, factor) : std::nullopt;
    if (!more) return std::nullopt;
    for (const auto& [name, each] : *more) require(*all, name, each);
    return all;
  }

  /// Among equals it takes `b`, which in an offset is the length of a row.
  std::optional<Factors> of_either(Expr a, Expr b, std::int64_t factor) {
    const std::optional<Factors> first = of(a, factor);
    const std::optional<Factors> second = of(b, factor);
    return !second || (first && first->size() < second->size()) ? first : second;
  }

  const Kernel& kernel_;
  const std::unordered_map<Expr, Expr>& lets_;
  int steps_ = 0;
};

/// The accesses in the body of a loop.
struct Trip {
  explicit Trip(const Block& body) : declared(names_declared_in(body.stmts)) {
    cells = parts_of(exprs_in(body.stmts));
    std::erase_if(cells, [](Expr e) { return e.op() != Op::Load; });
    std::vector<Expr> values;
    walk(body.stmts, [&](const Stmt& stmt) {
      const auto* store = stmt.as<Store>();
      if (store == nullptr) return for_each_expr(stmt, [&](Expr e) { values.push_back(e); });
      stored.insert(store->target);
      values.push_back(store->value);
      values.insert(values.end(), store->target.operands().begin(), store->target.operands().end());
    });
    for (const Expr part : parts_of(values)) read.insert(part);
    for (const Stmt& stmt : body.stmts) {
      if (const auto* store = stmt.as<Store>()) always_stored.insert(store->target);
      if (stmt.as<PolyFor>() == nullptr) for_each_expr(stmt, [this](Expr e) { reach(e); });
    }
  }

  void reach(Expr e) {
    if (!always_reached.insert(e).second) return;
    for (std::size_t i = 0; i < e.operands().size() && !is_guarded(e, i); ++i) reach(e[i]);
  }

  NameSet declared;
  std::vector<Expr> cells;
  std::unordered_set<Expr> read;
  std::unordered_set<Expr> stored;
  std::unordered_set<Expr> always_reached;
  std::unordered_set<Expr> always_stored;
};

class Vectorizer {
 public:
  Vectorizer(Context& context, Kernel& kernel, bool no_alias)
      : context_(context), kernel_(kernel), no_alias_(no_alias), names_(as_program(kernel), {}) {
    for (const KernelParameter& parameter : kernel.parameters) {
      if (parameter.shape) shapes_[parameter.name] = *parameter.shape;
    }
    walk(kernel.body.stmts, [this](const Stmt& stmt) {
      if (is_shared_buffer(stmt) && !fills_whole_vectors(stmt.as<Allocate>()->buffer)) aligns_shared_ = false;
    });
  }

  VectorNeeds run() && {
    visit(kernel_.body);
    return std::move(needs_);
  }

 private:
  /// An access that moves by one cell in each trip, and how many cells one instruction can take.
  struct Stream {
    Expr cell;
    std::int64_t width;
  };

  /// If all shared buffers do, aligning them takes no more of that memory.
  static bool fills_whole_vectors(const Buffer& buffer) {
    std::int64_t bytes = byte_width(buffer.element);
    for (const Expr extent : buffer.shape) bytes *= std::gcd(constant_in(extent).value_or(1), kWidestVectorBytes);
    return bytes % kWidestVectorBytes == 0;
  }

  void visit(Block& block) {
    rebuild(block, [this](Stmt stmt, StatementList& list) {
      for_each_declared(stmt, [this](Expr var) { lets_.erase(var); });
      if (const auto* let = stmt.as<Let>(); let != nullptr && let->value) lets_[let->var] = let->value;
      if (const auto* local = stmt.as<Allocate>()) {
        shapes_.erase(local->buffer.name);
        if (local->shared && aligns_shared_) shapes_[local->buffer.name] = local->buffer.shape;
      }
      const For* loop = stmt.as<For>();
      if (loop != nullptr && vector_width(*loop) > 1) {
        if (vectorize(stmt, list)) return;
        needs_.scalar_loops.push_back(stmt.location);
      }
      edit_blocks(stmt, [this](Block& inner) { visit(inner); });
      list.add(std::move(stmt));
    });
  }

  /// Adds a loop over whole groups of lanes, and then one over the trips that are left.
  bool vectorize(const Stmt& stmt, StatementList& list) {
    For loop = *stmt.as<For>();
    if (!holds_its_bounds(loop) || loop.begin.has_load() || loop.end.has_load() || !is_rearrangeable(loop.body.stmts))
      return false;
    const Type type = loop.var.type();
    const Expr trips = trip_count(context_, loop);
    const std::optional<std::int64_t> count = constant_in(trips);
    const auto lanes = static_cast<std::int64_t>(
        std::bit_floor<std::uint64_t>(std::min({vector_width(loop), count.value_or(kMostLanes), kMostLanes})));
    inline_integer_lets(loop.body);
    const Trip trip(loop.body);
    std::vector<Stream> streams;
    for (const Expr cell : trip.cells) {
      const std::int64_t width = is_stream(cell, loop, trip) ? align(cell, loop, lanes) : 1;
      if (width > 1) streams.push_back({cell, width});
    }
    if (streams.empty()) return false;

    const Expr step = context_.integer(type, lanes);
    const Expr groups = count ? context_.integer(trips.type(), *count / lanes) : context_.binary(Op::Div, trips, step);
    const auto start_of = [&](Expr group) {
      return converted(context_, plus(loop.begin, context_.binary(Op::Mul, group, step)), type);
    };
    if (constant_in(groups) == 1) {
      list.add(made_from(stmt, group_of(stmt, loop, converted(context_, loop.begin, type), lanes, streams, trip)));
    } else {
      const Expr group = context_.var(names_.fresh("group"), groups.type());
      list.add(made_from(stmt, For{group, context_.integer(group.type(), 0), groups,
                                   group_of(stmt, loop, start_of(group), lanes, streams, trip)}));
    }
    if (!count || *count % lanes != 0) list.add(made_from(stmt, For{loop.var, start_of(groups), loop.end, loop.body}));
    return true;
  }

  /// So that an index shows how it depends on the loop.
  void inline_integer_lets(Block& body) {
    std::unordered_map<Expr, Expr> values;
    rebuild(body, [&](Stmt stmt, StatementList& list) {
      const auto* let = stmt.as<Let>();
      if (let == nullptr || !let->value || let->value.has_load() || !is_integer(let->var.type()))
        return list.add(std::move(stmt));
      values[let->var] = converted(context_, substitute(context_, let->value, values), let->var.type());
    });
    substitute(context_, body.stmts, values);
  }

  /// Whether the trips touch neighbouring cells, which may be read before the first of them and written after the last.
  bool is_stream(Expr cell, const For& loop, const Trip& trip) const {
    if (!shapes_.contains(std::string(cell.text())) || cell.operands().empty()) return false;
    const bool is_stored = trip.stored.contains(cell);
    if (!(is_stored ? trip.always_stored : trip.always_reached).contains(cell)) return false;
    const auto meets = [&](Expr other) { return other != cell && overlap(cell, other); };
    if (is_stored ? std::ranges::any_of(trip.cells, meets) : std::ranges::any_of(trip.stored, meets)) return false;

    LinearForm last;
    if (!last.add(cell[cell.operands().size() - 1], 1) || last.take(loop.var) != 1) return false;
    std::vector<Expr> rest(cell.operands().begin(), cell.operands().end() - 1);
    for (const auto& term : last.terms) rest.push_back(term.first);
    return std::ranges::none_of(parts_of(rest), [&](Expr part) {
      if (part.op() != Op::Var && part.op() != Op::Load) return false;
      const auto changes = [&](Expr target) { return part.op() == Op::Load && overlap(part, target); };
      return part == loop.var || trip.declared.contains(part.text()) || std::ranges::any_of(trip.stored, changes);
    });
  }

  bool overlap(Expr a, Expr b) const { return may_overlap(kernel_, a.text(), b.text(), no_alias_); }

  /// The most cells that an aligned vector at `cell` can have. Notes what that relies on.
  std::int64_t align(Expr cell, const For& loop, std::int64_t lanes) {
    const std::string buffer(cell.text());
    const Expr first = substitute(context_, cell, {{loop.var, converted(context_, loop.begin, loop.var.type())}});
    const Expr offset = flat_offset(context_, first.operands(), shapes_.at(buffer));
    const std::int64_t bytes = byte_width(cell.type());
    for (std::int64_t width = std::min(lanes, kWidestVectorBytes / bytes); width > 1; width /= 2) {
      const std::optional<Factors> factors = Multiples(kernel_, lets_).of(offset, width);
      if (!factors) continue;
      for (const auto& [name, factor] : *factors) require(needs_.factors, name, factor);
      require(needs_.alignments, buffer, width * bytes);
      return width;
    }
    return 1;
  }

  /// The `lanes` trips from `first` on.
  Block group_of(const Stmt& stmt, const For& loop, Expr first, std::int64_t lanes, const std::vector<Stream>& streams,
                 const Trip& trip) {
    const auto number = [&](std::int64_t value) { return context_.integer(loop.var.type(), value); };
    Block group;
    std::vector<Stmt> stores;
    std::unordered_map<Expr, Expr> in_lane = {{loop.var, plus(first, loop.var)}};
    for (const auto& [cell, width] : streams) {
      const std::string copy = names_.fresh(std::string(cell.text()) + "_lanes");
      const auto lane_of_copy = [&, type = cell.type()](Expr lane) { return context_.load(copy, type, {&lane, 1}); };
      group.stmts.push_back(made_from(stmt, Allocate{{copy, cell.type(), {number(lanes)}}}));
      in_lane[cell] = lane_of_copy(loop.var);
      for (std::int64_t lane = 0; lane < lanes; lane += width) {
        const Expr near = lane_of_copy(number(lane));
        const Expr far = substitute(context_, cell, {{loop.var, plus(first, number(lane))}});
        if (trip.read.contains(cell)) group.stmts.push_back(made_from(stmt, transfer(kLoadVector, near, far, width)));
        if (trip.stored.contains(cell)) stores.push_back(made_from(stmt, transfer(kStoreVector, far, near, width)));
      }
    }
    For trips{loop.var, number(0), number(lanes), loop.body, LoopKind::Unroll};
    substitute(context_, trips.body.stmts, in_lane);
    group.stmts.push_back(made_from(stmt, std::move(trips)));
    group.stmts.insert(group.stmts.end(), stores.begin(), stores.end());
    return group;
  }

  Evaluate transfer(std::string_view callee, Expr to, Expr from, std::int64_t count) {
    const std::array operands = {to, from, context_.integer(Type::Int32, count)};
    return {context_.extern_call(callee, Type::Int32, {operands.data(), operands.size()})};
  }

  Expr plus(Expr a, Expr b) {
    return constant_in(a) == 0 ? b : constant_in(b) == 0 ? a : context_.binary(Op::Add, a, b);
  }

  Context& context_;
  Kernel& kernel_;
  bool no_alias_;
  NamePool names_;
  bool aligns_shared_ = true;
  /// Of the buffers that vectors may reach. A local one is best left to registers.
  std::unordered_map<std::string, std::vector<Expr>> shapes_;
  std::unordered_map<Expr, Expr> lets_;
  VectorNeeds needs_;
};

}  // namespace

VectorNeeds make_vector_accesses(Context& context, Kernel& kernel, bool no_alias) {
  return Vectorizer(context, kernel, no_alias).run();
}

}  // namespace tc
