#include <tc/ir/kernel/free_names.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include <tc/ir/analysis/name_walk.h>
#include <tc/ir/conventions.h>
#include <tc/ir/functions.h>
#include <tc/ir/kernel/reductions.h>
#include <tc/ir/text/overloads.h>

// Unlike ir/analysis/free_names.h, which takes any program and gives only types, this records how each name is used,
// and is where a form that cannot run is refused.
namespace tc {
namespace {

/// Whether an untyped operand of `expr` must be an integer, given whether `expr` must.
bool operand_needs_integer(Expr expr, std::size_t position, bool needs_integer) {
  const Op op = expr.op();
  if (op == Op::Load || works_on_bits(op) || is_floor(op)) return true;
  if (op == Op::Call && function_info(expr.function()).domain == Domain::Integer) return true;
  return needs_integer && expr.type() == Type::Unknown && (op != Op::Select || position != 0);
}

class FreeNameFinder : public NameWalk<Expr> {
 public:
  explicit FreeNameFinder(const Declarations& declared) : declared_(declared) {}

  std::vector<FreeName> find(const Block& body) && {
    read(body.stmts);
    return std::move(names_);
  }

 private:
  void visit(Stmt& stmt) override {
    if (const auto* function = stmt.as<FunctionDef>()) refuse(fmt::format("the nested function `{}`", function->name));
    if (const auto* wrapper = stmt.as<Wrapper>())
      refuse(fmt::format("`{}` inside another statement", wrapper->heading));
    if (const auto* made = stmt.as<Allocate>(); made != nullptr && !is_known(made->buffer.element)) {
      refuse(fmt::format("`{}`, whose elements are not scalars", made->buffer.name));
    }
    if (!is_barrier(stmt)) NameWalk::visit(stmt);
  }

  void use(Expr& root, Stmt& stmt) override {
    seen_ = {};
    if (const auto* store = stmt.as<Store>(); store != nullptr && &root == &store->target) {
      check_runs(root);
      if (FreeName* name = record(root, false)) name->written = true;
      for (const Expr index : root.operands()) descend(index, true);
      return;
    }
    const auto* poly = stmt.as<PolyFor>();
    const bool is_bound = stmt.as<For>() != nullptr || (poly != nullptr && &root != &poly->condition);
    descend(root, is_bound || stmt.as<Allocate>() != nullptr || stmt.as<ScheduleBlock>() != nullptr);
  }

  Expr meaning_of(Expr& var, Expr /*value*/, Stmt& /*stmt*/) override {
    if (var.type() == Type::Opaque) refuse(fmt::format("`{}`, which is a vector or a pointer", var.text()));
    return var;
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
    if (is_runtime_call(expr) && expr.text().starts_with("cinn_grid_reduce_")) {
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
  FreeName* record(Expr e, bool needs_integer) {
    const bool is_buffer = e.op() == Op::Load;
    if (!is_buffer && e.op() != Op::Var) return nullptr;
    std::string_view text = e.text();
    if (is_buffer && local(text) == nullptr && !declared_.contains(text)) text = memory_of(e);
    if (is_buffer ? local(text) != nullptr : variable(text) != nullptr) return nullptr;
    const auto [entry, is_new] = positions_.try_emplace(text, names_.size());
    if (is_new) names_.push_back({.name = std::string(text), .is_buffer = is_buffer, .first_use = location()});
    FreeName& name = names_[entry->second];
    if (name.is_buffer != is_buffer) refuse(fmt::format("`{}`, which is used both as a buffer and as a scalar", text));
    if (name.type == Type::Unknown) name.type = e.type();
    if (is_known(e.type()) && e.type() != name.type) name.conflicting_type = e.type();
    name.needs_integer = name.needs_integer || needs_integer;
    return &name;
  }

  [[noreturn]] void refuse(const std::string& what) const { throw Error("cannot run " + what, location()); }

  const Declarations& declared_;
  /// The parts of this expression that were visited where any type, and where only an integer, can stand.
  std::array<std::unordered_set<Expr>, 2> seen_;
  std::vector<FreeName> names_;
  std::map<std::string_view, std::size_t> positions_;
};

}  // namespace

std::vector<FreeName> find_free_names(const Block& body, const Declarations& declared) {
  return FreeNameFinder(declared).find(body);
}

}  // namespace tc
