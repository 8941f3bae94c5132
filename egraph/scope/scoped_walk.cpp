#include <tc/egraph/scope/scoped_walk.h>

#include <algorithm>

#include <tc/ir/conventions.h>
#include <tc/ir/givens.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::egraph {

bool ScopedWalk::run(Program& program) {
  const Scope::Nested nested(scope_);
  assume_given_facts(program.stmts, {});
  edit_as_block(program, [this](Block& block) { handle_all(block); });
  return std::exchange(has_changed_, false);
}

void ScopedWalk::handle(Stmt stmt, StatementList& list) {
  visit(stmt);
  list.add(std::move(stmt));
}

void ScopedWalk::handle_all(Block& block) {
  rebuild(block, [this](Stmt stmt, StatementList& list) { handle(std::move(stmt), list); });
}

void ScopedWalk::visit(Stmt& stmt) {
  if (tracer_ != nullptr) tracer_->move_to(stmt.location);
  std::visit([this](auto& node) { visit(node); }, stmt.node);
}

bool ScopedWalk::proves(Op comparison, Expr a, Expr b) {
  const Expr claim = context_.binary(comparison, a, b);
  const bool is_constant = a.op() == Op::Literal && b.op() == Op::Literal;
  return !has_events(claim) && engine_.proves(claim, is_constant ? std::span<const Fact>() : scope_.facts_about(claim));
}

bool ScopedWalk::proves(Expr claim, Operands given) {
  const Scope::Nested nested(scope_);
  for (const Expr fact : given) scope_.assume({fact, true, false});
  return !has_events(claim) && engine_.proves(claim, scope_.facts_about(claim));
}

Dependences ScopedWalk::dependences() {
  return {context_,
          {[this](Expr claim, Operands given) { return proves(claim, given); },
           [this](Expr a, Expr b) { return is_changed_by_store(a, b); }}};
}

void ScopedWalk::with_locals_of(const Stmt& stmt, const std::function<void()>& ask) {
  const std::size_t buffer_count = buffers_.size();
  walk(stmt, [this](const Stmt& inner) {
    if (const auto* local = inner.as<Allocate>()) declare_buffer(local->buffer.name, local->buffer.shape);
  });
  ask();
  buffers_.resize(buffer_count);
}

bool ScopedWalk::is_safe(Expr e) { return !has_events(e) && engine_.is_safe(e, scope_.facts_about(e)); }

const std::vector<Expr>* ScopedWalk::shape_of(std::string_view buffer) const {
  const auto found =
      std::find_if(buffers_.rbegin(), buffers_.rend(), [&](const auto& each) { return each.first == buffer; });
  return found == buffers_.rend() ? nullptr : &found->second;
}

void ScopedWalk::declare_buffer(std::string_view name, std::vector<Expr> shape) {
  // The statement may move before its scope ends, so the name is kept in the context.
  buffers_.emplace_back(context_.var(name, Type::Opaque).text(), std::move(shape));
}

void ScopedWalk::assume_given_facts(const std::vector<Stmt>& stmts, const std::vector<Parameter>& parameters) {
  for (const Expr range : implicit_ranges(context_, stmts, parameters, givens_of(options_))) scope_.assume({range});
  for (const Expr assumption : options_.assumptions) scope_.assume({assumption, true, false});
}

void ScopedWalk::evaluate(Expr& e, Role role) {
  forget_effects_of(e);
  change(e, role);
}

bool ScopedWalk::is_changed_by_store(Expr load, Expr target) const {
  if (target.op() != Op::Load || load.leaf_key() || target.leaf_key() || memory_of(load) == memory_of(target))
    return true;
  return !options_.no_alias && (shape_of(load.text()) == nullptr || shape_of(target.text()) == nullptr);
}

void ScopedWalk::forget_effects_of(Expr e) {
  if (e.has_extern()) forget_loads([](Expr) { return true; });
}

void ScopedWalk::for_each_write(const Block& block, const std::function<bool(const IsChanged&)>& on_write) const {
  bool goes_on = true;
  // A buffer that the block declares is none of those around it.
  std::vector<std::string_view> locals;
  const std::function<void(const Block&)> visit_block = [&](const Block& inner) {
    const std::size_t outer_locals = locals.size();
    for (auto stmt = inner.stmts.begin(); stmt != inner.stmts.end() && goes_on; ++stmt) {
      if (const auto* local = stmt->as<Allocate>()) locals.emplace_back(local->buffer.name);
      for_each_expr(*stmt, [&](Expr e) {
        if (goes_on && e.has_extern()) goes_on = on_write([](Expr) { return true; });
      });
      const auto* store = stmt->as<Store>();
      if (goes_on && store != nullptr && std::ranges::count(locals, store->target.text()) == 0) {
        goes_on = on_write([this, target = store->target](Expr load) { return is_changed_by_store(load, target); });
      }
      for_each_block(*stmt, visit_block);
    }
    locals.resize(outer_locals);
  };
  visit_block(block);
}

/// A loop's later trips see what its earlier ones wrote.
void ScopedWalk::forget_effects_of(const Block& block) {
  if (!remembers_loads()) return;
  for_each_write(block, [this](const IsChanged& is_changed) {
    forget_loads(is_changed);
    return remembers_loads();
  });
}

/// Only integers and truth values are known by an equation. A float need not even equal itself.
void ScopedWalk::define(Expr variable, Expr value) {
  const Type type = variable.type();
  if (!is_index(type) && type != Type::Bool) return;
  const bool converts = value.type() != type && !(value.type() == Type::Int32 && type == Type::Int64);
  scope_.define(variable, context_.binary(Op::Eq, variable, converts ? context_.cast(type, value) : value));
}

void ScopedWalk::visit(Block& block) {
  const Scope::Nested nested(scope_);
  const std::size_t buffer_count = buffers_.size();
  handle_all(block);
  buffers_.resize(buffer_count);
  if (block.stmts.size() != 1) block.braced = true;
}

void ScopedWalk::visit(For& loop) {
  const Role role = loop.kind == LoopKind::ThreadBind ? Role::Size : Role::Value;
  evaluate(loop.begin, role);
  evaluate(loop.end, role);
  const Scope::Nested nested(scope_);
  const std::string_view name = loop.var.text();
  if (loop.kind != LoopKind::ThreadBind) scope_.enter_loop();
  scope_.declare(name, scope_.level());
  // A bound that mentions the name means the outer variable, which the loop's own now hides.
  if (!scope_.mentions(loop.begin, name)) scope_.assume({context_.binary(Op::Ge, loop.var, loop.begin)});
  if (!scope_.mentions(loop.end, name)) scope_.assume({context_.binary(Op::Lt, loop.var, loop.end)});
  forget_effects_of(loop.begin);
  forget_effects_of(loop.end);
  forget_effects_of(loop.body);
  visit(loop.body);
}

void ScopedWalk::visit(PolyFor& loop) {
  evaluate(loop.begin);
  const Scope::Nested nested(scope_);
  scope_.enter_loop();
  scope_.declare(loop.var.text(), scope_.level());
  const bool only_rises = loop.step.op() == Op::Literal && is_index(loop.step.type()) &&
                          loop.step.value().as_int() >= 0 && is_index(loop.var.type()) &&
                          common_type(loop.var.type(), loop.step.type()) == loop.var.type();
  if (only_rises && !scope_.mentions(loop.begin, loop.var.text()))
    scope_.assume({context_.binary(Op::Ge, loop.var, loop.begin)});
  forget_effects_of(loop.body);
  forget_effects_of(loop.step);
  evaluate(loop.condition);
  scope_.assume({loop.condition});
  visit(loop.body);
}

void ScopedWalk::visit(If& branch) {
  evaluate(branch.condition);
  for (const bool truth : {true, false}) {
    if (!truth && !branch.otherwise) break;
    const Scope::Nested nested(scope_);
    scope_.assume({branch.condition, truth});
    visit(truth ? branch.then : *branch.otherwise);
  }
}

void ScopedWalk::visit(Let& let) {
  if (let.value) evaluate(let.value);
  const std::string_view name = let.var.text();
  scope_.declare(name, let.value ? scope_.level_of(let.value) : scope_.level());
  if (let.value && !scope_.mentions(let.value, name)) define(let.var, let.value);
}

void ScopedWalk::visit(Allocate& allocation) {
  for (Expr& extent : allocation.buffer.shape) evaluate(extent, Role::Size);
  declare_buffer(allocation.buffer.name, allocation.buffer.shape);
  const std::string_view name = buffers_.back().first;
  scope_.declare(name, scope_.level());
  // An alias of the name now means the new buffer too.
  forget_loads([name](Expr load) { return load.text() != name && memory_of(load) == name; });
}

void ScopedWalk::visit(Store& store) {
  forget_effects_of(store.target);
  evaluate(store.value);
  evaluate(store.target, Role::Cell);
  forget_loads([&](Expr load) { return is_changed_by_store(load, store.target); });
}

void ScopedWalk::visit(Evaluate& evaluation) { evaluate(evaluation.value); }

void ScopedWalk::visit(Assume& assumption) {
  forget_effects_of(assumption.condition);
  scope_.assume({assumption.condition});
}

void ScopedWalk::visit(ScheduleBlock& block) {
  std::vector<std::uint8_t> levels;
  for (Binding& binding : block.bindings) {
    evaluate(binding.value);
    levels.push_back(scope_.level_of(binding.value));
  }
  const Scope::Nested nested(scope_);
  for (std::size_t i = 0; i < levels.size(); ++i) scope_.declare(block.bindings[i].var.text(), levels[i]);
  for (const Binding& binding : block.bindings) {
    const auto is_hidden = [&](const Binding& other) { return scope_.mentions(binding.value, other.var.text()); };
    const auto is_repeated = [&](const Binding& other) {
      return &other != &binding && other.var.text() == binding.var.text();
    };
    if (std::none_of(block.bindings.begin(), block.bindings.end(), is_hidden) &&
        std::none_of(block.bindings.begin(), block.bindings.end(), is_repeated)) {
      define(binding.var, binding.value);
    }
  }
  for (const Binding& binding : block.bindings) forget_effects_of(binding.value);
  visit(block.body);
}

void ScopedWalk::visit(FunctionDef& function) {
  // A function starts afresh: nothing that holds around its text holds when it is called.
  const Scope::Nested nested(scope_);
  scope_.hide_all();
  auto outer_buffers = std::exchange(buffers_, {});
  for (const Parameter& parameter : function.parameters) {
    if (parameter.shape) declare_buffer(parameter.name, *parameter.shape);
  }

  assume_given_facts(function.body.stmts, function.parameters);
  visit(function.body);
  buffers_ = std::move(outer_buffers);
}

void ScopedWalk::visit(Wrapper& wrapper) { visit(wrapper.body); }

}  // namespace tc::egraph
