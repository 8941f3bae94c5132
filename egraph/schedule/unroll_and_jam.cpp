#include <map>

#include <tc/egraph/schedule/schedule.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

// Moves the loop within a tile inward, so that its trips advance side by side. `expand-locals` first gives each trip
// its own cell of every local. `unroll-and-jam` then distributes the loop over its statements, and swaps it with each
// loop that it meets.
//
//   for l:                         s[1, 8]                          s[1, 8]
//     s[1]; s[0] = 0               for l:                           for l: s[0, l] = 0
//     for k: s[0] += x[l, k]  =>     s[0, l] = 0               =>   for k: for l: s[0, l] += x[l, k]
//     y[l] = s[0]                    for k: s[0, l] += x[l, k]      for l: y[l] = s[0, l]
//                                    y[l] = s[0, l]
//
// Each trip still does its own work in the old order, so it is enough that the loop carries no dependence. The jam
// stops at a block that has locals of its own, and the two passes take turns, so each local stays in its block. They
// run for a tile's rows and then for its lanes, which so end up innermost.
namespace tc::egraph {
namespace {

bool is_straight(const Stmt& stmt) {
  bool has_block = false;
  for_each_block(stmt, [&](const Block&) { has_block = true; });
  return !has_block;
}

/// The lets directly in `block` that are used beyond the straight-line statements around them.
NameSet spreading_lets(const Block& block) {
  NameSet spreading;
  NameSet earlier;
  NameSet in_run;
  for (const Stmt& stmt : block.stmts) {
    if (!is_straight(stmt)) earlier.merge(in_run);
    for (const Expr part : earlier.empty() ? std::vector<Expr>() : parts_of(exprs_in({stmt}))) {
      if (part.op() == Op::Var && earlier.contains(part.text())) spreading.insert(part.text());
    }
    if (const auto* let = stmt.as<Let>()) in_run.insert(let->var.text());
  }
  return spreading;
}

/// Whether the statements of `block` share something that each trip has for itself, and so cannot be parted.
bool has_locals(const Block& block) {
  const auto is_buffer = [](const Stmt& stmt) { return stmt.as<Allocate>() != nullptr; };
  return std::ranges::any_of(block.stmts, is_buffer) || !spreading_lets(block).empty();
}

class JamWalk : public ScheduleWalk {
 public:
  using ScheduleWalk::ScheduleWalk;

 protected:
  /// Whether `stmt` is a loop of the kind whose turn it is, from 0 to at most its tile's width, with a loop in it.
  bool is_due(const Stmt& stmt) {
    const For* loop = stmt.as<For>();
    return is_within_tile(stmt, pass_.jammed) && holds_loop(loop->body) && constant_in(loop->begin) == 0 &&
           proves(Op::Ge, loop->end, 1) && proves(Op::Le, loop->end, width_of(*loop));
  }

  std::int64_t width_of(const For& loop) const { return pass_.tile_widths.at(loop.var.text()); }
};

class LocalExpander : public JamWalk {
 public:
  using JamWalk::JamWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    if (!is_due(stmt)) {
      PassWalk::handle(std::move(stmt), list);
      return;
    }
    expand(std::get<For>(stmt.node), list);
    pass_over();
    list.add(std::move(stmt));
  }

  /// The new buffers go to `before`.
  void expand(For& loop, StatementList& before) {
    std::map<std::string, std::string, std::less<>> new_names;
    const auto declare = [&](const std::string& name, Stmt local) {
      Buffer& buffer = std::get<Allocate>(local.node).buffer;
      buffer.name = new_names[name] = pass_.names.fresh(name.substr(0, name.find('_', 1)) + '_');
      buffer.shape.push_back(context_.integer(loop.var.type(), trips_of(loop).value_or(width_of(loop))));
      before.add(std::move(local));
      note_change();
    };
    const auto expanded = [&](Expr e, Operands operands) {
      const auto found = e.op() == Op::Var || e.op() == Op::Load ? new_names.find(e.text()) : new_names.end();
      if (found == new_names.end()) return context_.with_operands(e, operands);
      std::vector<Expr> indices(operands.begin(), operands.end());
      indices.push_back(loop.var);
      return context_.load(found->second, e.type(), indices);
    };
    const NameSet lets = spreading_lets(loop.body);
    const std::vector<Expr> parts = parts_of(exprs_in(loop.body.stmts));
    rebuild(loop.body, [&](Stmt stmt, StatementList& list) {
      if (const auto* local = stmt.as<Allocate>(); local != nullptr && is_expandable(local->buffer, parts)) {
        const std::string name = local->buffer.name;
        declare(name, std::move(stmt));
        return;
      }
      std::vector<Stmt> alone = {std::move(stmt)};
      Rebuilder with_lanes(expanded);
      edit_all(alone, [&](Stmt& each) { edit_exprs(each, [&](Expr& e) { e = with_lanes(e); }); });
      if (const auto* let = alone[0].as<Let>(); let != nullptr && let->value && lets.contains(let->var.text())) {
        declare(std::string(let->var.text()), {Allocate{{{}, let->var.type(), {}}}, alone[0].location});
        alone[0].node = Store{expanded(let->var, {}), let->value};
      }
      list.add(std::move(alone[0]));
    });
  }

  /// Not one of several dimensions whose cells are counted through by a single index.
  static bool is_expandable(const Buffer& buffer, const std::vector<Expr>& parts) {
    const auto is_flat = [&](Expr e) {
      return e.op() == Op::Load && e.text() == buffer.name && e.operands().size() != buffer.shape.size();
    };
    return std::ranges::all_of(buffer.shape, [](Expr extent) { return constant_in(extent) >= 1; }) &&
           std::ranges::none_of(parts, is_flat);
  }
};

class Jammer : public JamWalk {
 public:
  using JamWalk::JamWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    For* loop = stmt.as<For>();
    if (!is_due(stmt) || has_locals(loop->body) || dependences().carried_by(*loop)) {
      PassWalk::handle(std::move(stmt), list);
      return;
    }
    Block body = std::exchange(loop->body, {});
    with_locals_of({body}, [&] { sink(stmt, body); });
    pass_over();
    list.splice(std::move(stmt), std::move(body));
    note_change();
  }

  static bool is_invariant(Expr e, const For& jammed) { return !e.has_load() && !mentions_any(e, {jammed.var.text()}); }

  /// Whether the jammed loop should go inside `stmt`. It stays outside a loop that vectorizes well by itself.
  bool should_enter(const Stmt& stmt, const For& jammed) {
    if (const auto* branch = stmt.as<If>(); branch != nullptr && !is_invariant(branch->condition, jammed)) return false;
    const For* loop = stmt.as<For>();
    if (loop != nullptr && (!is_invariant(loop->begin, jammed) || !is_invariant(loop->end, jammed))) return false;
    if (is_straight(stmt) || stmt.as<PolyFor>() != nullptr) return false;
    if (loop == nullptr) return true;
    const auto enters = [&](const Stmt& inner) { return !is_straight(inner) && should_enter(inner, jammed); };
    if (std::ranges::any_of(loop->body.stmts, enters)) return true;
    if (holds_loop(loop->body)) return false;
    if (likely_trips(*loop) <= kUnrolledNest / 2 || dependences().carried_by(*loop)) return true;
    const std::vector<Access> accesses = accesses_in(context_, loop->body.stmts);
    return strided_accesses(accesses, jammed.var) < strided_accesses(accesses, loop->var);
  }

  /// Puts a copy of the loop `header`, which has no body, around each part of `block`.
  void sink(const Stmt& header, Block& block) {
    const For& jammed = std::get<For>(header.node);
    std::vector<Stmt> parts;
    if (has_locals(block)) {
      parts.push_back(made_from(header, jammed));
      std::get<For>(parts.back().node).body.stmts = std::exchange(block.stmts, {});
    }
    bool is_run_open = false;
    for (Stmt& stmt : block.stmts) {
      const bool is_in_run = is_straight(stmt);
      if (should_enter(stmt, jammed)) {
        edit_blocks(stmt, [&](Block& inner) { sink(header, inner); });
        parts.push_back(std::move(stmt));
      } else {
        if (!is_in_run || !is_run_open) parts.push_back(made_from(header, jammed));
        For& copy = std::get<For>(parts.back().node);
        copy.body.stmts.push_back(std::move(stmt));
        if (!is_in_run && holds_loop(copy.body)) {
          copy.kind = LoopKind::Serial;
          copy.argument.clear();
        }
      }
      is_run_open = is_in_run;
    }
    block.stmts = std::move(parts);
    block.braced = true;
  }
};

}  // namespace

bool expand_locals(PassContext& pass, Program& program) { return LocalExpander(pass).run(program); }
bool unroll_and_jam(PassContext& pass, Program& program) { return Jammer(pass).run(program); }

}  // namespace tc::egraph
