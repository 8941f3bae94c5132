#include <algorithm>

#include <tc/egraph/passes/passes.h>
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/conventions.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/narrow.h>
#include <tc/ir/transform/rewrite.h>

// Narrows what fits for all sizes, as the engine proves it.
namespace tc::egraph {
namespace {

/// Each operation takes a proof, and each guard a walk of its own.
constexpr std::size_t kLargestExpression = 600;

class ProgramNarrower : public PassWalk, Narrower {
 public:
  ProgramNarrower(PassContext& pass, const Program& program)
      : PassWalk(pass),
        Narrower(pass.context, pass.target == Target::Cuda ? Reach::All : Reach::Divisions, kLargestExpression) {
    const FunctionDef* function = program.stmts.size() == 1 ? program.stmts.front().as<FunctionDef>() : nullptr;
    for (const auto& [name, declaration] : free_names(program)) {
      const auto declares = [&](const Parameter& parameter) {
        return parameter.name == name && is_known(parameter.type);
      };
      const bool is_declared = std::ranges::count(options_.declared, name) > 0 ||
                               (function != nullptr && std::ranges::any_of(function->parameters, declares));
      if (declaration.type == Type::Int32 && !is_declared && !is_thread_index_name(name))
        guessed_.insert(context_.var(name, Type::Int32).text());
    }
  }

 private:
  void handle(Stmt stmt, StatementList& list) override {
    if (!retyped_.empty()) edit_exprs(stmt, [this](Expr& e) { e = substitute(context_, e, retyped_); });
    Expr counter;
    if (For* loop = stmt.as<For>()) {
      counter = loop->var;
      // The width of a call's result may be a guess too, unless a cast states it.
      const auto has_guess = [this](Expr e) {
        return is_guessed(e) || (e.has_extern() && e.type() == Type::Int32 && e.op() != Op::Cast);
      };
      if (has_guess(loop->begin) || has_guess(loop->end)) {
        guessed_.insert(counter.text());
      } else if (loop->kind != LoopKind::ThreadBind && counter.type() == Type::Int64) {
        declare(loop->var, {&loop->begin, &loop->end});
      }
    }
    if (Let* let = stmt.as<Let>(); let != nullptr && let->value && let->value.type() == Type::Int64 &&
                                   !pass_.exported.contains(let->var.text()) && !is_guessed(let->value)) {
      declare(let->var, {&let->value});
    }
    ScopedWalk::handle(std::move(stmt), list);
    // A sibling loop may have the same name.
    if (counter) retyped_.erase(counter);
  }

  void declare(Expr& var, std::initializer_list<Expr*> values) {
    const Expr wide = var;
    if (!retype(var, values)) return;
    retyped_.emplace(wide, context_.cast(wide.type(), var));
    note_change();
  }

  void change(Expr& e, Role role) override {
    if (role == Role::Size || printed_size(e, kLargestExpression) == kLargestExpression || is_guessed(e)) return;
    if (!narrows_all() && std::ranges::none_of(parts_of(e), [](Expr part) { return is_division(part.op()); })) return;
    replace(e, narrow(e));
  }

  bool is_guessed(Expr e) const { return !guessed_.empty() && mentions_any(e, guessed_); }

  bool is_never_negative(Expr e) override { return proves(Op::Ge, e, 0); }

  bool has_magnitude_up_to(Expr e, std::int64_t limit) override {
    return is_index(e.type()) && proves(Op::Le, e, limit) && proves(Op::Ge, e, -limit);
  }

  void under_guard(Expr condition, bool truth, const std::function<void()>& work) override {
    const Scope::Nested nested(scope_);
    scope_.assume({condition, truth});
    work();
  }

  /// Names that are int32 only because the text does not say. They may be wider, so no cast may rest on that.
  NameSet guessed_;
  /// The variables that have become int32, and what stands for them.
  std::unordered_map<Expr, Expr> retyped_;
};

}  // namespace

bool narrow(PassContext& pass, Program& program) { return ProgramNarrower(pass, program).run(program); }

}  // namespace tc::egraph
