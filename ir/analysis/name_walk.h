#pragma once

#include <string_view>
#include <vector>

#include <tc/ir/stmt.h>
#include <tc/ir/support/scoped_map.h>
#include <tc/ir/transform/edit.h>

namespace tc {

/// Walks statements in order, and knows at each expression which declarations are in scope. A derived class says what
/// a variable means to it, and looks that up where the variable is used.
///
/// In `for (i, 0, n) { int32 j = i + 1 }` it calls `use` on `0` and `n`, `meaning_of` on `i`, `use` on `i + 1`, where
/// `variable("i")` gives that meaning, and `meaning_of` on `j`.
template <class Meaning>
class NameWalk {
 public:
  virtual ~NameWalk() = default;

  void run(std::vector<Stmt>& stmts) {
    const typename Variables::Scope variables(variables_);
    const typename Locals::Scope locals(locals_);
    for (Stmt& stmt : stmts) {
      location_ = stmt.location;
      visit(stmt);
    }
  }

  /// For a walk that changes nothing.
  void read(const std::vector<Stmt>& stmts) { run(const_cast<std::vector<Stmt>&>(stmts)); }

 protected:
  /// `e` is one of the expressions of `stmt`.
  virtual void use(Expr& e, Stmt& stmt) = 0;
  /// `value` is what `stmt` sets `var` to first, or null.
  virtual Meaning meaning_of(Expr& var, Expr value, Stmt& stmt) = 0;
  /// `block` lies directly under `stmt`, whose names are in scope.
  virtual void enter(Block& block, Stmt& /*stmt*/) { run(block.stmts); }

  virtual void visit(Stmt& stmt) {
    const auto declare = [&](Expr& var, Expr value) { variables_.add(var.text(), meaning_of(var, value, stmt)); };
    auto* poly = stmt.as<PolyFor>();
    if (poly == nullptr) edit_exprs(stmt, [&](Expr& e) { use(e, stmt); });
    if (auto* let = stmt.as<Let>()) return declare(let->var, let->value);
    if (const auto* local = stmt.as<Allocate>()) return locals_.add(local->buffer.name, local);

    const typename Variables::Scope scope(variables_);
    if (auto* loop = stmt.as<For>()) declare(loop->var, loop->begin);
    if (poly != nullptr) {
      use(poly->begin, stmt);
      declare(poly->var, poly->begin);
      use(poly->condition, stmt);
      use(poly->step, stmt);
    }
    if (auto* block = stmt.as<ScheduleBlock>()) {
      // No binding sees another.
      std::vector<Meaning> meanings;
      meanings.reserve(block->bindings.size());
      for (Binding& binding : block->bindings) meanings.push_back(meaning_of(binding.var, binding.value, stmt));
      for (std::size_t i = 0; i < meanings.size(); ++i) variables_.add(block->bindings[i].var.text(), meanings[i]);
    }
    edit_blocks(stmt, [&](Block& block) { enter(block, stmt); });
  }

  // Each is null for a free name.
  const Meaning* variable(std::string_view name) const { return variables_.find(name); }
  const Allocate* local(std::string_view name) const {
    const Allocate* const* found = locals_.find(name);
    return found != nullptr ? *found : nullptr;
  }

  /// That of the statement that was reached last.
  Location location() const { return location_; }

 private:
  using Variables = ScopedMap<std::string_view, Meaning>;
  using Locals = ScopedMap<std::string_view, const Allocate*>;

  Variables variables_;
  Locals locals_;
  Location location_;
};

}  // namespace tc
