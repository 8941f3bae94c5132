#include <tc/ir/kernel/reduction_calls.h>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include <tc/ir/analysis/guards.h>
#include <tc/ir/conventions.h>
#include <tc/ir/kernel/kernel.h>
#include <tc/ir/kernel/reduction_names.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/fresh_names.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/statement_list.h>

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

void require_unconditional(Expr expr, Location location) {
  for (const Expr part : parts_of(expr)) {
    for (std::size_t i = 0; i < part.operands().size(); ++i) {
      if (!is_guarded(part, i) || !part[i].has_extern()) continue;
      throw Error("cannot run a reduction that `select`, `and` or `or` may skip; give it a statement of its own",
                  location);
    }
  }
}

void isolate(Context& context, Block& block, NamePool& names) {
  rebuild(block, [&](Stmt stmt, StatementList& list) {
    Rebuilder name_reductions([&](Expr original, Operands operands) {
      const Expr made = context.with_operands(original, operands);
      if (!as_reduction(made)) return made;
      if (stmt.as<PolyFor>() != nullptr)
        throw Error("cannot run a reduction in the head of a `poly_for`", stmt.location);
      const Expr name = context.var(names.fresh("reduced_"), made.type());
      list.add(made_from(stmt, Let{name, made}));
      return name;
    });
    edit_exprs(stmt, [&](Expr& expr) {
      if (!expr.has_extern()) return;
      require_unconditional(expr, stmt.location);
      expr = name_reductions(expr);
    });
    edit_blocks(stmt, [&](Block& inner) { isolate(context, inner, names); });
    list.add(std::move(stmt));
  });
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
  if (std::ranges::none_of(exprs_in(body.stmts), [](Expr e) { return e.has_extern() && !is_barrier(e); })) return;
  NamePool names(Program{body.stmts}, {});
  isolate(context, body, names);
}

}  // namespace tc
