#include <tc/egraph/scope/program_rewriter.h>

#include <algorithm>

#include <tc/egraph/scope/dead_branches.h>
#include <tc/ir/givens.h>

namespace tc::egraph {

void ProgramRewriter::rewrite(Program& program) {
  const Scope::Nested nested(scope_);
  assume_given_facts(program.stmts, {});
  rewrite_stmts(program.stmts);
}

void ProgramRewriter::assume_given_facts(const std::vector<Stmt>& stmts, const std::vector<Parameter>& parameters) {
  for (const Expr range : implicit_ranges(context_, stmts, parameters, givens_of(options_))) scope_.assume({range});
  for (const Expr assumption : options_.assumptions) scope_.assume({assumption, true, false});
}

void ProgramRewriter::simplify(Expr& e, bool names_cell) {
  constexpr int kMostPasses = 6;
  forget_effects_of(e);
  if (e.operands().empty()) return;
  statistics_.cost_before += engine_.cost(e).plain;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    const Expr before =
        std::exchange(e, names_cell ? simplifier_.simplify_operands(e) : simplifier_.simplify(e, Width::Same));
    if (e == before) break;
  }
  statistics_.cost_after += engine_.cost(e).plain;
}

bool ProgramRewriter::may_alias(std::string_view a, std::string_view b) const {
  if (memory_named(a) == memory_named(b)) return true;
  const auto is_declared = [this](std::string_view name) {
    return std::find(buffers_.begin(), buffers_.end(), name) != buffers_.end();
  };
  return !options_.no_alias && !(is_declared(a) && is_declared(b));
}

void ProgramRewriter::forget_effects_of(Expr e) {
  if (e.has_extern()) scope_.forget_loads([](Expr) { return true; });
}

void ProgramRewriter::forget_store_to(Expr target) {
  scope_.forget_loads([&](Expr load) { return target.op() != Op::Load || may_alias(load.text(), target.text()); });
}

/// A loop's later trips see what its earlier ones wrote.
void ProgramRewriter::forget_effects_of(const Block& block) {
  for (const Stmt& outer : block.stmts) {
    if (!scope_.has_facts_on_loads()) return;
    walk(outer, [this](const Stmt& stmt) {
      for_each_expr(stmt, [this](Expr e) { forget_effects_of(e); });
      if (const auto* store = stmt.as<Store>()) forget_store_to(store->target);
    });
  }
}

/// Only integers and truth values are known by an equation. A float need not even equal itself.
void ProgramRewriter::define(Expr variable, Expr value) {
  const Type type = variable.type();
  if (!is_index(type) && type != Type::Bool) return;
  const bool converts = value.type() != type && !(value.type() == Type::Int32 && type == Type::Int64);
  scope_.define(variable, context_.binary(Op::Eq, variable, converts ? context_.cast(type, value) : value));
}

void ProgramRewriter::rewrite_stmts(std::vector<Stmt>& stmts) {
  for (Stmt& stmt : stmts) {
    if (tracer_ != nullptr) tracer_->move_to(stmt.location);
    std::visit([this](auto& node) { rewrite(node); }, stmt.node);
  }
  drop_dead_branches(stmts);
}

void ProgramRewriter::rewrite(Block& block) {
  const Scope::Nested nested(scope_);
  const std::size_t buffer_count = buffers_.size();
  rewrite_stmts(block.stmts);
  buffers_.resize(buffer_count);
  if (block.stmts.size() != 1) block.braced = true;
}

void ProgramRewriter::rewrite(For& loop) {
  simplify(loop.begin);
  simplify(loop.end);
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
  rewrite(loop.body);
}

void ProgramRewriter::rewrite(PolyFor& loop) {
  simplify(loop.begin);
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
  simplify(loop.condition);
  scope_.assume({loop.condition});
  rewrite(loop.body);
}

void ProgramRewriter::rewrite(If& branch) {
  simplify(branch.condition);
  for (const bool truth : {true, false}) {
    if (!truth && !branch.otherwise) break;
    const Scope::Nested nested(scope_);
    scope_.assume({branch.condition, truth});
    rewrite(truth ? branch.then : *branch.otherwise);
  }
}

void ProgramRewriter::rewrite(Let& let) {
  if (let.value) simplify(let.value);
  const std::string_view name = let.var.text();
  scope_.declare(name, let.value ? scope_.level_of(let.value) : scope_.level());
  if (let.value && !scope_.mentions(let.value, name)) define(let.var, let.value);
}

void ProgramRewriter::rewrite(Allocate& allocation) {
  for (Expr& extent : allocation.buffer.shape) simplify(extent);
  // The statement may move before its scope ends, so the name is kept in the context.
  buffers_.push_back(context_.var(allocation.buffer.name, Type::Opaque).text());
  scope_.declare(buffers_.back(), scope_.level());
}

void ProgramRewriter::rewrite(Store& store) {
  forget_effects_of(store.target);
  simplify(store.value);
  simplify(store.target, true);
  forget_store_to(store.target);
}

void ProgramRewriter::rewrite(Evaluate& evaluation) { simplify(evaluation.value); }

void ProgramRewriter::rewrite(Assume& assumption) {
  forget_effects_of(assumption.condition);
  scope_.assume({assumption.condition});
}

void ProgramRewriter::rewrite(ScheduleBlock& block) {
  std::vector<std::uint8_t> levels;
  for (Binding& binding : block.bindings) {
    simplify(binding.value);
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
  rewrite(block.body);
}

void ProgramRewriter::rewrite(FunctionDef& function) {
  // A function starts afresh: nothing that holds around its text holds when it is called.
  const Scope::Nested nested(scope_);
  scope_.hide_all();
  std::vector<std::string_view> outer_buffers = std::exchange(buffers_, {});
  for (const Parameter& parameter : function.parameters) {
    if (parameter.shape) buffers_.push_back(parameter.name);
  }
  engine_.renew_z3();
  assume_given_facts(function.body.stmts, function.parameters);
  rewrite(function.body);
  buffers_ = std::move(outer_buffers);
}

void ProgramRewriter::rewrite(Wrapper& wrapper) { rewrite(wrapper.body); }

}  // namespace tc::egraph
