#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tc/egraph/match/program.h>

namespace tc::egraph {

/// A MatchProgram in the making: its registers, its templates, and which variables are bound so far.
class Assembler {
 public:
  /// `context` receives the expressions that compiling makes.
  Assembler(Context& context, const Rewrite& rewrite, Guards guards);

  Context& context() { return context_; }
  MatchProgram& program() { return program_; }
  const Rewrite& rewrite() const { return *program_.rewrite; }

  /// `e` with every conversion explicit, and without the casts that change nothing in the graph.
  Expr explicit_form(Expr e);

  Register new_register();
  void emit(const Instruction& instruction) { program_.instructions.push_back(instruction); }

  /// Also emits each constant conjunct of the condition as soon as its variables are bound.
  void bind(Expr variable, Register source);

  bool is_bound(Expr e) const;
  bool is_constant(Expr e) const;

  /// What the condition says of an unbound constant, if that is a coefficient: kScaledTerm, kNegativeTerm or nothing.
  OpMask demands_on(Expr coefficient) const;

  /// How often a variable occurs on the left.
  int occurrences(Expr variable) const;

  TemplateId template_of(Expr e);

  /// Compiles the rest of the condition and the right side.
  MatchProgram finish() &&;

  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::optional<Register> register_of(Expr variable) const;
  void add_conjuncts(Expr condition);
  void solve_for_constants();

  Context& context_;
  MatchProgram program_;
  Guards guards_;
  std::vector<Expr> conjuncts_;
  std::size_t registers_ = kRootRegister + 1;
};

}  // namespace tc::egraph
