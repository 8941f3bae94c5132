#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <tc/ir/error.h>
#include <tc/ir/expr.h>

namespace tc {

struct Stmt;

/// Statements in one scope: a name that one of them declares is visible to those after it.
struct Block {
  std::vector<Stmt> stmts;
  /// False where the source gives a body no braces.
  bool braced = true;
  /// The `//` lines after the last statement, as written.
  std::vector<std::string> closing_comments;
};

enum class LoopKind : std::uint8_t { Plain, Serial, Default, Parallel, Unroll, Vectorize, ThreadBind };

/// Runs `begin <= var < end`. Both bounds are evaluated once, before the first trip.
struct For {
  Expr var;
  Expr begin;
  Expr end;
  Block body;
  LoopKind kind = LoopKind::Serial;
  /// What follows the kind in brackets: a thread axis such as `blockIdx.x`, or a vector width.
  std::string argument;
  bool brace_on_same_line = false;
};

/// Runs from `begin` while `condition` holds, adding `step` after each trip.
struct PolyFor {
  Expr var;
  Expr begin;
  Expr condition;
  Expr step;
  Block body;
  bool parallel = false;
};

struct If {
  Expr condition;
  Block then;
  std::optional<Block> otherwise;
};

/// Names a value, converted to the type of `var`. `value` may be null.
struct Let {
  Expr var;
  Expr value;
  /// The type as written, where `type_name` would not reproduce it.
  std::string type_spelling;
};

/// A dense row-major buffer.
struct Buffer {
  std::string name;
  Type element = Type::Float32;
  std::vector<Expr> shape;
};

struct Allocate {
  Buffer buffer;
  bool shared = false;
};

/// `target` is a Load that names the cell, or a Verbatim form. `value` converts to the target's type.
struct Store {
  Expr target;
  Expr value;
};

struct Evaluate {
  Expr value;
};

struct Assume {
  Expr condition;
  /// Written `__builtin_assume(c)`.
  bool builtin = false;
};

struct Binding {
  Expr var;
  Expr value;
};

/// A named block. All its binding values are evaluated before any of the names is bound.
struct ScheduleBlock {
  std::string name;
  std::vector<Binding> bindings;
  /// The `read_buffers`, `write_buffers` and `attrs` lines, as written.
  std::vector<std::string> annotations;
  Block body;
  /// Written `Schedule (name) {`.
  bool statement_form = false;
};

/// A buffer, a scalar, or in an untyped header a bare name of Unknown type.
struct Parameter {
  std::string name;
  Type type = Type::Unknown;
  /// Present for a declared buffer.
  std::optional<std::vector<Expr>> shape;
};

struct FunctionDef {
  std::string name;
  std::vector<Parameter> parameters;
  Block body;
};

/// `Module name { ... }` or `Expr 0 { ... }  // end Expr 0`.
struct Wrapper {
  std::string heading;
  Block body;
  std::string closing_comment;
};

struct Stmt {
  std::variant<Block, For, PolyFor, If, Let, Allocate, Store, Evaluate, Assume, ScheduleBlock, FunctionDef, Wrapper>
      node;
  Location location;
  /// The `//` lines above the statement, as written.
  std::vector<std::string> comments;
  /// Followed by `, ` and not by a line break.
  bool comma_after = false;
  bool blank_line_before = false;
  /// The `//` comment that ends its last line.
  std::string trailing_comment;
  /// In a Revision, the statement that this one was made from, or 0 for none.
  std::uint32_t origin = 0;

  template <class Kind>
  Kind* as() {
    return std::get_if<Kind>(&node);
  }
  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&node);
  }
};

/// The contents of one file: functions, wrappers and bare statements. Its expressions belong to one Context.
struct Program {
  std::vector<Stmt> stmts;
  /// The `//` lines after the last statement, as written.
  std::vector<std::string> closing_comments;
};

/// One step of an optimization. Each statement of `before` has an `origin` of its own, and those made from it share it.
struct Revision {
  Program before;
  Program after;
  /// The name of the pass that made it.
  std::string_view pass = {};
};

/// Visits the blocks directly under `stmt`.
TC_EXPORT void for_each_block(const Stmt& stmt, const std::function<void(const Block&)>& visit);

/// Visits the expressions that `stmt` itself evaluates, a store's target included, but not the names it declares.
TC_EXPORT void for_each_expr(const Stmt& stmt, const std::function<void(Expr)>& visit);

/// Visits `stmt` and then all statements under it, in source order.
TC_EXPORT void walk(const Stmt& stmt, const std::function<void(const Stmt&)>& visit);
TC_EXPORT void walk(const std::vector<Stmt>& stmts, const std::function<void(const Stmt&)>& visit);

}  // namespace tc
