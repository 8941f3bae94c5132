#pragma once

#include <functional>
#include <string_view>
#include <utility>
#include <vector>

#include <tc/egraph/scope/expr_simplifier.h>
#include <tc/ir/analysis/dependences.h>
#include <tc/ir/transform/statement_list.h>

namespace tc::egraph {

/// What a walk asks its questions with.
struct WalkContext {
  Context& context;
  Engine& engine;
  Scope& scope;
  const Options& options;
  Statistics& statistics;
  /// May be null.
  Tracer* tracer;
};

/// Walks a program and keeps the scope's facts true. A pass derives from it, to change expressions or statements where
/// it knows those facts.
class ScopedWalk {
 public:
  explicit ScopedWalk(const WalkContext& walk)
      : context_(walk.context),
        engine_(walk.engine),
        scope_(walk.scope),
        options_(walk.options),
        statistics_(walk.statistics),
        tracer_(walk.tracer) {}
  ScopedWalk(const ScopedWalk&) = delete;
  ScopedWalk& operator=(const ScopedWalk&) = delete;
  virtual ~ScopedWalk() = default;

  /// Returns whether the pass noted a change.
  bool run(Program& program);

 protected:
  enum class Role : std::uint8_t {
    Value,
    /// A store's target.
    Cell,
    /// The bound of a thread-bound loop or the extent of a buffer, which code generation must be able to read as it is.
    Size,
  };
  using IsChanged = std::function<bool(Expr load)>;

  /// Each pure or impure expression that a statement evaluates, but for an assumption and a step.
  virtual void change(Expr& /*e*/, Role /*role*/) {}

  /// Adds to `list` what `stmt` becomes. It must `visit` each statement that declares a name or has an effect.
  virtual void handle(Stmt stmt, StatementList& list);

  /// Walks the statements of a block, whose scope has been opened.
  virtual void handle_all(Block& block);

  /// The loads that `is_changed` accepts may give other values from here on.
  virtual void forget_loads(const IsChanged& is_changed) { scope_.forget_loads(is_changed); }
  virtual bool remembers_loads() const { return scope_.has_facts_on_loads(); }

  /// Calls `change` on the statement's expressions, walks its blocks, and learns from it.
  void visit(Stmt& stmt);

  /// Tells `on_write` of each way in which `block` may write to memory, until that returns false.
  void for_each_write(const Block& block, const std::function<bool(const IsChanged&)>& on_write) const;

  /// In the total meaning. Unknown means no.
  bool proves(Op comparison, Expr a, Expr b);
  bool proves(Op comparison, Expr a, std::int64_t b) { return proves(comparison, a, context_.integer(Type::Int64, b)); }

  /// The same for a predicate, with more facts.
  bool proves(Expr claim, Operands given);

  /// For the loops that stand here. It does not outlive the walk.
  Dependences dependences();

  /// Runs `ask` with the buffers that `stmt` declares taken as declared, for questions about the loops inside it.
  void with_locals_of(const Stmt& stmt, const std::function<void()>& ask);

  /// Whether a store to `target` may change what `load` reads.
  bool is_changed_by_store(Expr load, Expr target) const;

  /// Whether `e` is proved to be defined here.
  bool is_safe(Expr e);

  /// Null for an undeclared buffer.
  const std::vector<Expr>* shape_of(std::string_view buffer) const;

  void note_change() { has_changed_ = true; }

  Context& context_;
  Engine& engine_;
  Scope& scope_;
  const Options& options_;
  Statistics& statistics_;
  Tracer* tracer_;

 private:
  void visit(Block& block);
  void visit(For& loop);
  void visit(PolyFor& loop);
  void visit(If& branch);
  void visit(Let& let);
  void visit(Allocate& allocation);
  void visit(Store& store);
  void visit(Evaluate& evaluation);
  void visit(Assume& assumption);
  void visit(ScheduleBlock& block);
  void visit(FunctionDef& function);
  void visit(Wrapper& wrapper);

  void evaluate(Expr& e, Role role = Role::Value);
  void assume_given_facts(const std::vector<Stmt>& stmts, const std::vector<Parameter>& parameters);
  void declare_buffer(std::string_view name, std::vector<Expr> shape);
  void define(Expr variable, Expr value);
  void forget_effects_of(Expr e);
  void forget_effects_of(const Block& block);

  /// The declared buffers in scope, with their shapes.
  std::vector<std::pair<std::string_view, std::vector<Expr>>> buffers_;
  bool has_changed_ = false;
};

}  // namespace tc::egraph
