#include <tc/ir/text/inference.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include <tc/ir/deep_stack.h>
#include <tc/ir/functions.h>
#include <tc/ir/text/operators.h>

namespace tc::text {
namespace {

enum class Use : std::uint8_t { Any, Condition, Integer };

/// The leaves of a run of arithmetic, which CINN gives one kind of type.
struct Group {
  std::vector<std::string_view> variables;
  std::vector<std::string_view> buffers;
  bool has_integer = false;
  bool may_be_float = false;
};

/// The float type that a literal's spelling names. float64 literals, `inf` and `nan` look alike in several widths.
std::optional<Type> spelled_float_type(Expr e) {
  if (!is_float(e.type())) return std::nullopt;
  if (e.op() == Op::Cast && e[0].op() == Op::Literal) return e.type();
  if (e.op() != Op::Literal || e.type() == Type::Float64) return std::nullopt;
  if (e.type() == Type::Float32 && !std::isfinite(e.value().as_double())) return std::nullopt;
  return e.type();
}

class Survey {
 public:
  void read(Expr e, Use use) {
    with_stack_for(e.depth(), [&] { read_group({&e, 1}, use); });
  }

  void read(const std::vector<Stmt>& stmts) {
    for (const Stmt& stmt : stmts) {
      if (stmt.as<FunctionDef>() != nullptr) continue;
      for_each_expr(stmt, [&](Expr e) { read(e, use_in(stmt, e)); });
      for_each_block(stmt, [&](const Block& block) { read(block.stmts); });
    }
  }

  InferredTypes finish() && {
    while (!integers_.empty()) {
      const std::string_view name = integers_.back();
      integers_.pop_back();
      if (!types_.variables.emplace(name, Type::Int32).second) continue;
      for (const std::size_t group : groups_of_[name]) mark_integers(std::exchange(undecided_[group], {}));
    }
    return std::move(types_);
  }

 private:
  static Use use_in(const Stmt& stmt, Expr e) {
    if (const auto* loop = stmt.as<PolyFor>()) return e == loop->condition ? Use::Condition : Use::Integer;
    if (stmt.as<For>() != nullptr || stmt.as<Allocate>() != nullptr || stmt.as<ScheduleBlock>() != nullptr) {
      return Use::Integer;
    }
    return stmt.as<If>() != nullptr || stmt.as<Assume>() != nullptr ? Use::Condition : Use::Any;
  }

  void read_group(Operands members, Use use) {
    Group group;
    for (const Expr member : members) collect(member, group);
    if (use != Use::Any) {
      for (const std::string_view buffer : group.buffers) types_.buffers[buffer] = Type::Unknown;
    }
    if (use == Use::Integer || (group.has_integer && !group.may_be_float)) {
      mark_integers(group.variables);
    } else if (!group.may_be_float && group.variables.size() > 1) {
      for (const std::string_view name : group.variables) groups_of_[name].push_back(undecided_.size());
      undecided_.push_back(std::move(group.variables));
    }
  }

  void read_each(Operands operands, Use use) {
    for (const Expr& operand : operands) read_group({&operand, 1}, use);
  }

  void collect(Expr e, Group& group) {
    const Op op = e.op();
    if (op == Op::Var && e.type() == Type::Unknown) {
      group.variables.push_back(e.text());
    } else if (op == Op::Select) {
      read_each({e.operands().begin(), 1}, Use::Condition);
      collect_combined({e.operands().begin() + 1, 2}, group);
    } else if (needs_integers(op)) {
      read_group(e.operands(), Use::Integer);
      group.has_integer = true;
    } else if (op == Op::Neg || (op >= Op::Add && op <= Op::Max)) {
      collect_combined(e.operands(), group);
    } else {
      if (op == Op::Load && e.type() == Type::Unknown) group.buffers.push_back(e.text());
      group.has_integer |= op == Op::Var && is_integer(e.type());
      group.may_be_float |= !is_known(e.type()) || is_float(e.type());
      read_operands(e);
    }
  }

  void collect_combined(Operands operands, Group& group) {
    if (operands.size() == 2) note_pair(operands[0], operands[1]);
    for (const Expr operand : operands) collect(operand, group);
  }

  /// For an expression whose operands' types are not tied to its own.
  void read_operands(Expr e) {
    if (is_comparison(e.op())) {
      note_pair(e[0], e[1]);
      read_group(e.operands(), Use::Any);
    } else if (e.op() == Op::Load || (e.op() == Op::Call && function_info(e.function()).domain == Domain::Integer)) {
      read_each(e.operands(), Use::Integer);
    } else {
      read_each(e.operands(), is_logical(e.op()) ? Use::Condition : Use::Any);
    }
  }

  void note_pair(Expr a, Expr b) {
    if (b.op() == Op::Load) std::swap(a, b);
    const std::optional<Type> type = spelled_float_type(b);
    if (a.op() != Op::Load || a.type() != Type::Unknown || !type) return;
    Type& known = types_.buffers.emplace(a.text(), *type).first->second;
    if (known != *type) known = Type::Unknown;
  }

  void mark_integers(const std::vector<std::string_view>& names) {
    integers_.insert(integers_.end(), names.begin(), names.end());
  }

  InferredTypes types_;
  std::vector<std::string_view> integers_;
  /// Sets of variables that are all integers if one is.
  std::vector<std::vector<std::string_view>> undecided_;
  NameMap<std::vector<std::size_t>> groups_of_;
};

}  // namespace

std::optional<Type> conventional_type(std::string_view name) {
  if (name.size() > 1 && name.front() == 'S' && name.find_first_not_of("0123456789", 1) == std::string_view::npos) {
    return Type::Int64;
  }
  const bool has_axis = name.ends_with(".x") || name.ends_with(".y") || name.ends_with(".z");
  const std::string_view stem = name.substr(0, name.size() - 2);
  if (has_axis && (stem == "threadIdx" || stem == "blockIdx")) return Type::Int32;
  return std::nullopt;
}

InferredTypes infer_types(Expr expr) {
  Survey survey;
  survey.read(expr, Use::Any);
  return std::move(survey).finish();
}

InferredTypes infer_types(const std::vector<Stmt>& stmts) {
  Survey survey;
  survey.read(stmts);
  return std::move(survey).finish();
}

}  // namespace tc::text
