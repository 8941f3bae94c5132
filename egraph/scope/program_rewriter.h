#pragma once

#include <string>

#include <tc/egraph/scope/expr_simplifier.h>
#include <tc/ir/stmt.h>

namespace tc::egraph {

/// Walks a program, keeping the scope's facts true, and simplifies each expression in place.
class ProgramRewriter {
 public:
  ProgramRewriter(Context& context, Engine& engine, Scope& scope, const Options& options, Statistics& statistics,
                  Tracer* tracer)
      : context_(context),
        engine_(engine),
        scope_(scope),
        options_(options),
        statistics_(statistics),
        tracer_(tracer) {}

  void rewrite(Program& program);

 private:
  void rewrite_stmts(std::vector<Stmt>& stmts);
  void rewrite(Block& block);
  void rewrite(For& loop);
  void rewrite(PolyFor& loop);
  void rewrite(If& branch);
  void rewrite(Let& let);
  void rewrite(Allocate& allocation);
  void rewrite(Store& store);
  void rewrite(Evaluate& evaluation);
  void rewrite(Assume& assumption);
  void rewrite(ScheduleBlock& block);
  void rewrite(FunctionDef& function);
  void rewrite(Wrapper& wrapper);

  /// Simplifies until nothing changes, so that a second run finds nothing to do.
  void simplify(Expr& e, bool names_cell = false);

  void assume_given_facts(const std::vector<Stmt>& stmts, const std::vector<Parameter>& parameters);
  void define(Expr variable, Expr value);
  void forget_effects_of(Expr e);
  void forget_store_to(Expr target);
  void forget_effects_of(const Block& block);
  bool may_alias(std::string_view a, std::string_view b) const;

  Context& context_;
  Engine& engine_;
  Scope& scope_;
  const Options& options_;
  Statistics& statistics_;
  Tracer* tracer_;
  ExprSimplifier simplifier_{context_, engine_, scope_, tracer_};
  /// The declared buffers in scope.
  std::vector<std::string_view> buffers_;
};

}  // namespace tc::egraph
