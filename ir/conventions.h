#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/context.h>
#include <tc/ir/functions.h>
#include <tc/ir/stmt.h>

namespace tc {

/// The most threads and blocks on one axis of a launch whose sizes are not given. The optimizer may rely on these, so
/// no inferred launch may pass them.
inline constexpr std::int64_t kLargestBlock = 1024;
inline constexpr std::int64_t kLargestGrid = 2147483647;

/// Whether `name` is one of `threadIdx.x` to `blockIdx.z`.
inline bool is_thread_index_name(std::string_view name) {
  const bool has_axis = name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z");
  const std::string_view stem = name.substr(0, name.size() - 2);
  return has_axis && (stem == "threadIdx" || stem == "blockIdx");
}

/// What a dialect makes of a name that nothing declares. This class is the plain dialect, which makes nothing of any.
class Conventions {
 public:
  struct Range {
    std::int64_t least = 0;
    std::optional<std::int64_t> greatest;
  };

  virtual ~Conventions() = default;

  virtual std::optional<Type> type_of(std::string_view /*variable*/) const { return {}; }
  virtual std::optional<Range> range_of(std::string_view /*variable*/, const std::vector<Stmt>& /*in*/) const {
    return {};
  }

  /// The buffer whose memory this name stands for. One that is declared is its own, which the caller must see to.
  virtual std::string_view memory_named(std::string_view buffer) const { return buffer; }

  /// The operator or known function that a call stands for, and the name under which an operator is printed.
  virtual std::optional<Callee> callee_named(std::string_view name) const { return find_callee(name); }
  virtual std::string_view call_name(Op op) const { return op_info(op).call_name; }

  /// What the name of any other call says about the type of its result, and of the values that it works on.
  virtual Type result_of(std::string_view /*callee*/) const { return Type::Unknown; }
  virtual Type elements_of(std::string_view /*callee*/) const { return Type::Unknown; }

  /// Whether calls may name the reductions and host functions that `ir/kernel/` knows.
  virtual bool has_runtime() const { return false; }

  bool is_size(std::string_view variable) const { return type_of(variable) == Type::Int64; }
};

const Conventions& conventions_of(Dialect dialect);
inline const Conventions& conventions_of(const Context& context) { return conventions_of(context.dialect()); }
inline const Conventions& conventions_of(Expr e) { return conventions_of(Context::dialect_of(e)); }

/// That of the expressions in `stmts`.
inline Dialect dialect_of(const std::vector<Stmt>& stmts) {
  const std::vector<Expr> exprs = exprs_in(stmts);
  return exprs.empty() || !exprs.front() ? Dialect::Cinn : Context::dialect_of(exprs.front());
}

inline std::string_view memory_of(Expr load) { return conventions_of(load).memory_named(load.text()); }

inline bool is_runtime_call(Expr e) {
  return e.op() == Op::Extern && !e.is_pure_call() && conventions_of(e).has_runtime();
}

}  // namespace tc
