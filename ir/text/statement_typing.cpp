#include <tc/ir/text/statement_typing.h>

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include <tc/ir/conventions.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/text/expr_typing.h>
#include <tc/ir/transform/vectors.h>

namespace tc::text {
namespace {

using Names = std::set<std::string_view>;

/// What is the same for every statement of a file.
struct File {
  const Source& source;
  /// Variables under `get_addr`. They may change behind the scenes, so they name no one value.
  Names address_taken;
  /// Their results are guessed even under a typed header.
  bool has_unknown_calls = false;
};

bool has_typed_header(const FunctionDef& function) {
  return !function.parameters.empty() &&
         std::ranges::all_of(function.parameters, [](const Parameter& parameter) { return is_known(parameter.type); });
}

/// A dump is typed twice: a survey, with its undeclared names Unknown, shows how they are used.
enum class Phase : std::uint8_t { Survey, Final };

class StatementTyper {
 public:
  StatementTyper(Context& context, const File& file, Environment& environment, Phase phase)
      : context_(context), file_(file), environment_(environment), phase_(phase) {}

  /// The statements of a file or function, which share their undeclared names.
  std::vector<Stmt> unit(const std::vector<StmtSyntax>& body) {
    if (environment_.kind != TextKind::Dump && !file_.has_unknown_calls) return sequence(body);
    const InferredTypes* outer = std::exchange(environment_.inferred, nullptr);
    Context scratch(context_.dialect());
    const InferredTypes inferred =
        infer_types(StatementTyper(scratch, file_, environment_, Phase::Survey).sequence(body));
    environment_.inferred = &inferred;
    std::vector<Stmt> stmts = sequence(body);
    environment_.inferred = outer;
    return stmts;
  }

 private:
  std::vector<Stmt> sequence(const std::vector<StmtSyntax>& body) {
    const Symbols::Scope level(environment_.scope);
    std::vector<Stmt> stmts;
    stmts.reserve(body.size());
    for (const StmtSyntax& syntax : body) {
      std::visit([&](auto& node) { fill(node, syntax); }, stmts.emplace_back(syntax.stmt).node);
      for (const std::string_view name : syntax.loose_bindings) environment_.scope.add(name, {.is_loose = true});
    }
    return stmts;
  }

  void fill(Block& node, const StmtSyntax& syntax) { node.stmts = sequence(syntax.bodies[0]); }
  void fill(Wrapper& node, const StmtSyntax& syntax) { fill(node.body, syntax); }
  void fill(Evaluate& node, const StmtSyntax& syntax) { node.value = value(*syntax.exprs[0]); }
  void fill(Assume& node, const StmtSyntax& syntax) { node.condition = condition(*syntax.exprs[0]); }

  void fill(For& node, const StmtSyntax& syntax) {
    node.begin = bound(*syntax.exprs[0]);
    node.end = bound(*syntax.exprs[1]);
    const Symbols::Scope level(environment_.scope);
    // The survey has yet to type the other bound, but no guess is wider than an int64.
    const bool is_wide =
        phase_ == Phase::Survey && (node.begin.type() == Type::Int64 || node.end.type() == Type::Int64);
    const Type type = common_type(node.begin.type(), node.end.type());
    node.var = declare_derived(syntax.names[0], is_wide && type == Type::Unknown ? Type::Int64 : type);
    fill(node.body, syntax);
  }

  void fill(PolyFor& node, const StmtSyntax& syntax) {
    node.begin = bound(*syntax.exprs[0]);
    const Symbols::Scope level(environment_.scope);
    const auto type_header = [&](Type type) {
      node.var = declare_derived(syntax.names[0], type);
      node.condition = condition(*syntax.exprs[1]);
      node.step = bound(*syntax.exprs[2]);
    };
    // The step and the limit may mention the variable, and yet they widen it.
    type_header(node.begin.type());
    Type wide = common_type(node.var.type(), node.step.type());
    const Expr test = node.condition;
    if (is_comparison(test.op()) && (test[0] == node.var || test[1] == node.var) && is_integer(operand_type(test))) {
      wide = common_type(wide, operand_type(test));
    }
    if (wide != node.var.type()) type_header(wide);
    fill(node.body, syntax);
  }

  void fill(If& node, const StmtSyntax& syntax) {
    node.condition = condition(*syntax.exprs[0]);
    fill(node.then, syntax);
    if (node.otherwise) node.otherwise->stmts = sequence(syntax.bodies[1]);
  }

  void fill(Let& node, const StmtSyntax& syntax) {
    if (!syntax.exprs.empty()) node.value = value(*syntax.exprs[0]);
    const bool is_mutable = file_.address_taken.contains(syntax.names[0].text);
    if (is_mutable && node.type_spelling.empty()) node.type_spelling = type_name(syntax.type);
    node.var = declare(syntax.names[0], is_mutable ? Type::Opaque : syntax.type);
  }

  void fill(Allocate& node, const StmtSyntax& syntax) {
    std::ranges::transform(syntax.exprs, node.buffer.shape.begin(), [&](const Syntax* size) { return extent(*size); });
    environment_.scope.add(syntax.names[0].text, {node.buffer.element, node.buffer.shape.size()});
  }

  void fill(Store& node, const StmtSyntax& syntax) {
    const Syntax& target = *syntax.exprs[0];
    if (target.kind == SyntaxKind::Name) reject_assignment(target);
    if (target.kind != SyntaxKind::Index && (target.kind != SyntaxKind::Form || !target.text.ends_with(']'))) {
      fail("only an indexed buffer can be assigned to", syntax.stmt.location);
    }
    node.target = value(target);
    if (node.target.has_extern() && std::ranges::count(syntax.exprs[1]->operands, &target) > 0) {
      fail(
          fmt::format("'{}=' would repeat the unknown call in this index; name the index first", syntax.exprs[1]->text),
          syntax.exprs[1]->location);
    }
    node.value = value(*syntax.exprs[1]);
    if (!node.target.has_opaque()) return;
    with_stack_for(std::max(node.target.depth(), node.value.depth()), [&] {
      Vectors vectors(context_);
      const std::string fault = lane_mismatch(vectors.count(node.target), vectors.count(node.value));
      if (!fault.empty()) fail(fault, syntax.stmt.location);
    });
  }

  [[noreturn]] void reject_assignment(const Syntax& name) const {
    const Symbol* symbol = environment_.scope.find(name.text);
    if (symbol != nullptr && symbol->rank)
      fail(fmt::format("'{}' is a buffer and needs indices", name.text), name.location);
    const Type type = symbol != nullptr && is_known(symbol->type) ? symbol->type : Type::Float32;
    fail(fmt::format("the scalar '{0}' cannot be assigned to; for an accumulator, declare '{1} {0}[1]' and write "
                     "'{0}[0] = 0' and '{0}[0] += x'",
                     name.text, type_name(type)),
         name.location);
  }

  void fill(ScheduleBlock& node, const StmtSyntax& syntax) {
    reject_duplicates(syntax.names);
    for (const Syntax* bound_value : syntax.exprs) node.bindings.push_back({{}, value(*bound_value)});
    const Symbols::Scope level(environment_.scope);
    for (std::size_t i = 0; i < node.bindings.size(); ++i) {
      node.bindings[i].var = declare_derived(syntax.names[i], node.bindings[i].value.type());
    }
    fill(node.body, syntax);
  }

  void fill(FunctionDef& node, const StmtSyntax& syntax) {
    if (phase_ == Phase::Survey) return;
    const bool is_typed = has_typed_header(node);
    if (is_typed) reject_duplicates(syntax.names);
    Environment inner{.kind = is_typed ? TextKind::TypedFunction : TextKind::Dump,
                      .declarations = environment_.declarations};
    StatementTyper typer(context_, file_, inner, phase_);
    typer.declare_parameters(node.parameters, syntax);
    node.body.stmts = typer.unit(syntax.bodies[0]);
  }

  /// A shape may mention any scalar parameter, so all are declared first.
  void declare_parameters(std::vector<Parameter>& parameters, const StmtSyntax& syntax) {
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      const Parameter& parameter = parameters[i];
      if (!is_known(parameter.type)) continue;
      const auto rank = parameter.shape ? std::optional(parameter.shape->size()) : std::nullopt;
      environment_.scope.add(syntax.names[i].text, {parameter.type, rank});
    }
    auto next = syntax.exprs.begin();
    for (Parameter& parameter : parameters) {
      if (parameter.shape) std::ranges::generate(*parameter.shape, [&] { return extent(**next++); });
    }
  }

  Expr declare(const Token& name, Type type) {
    environment_.scope.add(name.text, {type, {}});
    return context_.var(name.text, type);
  }

  /// For a loop variable or a binding. The survey must not take it for an undeclared name.
  Expr declare_derived(const Token& name, Type type) {
    return declare(name, phase_ == Phase::Survey && type == Type::Unknown ? Type::Int32 : type);
  }

  void reject_duplicates(const std::vector<Token>& names) const {
    Names seen;
    for (const Token& name : names) {
      if (!seen.insert(name.text).second) fail(fmt::format("'{}' is declared twice", name.text), name.location);
    }
  }

  Expr value(const Syntax& syntax) { return type_expr(context_, file_.source, environment_, syntax); }

  Expr condition(const Syntax& syntax) { return type_condition(context_, file_.source, environment_, syntax); }
  Expr bound(const Syntax& syntax) { return type_loop_bound(context_, file_.source, environment_, syntax); }
  Expr extent(const Syntax& syntax) { return type_extent(context_, file_.source, environment_, syntax); }

  [[noreturn]] void fail(const std::string& cause, Location location) const {
    throw Error(cause, location, file_.source);
  }

  Context& context_;
  const File& file_;
  Environment& environment_;
  Phase phase_;
};

}  // namespace

Program type_program(Context& context, const Source& source, const ProgramSyntax& syntax, const SyntaxArena& arena,
                     const Declarations& declarations) {
  File file{source, {}};
  for (const Syntax& node : arena.nodes) {
    file.has_unknown_calls |= node.kind == SyntaxKind::Call && !conventions_of(context).callee_named(node.text);
    if (node.kind == SyntaxKind::Address && node.operands[0]->kind == SyntaxKind::Name) {
      file.address_taken.insert(node.operands[0]->text);
    }
  }
  Declarations all = syntax.pure_functions;
  if (!all.empty()) all.insert(declarations.begin(), declarations.end());
  Environment environment{.kind = TextKind::Dump, .declarations = all.empty() ? &declarations : &all};
  return {StatementTyper(context, file, environment, Phase::Final).unit(syntax.stmts), syntax.closing_comments};
}

}  // namespace tc::text
