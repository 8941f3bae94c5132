#include <algorithm>
#include <array>
#include <unordered_set>

#include <tc/egraph/passes/available_values.h>
#include <tc/egraph/passes/passes.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/conventions.h>
#include <tc/ir/definition.h>
#include <tc/ir/transform/edit.h>

// Common subexpression elimination and loop-invariant code motion, in one forward walk that knows which values have a
// name. At a loop it first moves the invariant values out, and at any statement it names the parts that are used twice.
//
//   for (i, 0, 8) y[i] = (x[i] + n / d) * (x[i] + n / d)      becomes
//   t0 = n / d
//   for (i, 0, 8) { t1 = x[i] + t0; y[i] = t1 * t1 }
//
// A new let is never undefined where the input is defined: either the input is sure to compute its value from there
// on (`is_sure`), or the facts at that place prove it safe. A value with a load keeps its name only until something
// may write what it read. Uses are counted over the whole function, so `finish` takes back the lets that no second use
// could reach.
namespace tc::egraph {
namespace {

/// How many operations and statements use each part of `stmts`.
std::unordered_map<Expr, int> count_uses(const std::vector<Stmt>& stmts) {
  std::unordered_map<Expr, int> uses;
  std::vector<Expr> roots;
  walk(stmts, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](Expr e) {
      const bool is_cell = stmt.as<Store>() != nullptr && stmt.as<Store>()->target == e && e.op() == Op::Load;
      const Operands read = is_cell ? e.operands() : Operands(&e, 1);
      roots.insert(roots.end(), read.begin(), read.end());
    });
  });
  for (const Expr root : roots) ++uses[root];
  for (const Expr part : parts_of(roots)) {
    for (const Expr operand : part.operands()) ++uses[operand];
  }
  return uses;
}

/// Whether the operand is evaluated whenever `e` is. A defined function may skip any of its arguments.
bool is_certain(Expr e, std::size_t operand) { return !is_defined_call(e) && !is_guarded(e, operand); }

class SharerAndHoister : public PassWalk {
 public:
  SharerAndHoister(PassContext& pass, const Program& program) : PassWalk(pass), uses_(count_uses(program.stmts)) {}

  /// A value that looked shared may have its other uses in scopes apart. It goes back where it was. The others get
  /// their names.
  void finish(Program& program) {
    const std::unordered_map<Expr, int> uses = count_uses(program.stmts);
    std::unordered_map<Expr, Expr> replacements;
    const std::function<void(Block&)> edit = [&](Block& block) {
      rebuild(block, [&](Stmt stmt, StatementList& list) {
        edit_exprs(stmt, [&](Expr& e) { e = substitute(context_, e, replacements); });
        edit_blocks(stmt, edit);
        if (Let* let = stmt.as<Let>(); let != nullptr && made_.contains(let->var)) {
          const bool is_hoisted = made_.at(let->var);
          if (!uses.contains(let->var) || (!is_hoisted && uses.at(let->var) == 1)) {
            replacements.emplace(let->var, let->value);
            list.drop(std::move(stmt));
            return;
          }
          ++(is_hoisted ? statistics_.values_hoisted : statistics_.values_shared);
          const Expr name = context_.var(pass_.names.fresh("t"), let->var.type());
          replacements.emplace(std::exchange(let->var, name), name);
        }
        list.add(std::move(stmt));
      });
    };
    edit_as_block(program, edit);
  }

 private:
  /// The search of one loop for what can move out of it.
  struct Hoist {
    NameSet inside;
    std::vector<IsChanged> writes;
    StatementList& list;
    std::unordered_map<Expr, bool> invariants;
    std::unordered_set<Expr> searched_under_guards;
    std::unordered_set<Expr> searched;
    /// More than there are registers for gain nothing.
    int loads_left = 32;
  };

  void forget_loads(const IsChanged& is_changed) override {
    PassWalk::forget_loads(is_changed);
    available_.forget_loads(is_changed);
  }

  bool remembers_loads() const override { return PassWalk::remembers_loads() || available_.has_loads(); }

  void handle_all(Block& block) override {
    const std::size_t mark = available_.mark();
    PassWalk::handle_all(block);
    available_.leave(mark);
  }

  void handle(Stmt stmt, StatementList& list) override {
    location_ = stmt.location;
    const bool has_calls = has_own_events(stmt);
    const For* loop = stmt.as<For>();
    const bool keeps_form = stmt.as<Allocate>() != nullptr || stmt.as<Assume>() != nullptr ||
                            stmt.as<PolyFor>() != nullptr || as_bound_loop(stmt) != nullptr;
    const Let* let = stmt.as<Let>();
    const Expr value = let != nullptr && let->value && let->value.type() == let->var.type() ? let->value : Expr();
    if (!has_calls && !keeps_form) {
      if (loop != nullptr) hoist_from(stmt, list);
      Expr* const target = stmt.as<Store>() != nullptr ? &stmt.as<Store>()->target : nullptr;
      edit_exprs(stmt, [&](Expr& e) { name_shared(e, &e != target && e != value, list); });
      edit_exprs(stmt, [&](Expr& e) { e = with_names(e, &e == target ? e : Expr()); });
    } else if (!keeps_form) {
      edit_exprs(stmt, [&](Expr& e) { e = share_beside_calls(e, list); });
    }
    visit(stmt);
    if (value && !has_calls && is_worth_naming(value)) available_.add(value, let->var);
    list.add(std::move(stmt));
  }

  /// A call may write any memory or never return, so only safe integer arithmetic can be done ahead of it.
  Expr share_beside_calls(Expr root, StatementList& list) {
    if (root.has_verbatim() || root.has_opaque()) return root;
    name_shared(root, true, list, false);
    std::unordered_map<Expr, Expr> done;
    return with_outermost(root, [this](Expr e) { return e.has_load() ? Expr() : available_.name_of(e); }, done);
  }

  bool is_worth_naming(Expr e) {
    if (is_literal_or_var(e.op()) || !is_known(e.type()) || has_events(e)) return false;
    if (options_.portable && may_skip_wrapping(e)) return false;
    if (e.op() == Op::Cast && is_literal_or_var(e[0].op()) && is_integer(e.type())) return false;
    if (e.op() == Op::Cast && is_integer(e.type()) && is_unsigned(e.type()) && is_index(e[0].type())) return false;
    return !is_integer(e.type()) || !has_guessed_type(e);
  }

  /// The width of an undeclared load in an index is only a guess, which a let would turn into a claim.
  bool has_guessed_type(Expr e) {
    if (!e.has_load() || e.op() == Op::Cast) return false;
    if (e.op() == Op::Load) return shape_of(e.text()) == nullptr;
    if (const auto found = guessed_.find(e); found != guessed_.end()) return found->second;
    return guessed_[e] = std::ranges::any_of(
               e.operands(), [this](Expr operand) { return is_integer(operand.type()) && has_guessed_type(operand); });
  }

  /// `cell` is a store's target, which is not a value.
  Expr with_names(Expr root, Expr cell = {}) {
    std::unordered_map<Expr, Expr> done;
    return with_outermost(root, [&](Expr e) { return e == cell ? Expr() : available_.name_of(e); }, done);
  }

  void add_let(Expr value, bool is_hoisted, StatementList& list) {
    const Expr var = context_.var("$" + std::to_string(made_.size()), value.type());
    made_.emplace(var, is_hoisted);
    Stmt stmt{.node = Let{var, with_names(value)}, .location = location_};
    visit(stmt);
    list.add(std::move(stmt));
    available_.add(value, var);
    note_change();
  }

  /// Adds a let for each shared part of `root`, which is about to be evaluated.
  void name_shared(Expr root, bool may_name_root, StatementList& list, bool is_root_sure = true) {
    std::array<std::unordered_set<Expr>, 2> seen;
    const std::function<void(Expr, bool)> search = [&](Expr e, bool is_sure) {
      if (is_literal_or_var(e.op()) || available_.name_of(e) || !seen[is_sure ? 1 : 0].insert(e).second) return;
      for (std::size_t i = 0; i < e.operands().size(); ++i) search(e[i], is_sure && is_certain(e, i));
      if (uses_[e] < 2 || (e == root && !may_name_root) || !is_worth_naming(e)) return;
      // Under a guard, only integer arithmetic is cheap enough to do in vain.
      if (is_sure || (is_integer(e.type()) && !e.has_load() && is_safe(with_names(e)))) add_let(e, false, list);
    };
    search(root, is_root_sure);
  }

  void hoist_from(Stmt& stmt, StatementList& list) {
    For& loop = std::get<For>(stmt.node);
    Hoist hoist{.list = list};
    // The names are kept in the context, since the statements that declare them are about to move.
    for (const std::string_view name : names_declared_in(loop.body.stmts)) {
      hoist.inside.insert(context_.var(name, Type::Opaque).text());
    }
    hoist.inside.insert(loop.var.text());
    constexpr std::size_t kMostWrites = 64;
    for_each_write(loop.body, [&](const IsChanged& is_changed) {
      hoist.writes.push_back(hoist.writes.size() < kMostWrites ? is_changed : [](Expr) { return true; });
      return hoist.writes.size() <= kMostWrites;
    });
    bool is_sure = runs(loop);
    hoist_from(loop.body, is_sure, hoist);
  }

  bool runs(const For& loop) {
    return holds_its_bounds(loop) && proves(Op::Lt, with_names(loop.begin), with_names(loop.end));
  }

  /// `is_sure` says whether the first trip is certain to get this far.
  void hoist_from(Block& block, bool& is_sure, Hoist& hoist) {
    rebuild(block, [&](Stmt stmt, StatementList& kept) {
      if (stmt.as<PolyFor>() != nullptr || has_own_events(stmt) || as_bound_loop(stmt) != nullptr) {
        is_sure = false;
      } else if (const Let* let = stmt.as<Let>(); let != nullptr && can_move(*let, is_sure, hoist)) {
        hoist.inside.erase(let->var.text());
        stmt.origin = 0;
        ++statistics_.values_hoisted;
        note_change();
        handle(std::move(stmt), hoist.list);
        return;
      } else if (stmt.as<Assume>() == nullptr && stmt.as<Allocate>() == nullptr) {
        hoist_parts(stmt, is_sure, hoist);
      }
      kept.add(std::move(stmt));
    });
  }

  void hoist_parts(Stmt& stmt, bool& is_sure, Hoist& hoist) {
    Expr* const target = stmt.as<Store>() != nullptr ? &stmt.as<Store>()->target : nullptr;
    edit_exprs(stmt, [&](Expr& e) {
      for (const Expr part : &e == target ? e.operands() : Operands(&e, 1)) hoist_value(part, is_sure, hoist);
    });
    const For* loop = stmt.as<For>();
    const bool is_entered =
        stmt.as<Block>() != nullptr || (is_sure && loop != nullptr && is_invariant(loop->begin, hoist) &&
                                        is_invariant(loop->end, hoist) && runs(*loop));
    bool goes_on = true;
    edit_blocks(stmt, [&](Block& block) {
      bool is_sure_inside = is_sure && is_entered;
      hoist_from(block, is_sure_inside, hoist);
      goes_on &= !is_sure || (is_entered ? is_sure_inside : is_rearrangeable(block.stmts));
    });
    is_sure &= goes_on;
  }

  bool can_move(const Let& let, bool is_sure, Hoist& hoist) {
    if (!let.value || !is_known(let.var.type()) || !is_invariant(let.value, hoist)) return false;
    return is_sure || is_safe(with_names(converted(context_, let.value, let.var.type())));
  }

  void hoist_value(Expr e, bool is_sure, Hoist& hoist) {
    if (is_literal_or_var(e.op()) || !(is_sure ? hoist.searched : hoist.searched_under_guards).insert(e).second) return;
    if (is_invariant(e, hoist)) {
      if (available_.name_of(e)) return;
      if (is_worth_naming(e) && (!e.has_load() || hoist.loads_left > 0) && (is_sure || is_safe(with_names(e)))) {
        hoist.loads_left -= e.has_load() ? 1 : 0;
        name_shared(e, false, hoist.list);
        add_let(e, true, hoist.list);
        return;
      }
    }
    for (std::size_t i = 0; i < e.operands().size(); ++i) hoist_value(e[i], is_sure && is_certain(e, i), hoist);
  }

  static bool is_invariant(Expr e, Hoist& hoist) {
    if (e.op() == Op::Literal) return true;
    if (e.op() == Op::Var) return !hoist.inside.contains(e.text());
    if (const auto found = hoist.invariants.find(e); found != hoist.invariants.end()) return found->second;
    const auto changes = [e](const IsChanged& is_changed) { return is_changed(e); };
    const bool is_stale =
        e.op() == Op::Load && (hoist.inside.contains(memory_of(e)) || hoist.inside.contains(e.text()) ||
                               std::ranges::any_of(hoist.writes, changes));
    return hoist.invariants[e] = !is_stale && std::ranges::all_of(e.operands(), [&](Expr operand) {
             return is_invariant(operand, hoist);
           });
  }

  std::unordered_map<Expr, int> uses_;
  std::unordered_map<Expr, bool> guessed_;
  AvailableValues available_;
  /// The variables of the new lets, and whether each left a loop.
  std::unordered_map<Expr, bool> made_;
  Location location_;
};

}  // namespace

bool share_and_hoist(PassContext& pass, Program& program) {
  SharerAndHoister sharer(pass, program);
  if (!sharer.run(program)) return false;
  sharer.finish(program);
  return true;
}

}  // namespace tc::egraph
