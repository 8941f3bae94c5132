#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <tc/egraph/scope/scope.h>

namespace tc::egraph {

/// Keeps a Scope in step with bindings that last and assumptions that end in any order. A Scope can only be left from
/// the top, so what lies above a retracted assumption is left too, and entered again.
class PremiseStack {
 public:
  explicit PremiseStack(Scope& scope) : scope_(scope) {}
  PremiseStack(const PremiseStack&) = delete;
  PremiseStack& operator=(const PremiseStack&) = delete;
  ~PremiseStack() { leave_to(0); }

  /// Gives `var` a new meaning, of which `facts` hold.
  void bind(Expr var, std::vector<Expr> facts) { premises_.push_back({next_number_++, var, std::move(facts)}); }

  /// Returns the number to retract it by.
  std::uint64_t assume(Expr predicate);
  void retract(std::uint64_t number) noexcept;

  /// Call before using the scope. It recurses to the depth of the new premises.
  void update();

  /// Takes the facts about memory out of the scope, until the next update.
  void suspend_loads();

 private:
  struct Premise {
    std::uint64_t number;
    /// Null for an assumption.
    Expr var;
    std::vector<Expr> facts;
  };

  void enter(const Premise& premise);
  void leave_to(std::size_t count) noexcept;

  Scope& scope_;
  std::vector<Premise> premises_;
  /// One for each of the first premises, which the scope holds.
  std::vector<std::unique_ptr<Scope::Nested>> entered_;
  std::uint64_t next_number_ = 0;
  bool lacks_loads_ = false;
};

}  // namespace tc::egraph
