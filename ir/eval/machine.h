#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <tc/ir/error.h>
#include <tc/ir/eval/array.h>
#include <tc/ir/eval/races.h>
#include <tc/ir/kernel/kernel.h>
#include <tc/ir/support/scoped_map.h>

namespace tc {

/// The variables and memory of a running kernel, and its expressions with their names resolved to those.
/// What is undefined throws UndefinedBehavior.
class Machine {
 public:
  using Variable = std::optional<Value>;
  /// The position of a variable or a buffer in each Thread.
  using Slot = std::size_t;

  struct Memory {
    /// An argument, or `local`.
    Array* array = nullptr;
    std::optional<Array> local;
    /// Which cells of `local` have been written.
    std::vector<bool> written;
    /// Present if accesses could race.
    std::optional<Races::History> history;
  };

  /// What the names stand for in one thread.
  struct Thread {
    std::vector<Variable> variables;
    std::vector<std::shared_ptr<Memory>> memories;
    std::array<std::int64_t, kAxisCount> place{};
    /// Within its block.
    std::uint32_t number = 0;
  };

  struct Term {
    Expr expr;
    Op op = Op::Literal;
    std::vector<Term*> operands;
    Slot slot = 0;
    /// A shared term is computed once in each evaluation: `value` holds for the one with this number.
    std::uint64_t evaluation = 0;
    Value value;
  };

  explicit Machine(std::uint64_t most_steps) : steps_left_(most_steps) {}

  // Before the run.
  Slot declare_variable(std::string_view name);
  Slot declare_memory(std::string_view name);
  Term& resolve(Expr expr);
  template <class Work>
  auto in_scope(const Work& work) {
    const ScopedMap<std::string, Slot>::Scope variables(variable_names_);
    const ScopedMap<std::string, Slot>::Scope memories(memory_names_);
    return work();
  }
  /// One with a slot for everything declared so far.
  Thread new_thread() const;

  // During the run.
  void switch_to(Thread& thread);
  Thread& thread() { return *thread_; }
  Variable& variable(Slot slot) { return variables_[slot]; }
  Races& races() { return races_; }
  void take_step() {
    if (steps_left_-- == 0) out_of_steps();
  }
  void enter_statement(Location location) { location_ = location; }
  Location location() const { return location_; }
  Value evaluate(Term& term);
  Value evaluate_as(Type type, Term& term);
  Value converted(Value value, Type type) const;
  void store(Term& target, Term& value);
  /// The element at a flat `index` of the buffer that `access` names.
  Value load_at(Term& access, std::int64_t index);
  /// Names the present thread too.
  [[noreturn]] void undefined(const std::string& reason) const;
  [[noreturn]] void undefined_among_threads(const std::string& reason) const;

 private:
  Term& resolve(Expr expr, std::unordered_map<Expr, Term*>& resolved);
  Value value_of(Term& term);
  Value compute(Term& term);
  Value lazy(Term& term);
  Value load(Term& access, Memory& memory, std::size_t offset);
  std::size_t offset_of(Term& access, const Array& array);
  void report(const std::optional<std::string>& race, const Term& access, const Array& array, std::size_t offset) const;
  [[noreturn]] static void out_of_steps();

  /// A deque, because terms point into it.
  std::deque<Term> terms_;
  ScopedMap<std::string, Slot> variable_names_;
  ScopedMap<std::string, Slot> memory_names_;
  Slot variable_count_ = 0;
  Slot memory_count_ = 0;
  Thread* thread_ = nullptr;
  /// Those of `thread_`.
  Variable* variables_ = nullptr;
  Races races_;
  std::uint64_t evaluation_ = 0;
  std::uint64_t steps_left_;
  Location location_;
};

}  // namespace tc
