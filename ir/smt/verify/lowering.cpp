#include <tc/ir/smt/verify/lowering.h>

#include <algorithm>
#include <charconv>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/guards.h>
#include <tc/ir/conventions.h>
#include <tc/ir/smt/verify/definedness.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

/// No declaration gets two numbers.
std::string lane_stem() { return numbered("lane", 0); }

}  // namespace

Expr lane_variable(Context& context, int lanes) { return context.var(numbered(lane_stem(), lanes), Type::Int32); }

int lanes_of_variable(Expr term) {
  const std::string stem = lane_stem();
  int lanes = 0;
  if (term.op() == Op::Var && term.text().size() > stem.size() && term.text().starts_with(stem))
    std::from_chars(&term.text()[stem.size() + 1], std::to_address(term.text().end()), lanes);
  return lanes;
}

bool have_same_lanes(Context& context, Expr a, Expr b) {
  Vectors vectors(context);
  return std::max(vectors.count(a), 0) == std::max(vectors.count(b), 0);
}

/// The lowering of one expression.
class Lowering::Walk {
 public:
  Walk(Lowering& owner, Memory& memory, std::vector<Event>& events)
      : owner_(owner), context_(owner.context_), memory_(memory), events_(events) {}

  Expr lower(Expr e, Expr guard) {
    if (const auto found = lowered_.find(e); found != lowered_.end()) return found->second;
    if (const int count = e.has_extern() ? 0 : vectors_.count(e); count > 0) {
      if (const Expr scalar = vectors_.at(e, lane_variable(context_, count))) return lower(scalar, guard);
    }
    std::vector<Expr> operands;
    for (std::size_t i = 0; i < e.operands().size(); ++i) {
      const Expr condition =
          is_guarded(e, i) && has_events(e[i]) ? converted(context_, operands[0], Type::Bool) : Expr();
      const Expr own_guard = condition ? having_truth(context_, condition, guard_truth(e, i)) : Expr();
      operands.push_back(lower(e[i], conjoin(context_, guard, own_guard)));
    }
    // A vector, a pointer or a variable whose address is taken: its binding tells which it is, and not what it holds.
    if (e.op() == Op::Var && is_event(e)) operands.push_back(pure(e, {}));
    const Expr term = is_event(e) ? record(e, std::move(operands), guard) : pure(e, operands);
    if (!has_events(e)) lowered_.emplace(e, term);
    return term;
  }

 private:
  static bool is_event(Expr e) {
    if (is_literal_or_var(e.op()) || e.op() == Op::Load) return e.op() == Op::Var && e.type() == Type::Opaque;
    const auto is_opaque = [](Expr part) { return part.type() == Type::Opaque; };
    return (is_foreign(e.op()) && !e.is_pure_call()) || is_opaque(e) || std::ranges::any_of(e.operands(), is_opaque);
  }

  Expr record(Expr e, std::vector<Expr> operands, Expr guard) {
    events_.push_back({e, guard, std::move(operands)});
    if (e.op() == Op::Extern) {
      memory_.change_all();
      lowered_.clear();
    }
    const std::string name = e.op() == Op::Extern ? std::string(e.text()) + "(...)" : "(...)";
    return context_.var(numbered(name, memory_.tick()), term_type(e.type()));
  }

  Expr pure(Expr e, const std::vector<Expr>& operands) {
    const Type type = term_type(e.type());
    if (e.op() == Op::Literal) return is_known(type) ? e : context_.var("literal " + std::string(e.text()), type);
    if (e.op() == Op::Var) {
      const auto found = owner_.terms_.find(e.text());
      if (found != owner_.terms_.end()) return converted(context_, found->second, type);
      return context_.var(e.type() == Type::Opaque ? owner_.buffer_named(e.text()) : e.text(), type);
    }
    // A pure function is a buffer that nothing writes, and whose indices may have any type.
    if (e.is_pure_call()) return context_.load(callee_key(e.text()), type, operands);
    if (e.op() != Op::Load) return context_.with_operands(e, operands);
    const std::string_view buffer = owner_.buffer_named(e.text());
    std::vector<Expr> indices = operands;
    for (Expr& index : indices) {
      if (is_integer(index.type()) && !is_index(index.type())) index = context_.cast(Type::Int64, index);
    }
    const Expr load = context_.load(versioned(buffer, memory_.version_of(buffer)), type, indices);
    return indices.size() > 1 && std::ranges::count(owner_.flat_buffers, unmarked(e.text())) > 0 ? flattened(load)
                                                                                                 : load;
  }

  /// The added zero is defined only where each index is within its own dimension.
  Expr flattened(Expr load) {
    const Expr inside = Definedness(context_, owner_.buffers_).in_bounds(load);
    if (!inside) return load;
    const Expr nought = context_.integer(Type::Int64, 0);
    const Expr zero =
        context_.binary(Op::Mul, context_.select(inside, nought, context_.binary(Op::Div, nought, nought)), nought);
    const std::vector<Expr>& shape = owner_.buffers_.find(without_version(load.text()))->second.shape;
    const Expr offset = context_.binary(Op::Add, flat_offset(context_, load.operands(), shape), zero);
    return context_.with_operands(load, {&offset, 1});
  }

  Lowering& owner_;
  Context& context_;
  Memory& memory_;
  std::vector<Event>& events_;
  std::unordered_map<Expr, Expr> lowered_;
  Vectors vectors_{context_};
};

bool Event::has_form_of(const Event& other) const {
  const Expr a = source;
  const Expr b = other.source;
  return a.op() == b.op() && a.value().bits == b.value().bits && unmarked(a.text()) == unmarked(b.text()) &&
         (a.op() != Op::Cast || a.type() == b.type()) && operands.size() == other.operands.size();
}

std::string_view Lowering::buffer_named(std::string_view name) const {
  if (const auto found = aliases_.find(name); found != aliases_.end()) return found->second;
  return buffers_.contains(name) ? name : conventions_of(context_).memory_named(name);
}

Expr Lowering::lower(Expr e, Memory& memory, std::vector<Event>& events) {
  return Walk(*this, memory, events).lower(e, {});
}

Expr Lowering::lower(Expr e, Memory& memory) {
  std::vector<Event> none;
  return lower(e, memory, none);
}

void Lowering::apply_store(Expr target, Memory& memory) const {
  if (target.op() == Op::Load) {
    memory.store_to(buffer_named(target.text()));
  } else {
    memory.change_all();
  }
}

void Lowering::apply_effects(const std::vector<Stmt>& stmts, Memory& memory) const {
  // A buffer that the statements declare is new to everything around them.
  std::vector<std::string_view> locals;
  walk(stmts, [&](const Stmt& stmt) {
    if (const auto* local = stmt.as<Allocate>()) locals.emplace_back(local->buffer.name);
    for_each_expr(stmt, [&](Expr e) {
      if (e.has_extern()) memory.change_all();
    });
    const auto* store = stmt.as<Store>();
    if (store != nullptr && std::ranges::count(locals, store->target.text()) == 0) apply_store(store->target, memory);
  });
}

}  // namespace tc::smt
