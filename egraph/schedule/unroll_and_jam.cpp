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
// Each trip still does its own work in the old order, so it is enough that the loop carries no dependence. Both passes
// run for a tile's rows and then for its lanes, which so end up innermost.
namespace tc::egraph {
namespace {

bool is_straight(const Stmt& stmt) {
  bool has_block = false;
  for_each_block(stmt, [&](const Block&) { has_block = true; });
  return !has_block;
}

/// The lets that are used beyond the straight-line statements around them, and so may be parted from a use.
NameSet spreading_lets(const Block& body) {
  NameSet spreading;
  std::unordered_map<std::string_view, std::size_t> runs;
  std::size_t run = 0;
  const std::function<void(const Block&)> search = [&](const Block& block) {
    ++run;
    for (const Stmt& stmt : block.stmts) {
      run += is_straight(stmt) ? 0 : 1;
      for_each_expr(stmt, [&](Expr e) {
        for (const Expr part : parts_of(e)) {
          const auto declared = part.op() == Op::Var ? runs.find(part.text()) : runs.end();
          if (declared != runs.end() && declared->second != run) spreading.insert(part.text());
        }
      });
      if (const auto* let = stmt.as<Let>()) runs[let->var.text()] = run;
      for_each_block(stmt, search);
    }
    ++run;
  };
  search(body);
  return spreading;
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
  using Names = std::unordered_map<std::string_view, std::string_view>;

  void handle(Stmt stmt, StatementList& list) override {
    if (!is_due(stmt)) {
      PassWalk::handle(std::move(stmt), list);
      return;
    }
    For& loop = std::get<For>(stmt.node);
    lets_ = spreading_lets(loop.body);
    flat_.clear();
    for (const Expr part : parts_of(exprs_in(loop.body.stmts))) {
      if (part.op() == Op::Load && part.operands().size() == 1) flat_.insert(part.text());
    }
    expand(loop.body, loop, {}, list);
    pass_over();
    list.add(std::move(stmt));
  }

  /// `names` has the new buffer for each name that was expanded. The buffers go to `before`.
  void expand(Block& block, const For& loop, Names names, StatementList& before) {
    const auto declare = [&](const std::string& name, Stmt local) {
      Buffer& buffer = std::get<Allocate>(local.node).buffer;
      buffer.name = pass_.names.fresh(name.substr(0, name.find('_', 1)) + '_');
      buffer.shape.push_back(context_.integer(loop.var.type(), trips_of(loop).value_or(width_of(loop))));
      // The context keeps the names, whose statements move.
      names[context_.var(name, Type::Opaque).text()] = context_.var(buffer.name, Type::Opaque).text();
      before.add(std::move(local));
      note_change();
    };
    const auto expanded = [&](Expr e, Operands operands) {
      const auto found = e.op() == Op::Var || e.op() == Op::Load ? names.find(e.text()) : names.end();
      if (found == names.end()) return context_.with_operands(e, operands);
      std::vector<Expr> indices(operands.begin(), operands.end());
      indices.push_back(loop.var);
      return context_.load(found->second, e.type(), indices);
    };
    rebuild(block, [&](Stmt stmt, StatementList& list) {
      edit_exprs(stmt, [&](Expr& e) { e = Rebuilder(expanded)(e); });
      edit_blocks(stmt, [&](Block& inner) { expand(inner, loop, names, before); });
      if (const auto* local = stmt.as<Allocate>(); local != nullptr && is_expandable(local->buffer)) {
        const std::string name = local->buffer.name;
        declare(name, std::move(stmt));
        return;
      }
      if (const auto* let = stmt.as<Let>(); let != nullptr && let->value && lets_.contains(let->var.text())) {
        declare(std::string(let->var.text()), {Allocate{{{}, let->var.type(), {}}}, stmt.location});
        stmt.node = Store{expanded(let->var, {}), let->value};
      }
      list.add(std::move(stmt));
    });
  }

  /// Not one of several dimensions whose cells are counted through by a single index.
  bool is_expandable(const Buffer& buffer) const {
    return std::ranges::all_of(buffer.shape, [](Expr extent) { return constant_in(extent) >= 1; }) &&
           (buffer.shape.size() == 1 || !flat_.contains(buffer.name));
  }

  NameSet lets_;
  NameSet flat_;
};

class Jammer : public JamWalk {
 public:
  using JamWalk::JamWalk;

 private:
  void handle(Stmt stmt, StatementList& list) override {
    const auto is_local = [](const Stmt& inner) { return inner.as<Allocate>() != nullptr; };
    For* loop = stmt.as<For>();
    if (!is_due(stmt) || any_statement(loop->body, is_local) || !spreading_lets(loop->body).empty() ||
        dependences().carried_by(*loop)) {
      PassWalk::handle(std::move(stmt), list);
      return;
    }
    Block body = std::exchange(loop->body, {});
    sink(stmt, body);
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
