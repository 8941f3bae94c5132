#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include <tc/ir/error.h>
#include <tc/ir/eval/array.h>
#include <tc/ir/expr.h>
#include <tc/ir/kernel/scoped_names.h>

namespace tc {

/// The variables and memory of a running kernel, and its expressions with their names resolved to those.
/// What is undefined throws UndefinedBehavior.
class Machine {
 public:
  using Variable = std::optional<Value>;

  struct Memory {
    /// An argument, or `local`.
    Array* array = nullptr;
    std::optional<Array> local;
    /// Which cells of `local` have been written.
    std::vector<bool> written;
  };

  struct Term {
    Expr expr;
    std::vector<Term*> operands;
    Variable* variable = nullptr;
    Memory* memory = nullptr;
    /// A shared term is computed once in each evaluation: `value` holds for the one with this number.
    std::uint64_t evaluation = 0;
    Value value;
  };

  // Before the run.
  Variable& declare_variable(std::string_view name);
  Memory& declare_memory(std::string_view name);
  Term& resolve(Expr expr);
  template <class Work>
  void in_scope(const Work& work) {
    variable_names_.in_scope([&] { memory_names_.in_scope(work); });
  }

  // During the run.
  void enter_statement(Location location) { location_ = location; }
  Value evaluate(Term& term);
  Value evaluate_as(Type type, Term& term);
  void store(Term& target, Term& value);
  [[noreturn]] void undefined(const std::string& reason) const;

 private:
  Term& resolve(Expr expr, std::unordered_map<Expr, Term*>& resolved);
  Value value_of(Term& term);
  Value compute(Term& term);
  Value lazy(Term& term);
  Value load(Term& term);
  std::size_t offset_of(Term& access);
  Value converted(Value value, Type type) const;

  // Deques, because terms point into them.
  std::deque<Variable> variables_;
  std::deque<Memory> memories_;
  std::deque<Term> terms_;
  ScopedNames<Variable*> variable_names_;
  ScopedNames<Memory*> memory_names_;
  std::uint64_t evaluation_ = 0;
  Location location_;
};

}  // namespace tc
