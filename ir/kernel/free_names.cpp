#include <tc/ir/kernel/free_names.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include <tc/ir/cinn/names.h>
#include <tc/ir/functions.h>
#include <tc/ir/kernel/reductions.h>
#include <tc/ir/support/scoped_map.h>
#include <tc/ir/text/overloads.h>

namespace tc {
namespace {

/// Whether an untyped operand of `expr` must be an integer, given whether `expr` must.
bool operand_needs_integer(Expr expr, std::size_t position, bool needs_integer) {
  const Op op = expr.op();
  if (op == Op::Load || works_on_bits(op)) return true;
  if (op == Op::Call && function_info(expr.function()).domain == Domain::Integer) return true;
  return needs_integer && expr.type() == Type::Unknown && (op != Op::Select || position != 0);
}

class Finder {
 public:
  explicit Finder(const Declarations& declared) : declared_(declared) {}

  std::vector<FreeName> run(const Block& body) && {
    visit(body);
    return std::move(names_);
  }

 private:
  void visit(const Block& block) {
    in_scope([&] {
      for (const Stmt& stmt : block.stmts) {
        location_ = stmt.location;
        std::visit([&](const auto& node) { visit(node); }, stmt.node);
      }
    });
  }

  void visit(const For& loop) {
    scan(loop.begin, true);
    scan(loop.end, true);
    in_scope([&] {
      declare(loop.var);
      visit(loop.body);
    });
  }

  void visit(const PolyFor& loop) {
    scan(loop.begin, true);
    in_scope([&] {
      declare(loop.var);
      scan(loop.condition, false);
      scan(loop.step, true);
      visit(loop.body);
    });
  }

  void visit(const If& branch) {
    scan(branch.condition, false);
    visit(branch.then);
    if (branch.otherwise) visit(*branch.otherwise);
  }

  void visit(const Let& let) {
    if (let.value) scan(let.value, false);
    declare(let.var);
  }

  void visit(const Allocate& local) {
    if (!is_known(local.buffer.element)) refuse(fmt::format("`{}`, whose elements are not scalars", local.buffer.name));
    for (const Expr extent : local.buffer.shape) scan(extent, true);
    locals_.add(local.buffer.name, &local);
  }

  void visit(const Store& store) {
    forget_seen();
    check_runs(store.target);
    if (FreeName* name = record(store.target, false)) name->written = true;
    for (const Expr index : store.target.operands()) descend(index, true);
    descend(store.value, false);
  }

  void visit(const Evaluate& statement) {
    if (!is_barrier(statement.value)) scan(statement.value, false);
  }

  void visit(const Assume& fact) { scan(fact.condition, false); }

  void visit(const ScheduleBlock& block) {
    for (const Binding& binding : block.bindings) scan(binding.value, true);
    in_scope([&] {
      for (const Binding& binding : block.bindings) declare(binding.var);
      visit(block.body);
    });
  }

  void visit(const FunctionDef& function) { refuse(fmt::format("the nested function `{}`", function.name)); }
  void visit(const Wrapper& wrapper) { refuse(fmt::format("`{}` inside another statement", wrapper.heading)); }

  template <class Work>
  void in_scope(const Work& work) {
    variables_.in_scope([&] { locals_.in_scope(work); });
  }

  void declare(Expr var) {
    if (var.type() == Type::Opaque) refuse(fmt::format("`{}`, which is a vector or a pointer", var.text()));
    variables_.add(var.text(), var);
  }

  void forget_seen() { seen_ = {}; }

  void scan(Expr expr, bool needs_integer) {
    forget_seen();
    descend(expr, needs_integer);
  }

  void descend(Expr expr, bool needs_integer) {
    if (!seen_[needs_integer ? 1 : 0].insert(expr).second) return;
    check_runs(expr);
    if (FreeName* name = record(expr, needs_integer)) name->read = true;
    const text::Definitions callee = callee_of(expr);
    for (std::size_t i = 0; i < expr.operands().size(); ++i) {
      descend(expr[i], callee.empty() ? operand_needs_integer(expr, i, needs_integer) : text::takes_integer(callee, i));
    }
  }

  /// The defined function that `expr` calls, if the parser left the call open for want of the arguments' types.
  text::Definitions callee_of(Expr expr) const {
    if (expr.op() != Op::Extern) return {};
    const text::Definitions named = text::definitions_named(&declared_, expr.text());
    return !named.empty() && named.front()->total.parameters.size() == expr.operands().size() ? named
                                                                                              : text::Definitions();
  }

  void check_runs(Expr expr) const {
    if (is_barrier(expr)) refuse("a barrier inside an expression");
    if (expr.op() == Op::Extern && expr.text().starts_with("cinn_grid_reduce_")) {
      refuse(fmt::format("a call of `{}`: a reduction across blocks is not supported", expr.text()));
    }
    if (expr.op() == Op::Extern && callee_of(expr).empty() && !as_reduction(expr)) {
      refuse(fmt::format("a call of `{}`, which is not a known function", expr.text()));
    }
    if (expr.op() == Op::Verbatim) {
      std::string form;
      for (const char c : expr.text()) form += c == kHole ? std::string("...") : std::string(1, c);
      refuse(fmt::format("`{}`, which is not a scalar operation", form));
    }
    // An operand of such a type is the better thing to name.
    const auto is_opaque = [](Expr e) { return e.type() == Type::Opaque; };
    if (is_opaque(expr) && std::ranges::none_of(expr.operands(), is_opaque)) {
      refuse(expr.text().empty() ? "a vector or a pointer"
                                 : fmt::format("`{}`, which is a vector or a pointer", expr.text()));
    }
  }

  /// Notes a use, and returns its entry if it is a free name.
  FreeName* record(Expr use, bool needs_integer) {
    const bool is_buffer = use.op() == Op::Load;
    if (!is_buffer && use.op() != Op::Var) return nullptr;
    std::string_view text = use.text();
    if (is_buffer && locals_.find(text) == nullptr && !declared_.contains(text)) text = memory_named(text);
    if (is_buffer ? locals_.find(text) != nullptr : variables_.find(text) != nullptr) return nullptr;
    const auto [entry, is_new] = positions_.try_emplace(text, names_.size());
    if (is_new) names_.push_back({.name = std::string(text), .is_buffer = is_buffer, .first_use = location_});
    FreeName& name = names_[entry->second];
    if (name.is_buffer != is_buffer) refuse(fmt::format("`{}`, which is used both as a buffer and as a scalar", text));
    if (name.type == Type::Unknown) name.type = use.type();
    if (is_known(use.type()) && use.type() != name.type) name.conflicting_type = use.type();
    name.needs_integer = name.needs_integer || needs_integer;
    return &name;
  }

  [[noreturn]] void refuse(const std::string& what) const { throw Error("cannot run " + what, location_); }

  const Declarations& declared_;
  ScopedMap<std::string, Expr> variables_;
  ScopedMap<std::string, const Allocate*> locals_;
  /// The expressions of this statement that were visited where any type, and where only an integer, can stand.
  std::array<std::unordered_set<Expr>, 2> seen_;
  std::vector<FreeName> names_;
  std::map<std::string_view, std::size_t> positions_;
  Location location_;
};

}  // namespace

std::vector<FreeName> find_free_names(const Block& body, const Declarations& declared) {
  return Finder(declared).run(body);
}

}  // namespace tc
