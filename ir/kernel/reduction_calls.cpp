#include <tc/ir/kernel/reduction_calls.h>

#include <fmt/format.h>

#include <array>
#include <set>
#include <utility>

#include <tc/ir/conventions.h>
#include <tc/ir/kernel/reduction_names.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

/// The buffer that a whole argument names: `A`, `Tensor(A, [8,16])` or `_Buffer_<...>(_A)`. Else empty.
std::string_view buffer_named_by(Expr argument) {
  std::string_view text = argument.text();
  if (argument.op() == Op::Var) return text;
  if (argument.op() != Op::Verbatim) return {};
  const bool is_handle = text.starts_with("_Buffer_<");
  if (!is_handle && !text.starts_with("Tensor(")) {
    return text.find_first_of("([\" ") == std::string_view::npos ? text : std::string_view();
  }
  text.remove_prefix(text.rfind('(') + 1);
  if (is_handle && text.starts_with('_')) text.remove_prefix(1);
  return text.substr(0, text.find_first_of(",)"));
}

/// One name stands for both `(tensor, offset, n)` and `(value, scratch, warp)`.
bool passes_tensor(Operands arguments) {
  if (arguments.size() != 3 || buffer_named_by(arguments[0]).empty()) return false;
  return arguments[1].op() != Op::Verbatim && arguments[1].type() != Type::Opaque && arguments[2].type() != Type::Bool;
}

class Reader {
 public:
  Reader(Context& context, Declarations& declarations, Location location)
      : context_(context), declarations_(declarations), location_(location) {}

  Expr operator()(Expr original, Operands operands) const {
    if (operands.empty() && original.op() != Op::Extern) return original;
    const auto name = is_runtime_call(original) ? reduction_named(original.text()) : std::nullopt;
    if (!name) return context_.with_operands(original, operands);
    const Type type = name->reduction.type;
    if (name->may_take_tensor && passes_tensor(operands)) return over_elements(original.text(), type, operands);
    if (name->reduction.scope == ReductionScope::Warp) refuse(original, "a tensor, an offset and a count");
    if (operands.empty() || operands.size() > 3) refuse(original, "a value, and then at most its scratch and a flag");
    for (std::size_t i = 1; i < operands.size(); ++i) {
      if (operands[i].has_extern()) refuse(original, "no call in its scratch or flag");
    }
    std::vector kept = {operands[0]};
    if (operands.size() == 3 && name->reduction.scope == ReductionScope::AlongX) {
      if (operands[2].op() != Op::Literal) refuse(original, "`true` or `false` as its `warp` flag");
      if (operands[2].value().bits != 0) kept.push_back(context_.boolean(true));
    }
    return context_.extern_call(original.text(), type, kept);
  }

 private:
  /// The third operand is the last element, which shape inference has to see.
  Expr over_elements(std::string_view callee, Type type, Operands arguments) const {
    const std::string_view buffer = buffer_named_by(arguments[0]);
    if (const Operands shape = arguments[0].operands(); !shape.empty()) {
      declarations_.try_emplace(std::string(buffer), Declaration{type, std::vector(shape.begin(), shape.end())});
    }
    const Expr first = arguments[1];
    const Expr end = context_.binary(Op::Add, first, arguments[2]);
    const Expr last = context_.binary(Op::Sub, end, context_.integer(Type::Int32, 1));
    const std::array operands{context_.load(buffer, type, {&first, 1}), arguments[2],
                              context_.load(buffer, type, {&last, 1})};
    return context_.extern_call(callee, type, {operands.data(), operands.size()});
  }

  [[noreturn]] void refuse(Expr call, std::string_view wanted) const {
    throw Error(fmt::format("`{}` takes {}", call.text(), wanted), location_);
  }

  Context& context_;
  Declarations& declarations_;
  Location location_;
};

class Isolator {
 public:
  Isolator(Context& context, const Block& body) : context_(context) {
    for (const Stmt& stmt : body.stmts) walk(stmt, [&](const Stmt& inner) { note_names(inner); });
  }

  void visit(Block& block) {
    std::vector<Stmt> stmts;
    for (Stmt& stmt : block.stmts) {
      isolate(stmt, stmts);
      edit_blocks(stmt, [&](Block& inner) { visit(inner); });
      stmts.push_back(std::move(stmt));
    }
    block.stmts = std::move(stmts);
  }

 private:
  void note_names(const Stmt& stmt) {
    for_each_expr(stmt, [&](Expr expr) {
      for (const Expr part : parts_of(expr)) taken_.insert(part.text());
    });
  }

  Expr fresh(Type type) {
    std::string name;
    do {
      name = fmt::format("reduced_{}", count_++);
    } while (taken_.contains(name));
    return context_.var(name, type);
  }

  static void require_unconditional(Expr expr, Location location) {
    for (const Expr part : parts_of(expr)) {
      for (std::size_t i = 1; is_lazy(part.op()) && i < part.operands().size(); ++i) {
        if (!part[i].has_extern()) continue;
        throw Error("cannot run a reduction that `select`, `and` or `or` may skip; give it a statement of its own",
                    location);
      }
    }
  }

  void isolate(Stmt& stmt, std::vector<Stmt>& before) {
    const Location location = stmt.location;
    const bool repeats = stmt.as<PolyFor>() != nullptr;
    Rebuilder name_reductions([&](Expr original, Operands operands) {
      const Expr made = operands.empty() ? original : context_.with_operands(original, operands);
      if (!as_reduction(made)) return made;
      if (repeats) throw Error("cannot run a reduction in the head of a `poly_for`", location);
      const Expr name = fresh(made.type());
      before.push_back({Let{name, made}, location});
      return name;
    });
    edit_exprs(stmt, [&](Expr& expr) {
      if (!expr.has_extern()) return;
      require_unconditional(expr, location);
      expr = name_reductions(expr);
    });
  }

  Context& context_;
  std::set<std::string_view> taken_;
  int count_ = 0;
};

bool holds_reduction(const Block& body) {
  bool found = false;
  const auto look = [&](Expr expr) { found = found || (expr.has_extern() && !expr.operands().empty()); };
  for (const Stmt& stmt : body.stmts) walk(stmt, [&](const Stmt& inner) { for_each_expr(inner, look); });
  return found;
}

}  // namespace

void read_reductions(Context& context, Block& body, Declarations& declarations) {
  edit_all(body.stmts, [&](Stmt& stmt) {
    edit_exprs(stmt, [&](Expr& expr) {
      if (expr.has_extern()) expr = Rebuilder(Reader(context, declarations, stmt.location))(expr);
    });
  });
}

void isolate_reductions(Context& context, Block& body) {
  if (holds_reduction(body)) Isolator(context, body).visit(body);
}

}  // namespace tc
