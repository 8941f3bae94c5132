#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <tc/ir/smt/verify/memory.h>
#include <tc/ir/stmt.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/vectors.h>

namespace tc::smt {

/// An unknown call, or a form without meaning here. Its result is a new variable.
struct Event {
  /// As the program has it.
  Expr source;
  /// It happens where this holds. Null for always.
  Expr guard;
  std::vector<Expr> operands;

  /// Whether the two differ at most in their guards and in the values of their operands.
  bool has_form_of(const Event& other) const;

  /// Whether the operand is written as a load, which may stand for its cell.
  bool is_cell(std::size_t operand) const {
    return source.op() != Op::Var && (source[operand].op() == Op::Load || is_vector_load(source[operand]));
  }
};

/// Turns the expressions of one flattened program into terms. That of a vector is its lane, over `lane_variable`.
class Lowering {
 public:
  Lowering(Context& context, const Buffers& buffers) : context_(context), buffers_(buffers) {}

  void bind(Expr var, Expr term) { terms_[var.text()] = term; }
  void bind_buffer(std::string_view name, std::string other) { aliases_[std::string(name)] = std::move(other); }
  std::string_view buffer_named(std::string_view name) const;

  /// Appends the events of `e` in the order in which they happen, and applies them to `memory`.
  Expr lower(Expr e, Memory& memory, std::vector<Event>& events);

  /// For an expression without events.
  Expr lower(Expr e, Memory& memory);

  /// Applies to `memory` whatever `stmts` may do to it.
  void apply_effects(const std::vector<Stmt>& stmts, Memory& memory) const;
  void apply_store(Expr target, Memory& memory) const;

  /// The declared buffers, by their names in the source, whose accesses get one index.
  std::vector<std::string> flat_buffers;

 private:
  class Walk;

  Context& context_;
  const Buffers& buffers_;
  std::unordered_map<std::string_view, Expr> terms_;
  std::map<std::string, std::string, std::less<>> aliases_;
};

/// Stands for any lane of the vectors that have `lanes` of them.
Expr lane_variable(Context& context, int lanes);
/// The inverse of that, and 0 for any other term.
int lanes_of_variable(Expr term);

/// Whether the terms of the two have the same lanes, and so can be compared.
bool have_same_lanes(Context& context, Expr a, Expr b);

/// The type of the terms that stand for values of `type`.
inline Type term_type(Type type) { return type == Type::Opaque ? Type::Unknown : type; }

}  // namespace tc::smt
