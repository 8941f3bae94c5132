#include <tc/egraph/passes/pipeline.h>

#include <utility>

#include <tc/egraph/passes/passes.h>
#include <tc/egraph/passes/simplify.h>
#include <tc/egraph/revise.h>
#include <tc/egraph/scope/portable_writer.h>
#include <tc/ir/cinn/portable.h>
#include <tc/ir/transform/plain_form.h>

namespace tc::egraph {
namespace {

/// Each round splits a fused loop once.
constexpr int kMostRounds = 8;

/// Applies the lowering rules, once, to each expression that may gain.
class Lowerer : public ScopedWalk {
 public:
  using ScopedWalk::ScopedWalk;

 private:
  void change(Expr& e, Role role) override {
    if (role == Role::Size) return;
    const Expr lowered = role == Role::Cell ? simplifier_.simplify_operands(e) : simplifier_.simplify(e, Width::Same);
    if (std::exchange(e, lowered) != lowered) note_change();
  }

  ExprSimplifier simplifier_{context_, engine_, scope_, tracer_};
};

/// Writes each expression and assumption as CINN would.
class PortableWalk : public ScopedWalk {
 public:
  PortableWalk(const PassContext& pass, Operands input) : ScopedWalk(pass), writer_(context_, engine_, scope_, input) {}

 private:
  void handle(Stmt stmt, StatementList& list) override {
    location_ = stmt.location;
    if (auto* assumption = stmt.as<Assume>()) {
      assumption->builtin = true;
      change(assumption->condition, Role::Value);
    }
    if (auto* loop = stmt.as<PolyFor>()) loop->step = located([&] { return in_cinn_forms(context_, loop->step); });
    ScopedWalk::handle(std::move(stmt), list);
  }

  void change(Expr& e, Role /*role*/) override {
    const Expr written = located([&] { return writer_.write(e); });
    if (std::exchange(e, written) != written) note_change();
  }

  Expr located(const std::function<Expr()>& work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw Error(error.cause(), location_);
    }
  }

  PortableWriter writer_;
  Location location_;
};

class Pipeline {
 public:
  Pipeline(const PassContext& pass, Program& program, const PipelineSetup& setup)
      : pass_(pass), program_(program), setup_(setup), rewriter_(pass) {}

  void run() {
    const std::vector<Expr> input = pass_.options.portable ? exprs_in(program_.stmts) : std::vector<Expr>();
    if (pass_.options.level > 0) optimize();
    if (pass_.options.portable) step([&] { return PortableWalk(pass_, input).run(program_); });
  }

 private:
  void optimize() {
    rewrite();
    if (pass_.options.level < 2 || !has_plain_form(program_)) {
      if (step([&] { return merge_implied_branches(pass_, program_); })) rewrite();
      return;
    }
    // Starting Z3 takes longer than all the steps together, and the bounds procedure settles what they ask.
    if (pass_.options.effort != Effort::Max) pass_.engine.ladder().set_z3_calls_left(0);
    const Statistics in_place = pass_.statistics;
    Plan plan{NamePool(program_, pass_.options.assumptions), setup_.target};
    for (const Stmt& stmt : program_.stmts) {
      if (const auto* let = stmt.as<Let>()) plan.exported.insert(let->var.text());
    }
    step([&] {
      make_plain(pass_.context, program_, pass_.options.assumptions, plan.names);
      return true;
    });
    rewriter_.keep_settled();
    restructure(plan);
    lower(plan);
    pass_.statistics.cost_before = in_place.cost_before;
    pass_.statistics.cost_after = in_place.cost_after;
  }

  bool step(const std::function<bool()>& pass) { return revise(program_, pass_.options, pass); }
  bool rewrite() {
    return step([&] { return rewriter_.run(program_); });
  }

  bool tidy(const Plan& plan) {
    bool has_changed = step([&] { return remove_unused_lets(program_, plan); });
    has_changed |= step([&] { return remove_idle(pass_, program_); });
    return step([&] { return inline_lets(pass_, program_, plan); }) || has_changed;
  }

  /// Rewriting and tidying each give the other more to do.
  void settle(const Plan& plan) {
    rewrite();
    for (int round = 0; round < kMostRounds && tidy(plan); ++round) rewrite();
  }

  void restructure(Plan& plan) {
    tidy(plan);
    if (pass_.options.flattens_accesses) step([&] { return flatten_accesses(pass_, program_); });
    for (int round = 0; round < kMostRounds && step([&] { return split_fused_loops(pass_, program_, plan); });
         ++round) {
      step([&] { return cancel_divisions(pass_, program_, plan); });
      step([&] { return inline_lets(pass_, program_, plan); });
    }
    settle(plan);
    if (step([&] { return split_ranges(pass_, program_, plan); })) {
      rewriter_.revisit_all();
      rewrite();
      rewriter_.keep_settled();
      settle(plan);
      if (pass_.options.portable && step([&] { return shift_pieces_to_zero(pass_, program_, plan); })) rewrite();
    }
    if (step([&] { return merge_branches(pass_, program_); })) rewrite();
  }

  void lower(Plan& plan) {
    if (setup_.has_lowering_rules) {
      const auto usual = std::exchange(setup_.active_rules, tc::detail::Rules::Lowering);
      step([&] { return Lowerer(pass_).run(program_); });
      setup_.active_rules = usual;
      // Narrowing relies on guards, and on how an int32 literal converts beside a uint32.
      if (!pass_.options.portable) step([&] { return narrow(pass_, program_, plan); });
    }
    step([&] { return share_and_hoist(pass_, program_, plan); });
  }

  const PassContext& pass_;
  Program& program_;
  const PipelineSetup& setup_;
  ProgramRewriter rewriter_;
};

}  // namespace

void run_pipeline(const PassContext& pass, Program& program, const PipelineSetup& setup) {
  Pipeline(pass, program, setup).run();
}

}  // namespace tc::egraph
