#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include <tc/egraph/scope/scope.h>

namespace tc::egraph {

/// Keeps a Scope in step with bindings that last and assumptions that end in any order. An assumption that ends below
/// the top leaves a gap. Once gaps are the majority, all else is entered anew, so the work stays linear.
class FactStack {
 public:
  explicit FactStack(Scope& scope) : scope_(scope) {}
  FactStack(const FactStack&) = delete;
  FactStack& operator=(const FactStack&) = delete;
  ~FactStack() { leave_to(0); }

  /// Gives `var` a new meaning, of which `facts` hold.
  void bind(Expr var, std::vector<Expr> facts) { entries_.push_back({next_number_++, var, std::move(facts)}); }

  /// Returns the number to retract it by.
  std::uint64_t assume(Expr predicate);
  void retract(std::uint64_t number) noexcept;

  /// Call before using the scope. It recurses to the depth of the new facts.
  void update();

  /// Takes the facts about memory out of the scope, until the next update.
  void suspend_loads();

  /// Every fact that shared names link to `e`, where the scope gives only so many.
  std::vector<Fact> all_about(Expr e) const;

  /// How often a binding or an assumption has been put into the scope.
  std::size_t times_entered() const { return times_entered_; }

 private:
  struct Entry {
    std::uint64_t number;
    /// Null for an assumption.
    Expr var;
    std::vector<Expr> facts;
    bool is_gap = false;
    /// Where its facts are in the scope, once it is entered.
    std::size_t first = 0;
    std::size_t end = 0;
  };

  void enter(Entry& entry);
  void leave_to(std::size_t count) noexcept;

  Scope& scope_;
  std::vector<Entry> entries_;
  /// One for each of the first facts, which the scope holds.
  std::vector<std::unique_ptr<Scope::Nested>> entered_;
  std::uint64_t next_number_ = 0;
  std::size_t gaps_ = 0;
  std::size_t times_entered_ = 0;
  bool lacks_loads_ = false;
};

}  // namespace tc::egraph
