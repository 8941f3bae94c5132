#include <tc/ir/smt/verify/flatten.h>

#include <span>
#include <utility>

#include <tc/ir/check.h>
#include <tc/ir/conventions.h>
#include <tc/ir/definition.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/support/scoped_map.h>
#include <tc/ir/transform/edit.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/vectors.h>

namespace tc::smt {
namespace {

class Flattener {
 public:
  Flattener(Context& context, std::size_t& next_number) : context_(context), next_number_(next_number) {}

  /// Spellings go too, so that `min(a, b)` and `cinn_min(a, b)` are one term.
  Expr rename(Expr root) {
    Rebuilder renamed([&](Expr e, Operands operands) {
      check_call(e);
      if (e.op() == Op::Var) return context_.var(meaning_of(e.text()), e.type());
      if (e.op() == Op::Load) return context_.load(buffer_meant_by(e.text()), e.type(), operands);
      if (is_vector_load(e))
        return vector_load(context_, buffer_meant_by(buffer_of_vector_load(e)), element_of_vector_load(e), operands);
      if (e.type() == Type::Opaque || is_defined_call(e)) return context_.with_operands(e, operands);
      if (e.op() == Op::Literal && is_known(e.type())) return context_.literal(e.value());
      if (e.op() == Op::Cast) return cast(e.type(), operands[0]);
      if (e.op() == Op::Call) return context_.call(e.function(), e.type(), operands);
      if (is_unary(e.op())) return context_.unary(e.op(), operands[0]);
      if (is_binary(e.op())) return context_.binary(e.op(), operands[0], operands[1]);
      return context_.with_operands(e, operands);
    });
    return expand_calls(context_, renamed(root));
  }

  /// The names that `stmts` declare end with them.
  void append(std::vector<Stmt> stmts, std::vector<Stmt>& flat) {
    const Meanings::Scope scope(meanings_);
    for (Stmt& stmt : stmts) append(stmt, flat);
  }

 private:
  /// Z3 converts an integer to a float only bit by bit, and would then take apart all the arithmetic around it as well.
  Expr cast(Type type, Expr operand) {
    const bool is_number = operand.op() == Op::Literal && is_known(operand.type()) && is_known(type);
    const std::optional<Value> value = is_number ? convert(operand.value(), type) : std::nullopt;
    return value ? context_.literal(*value) : context_.cast(type, operand);
  }

  struct Meaning {
    std::string name;
    bool is_local_buffer = false;
  };
  using Meanings = ScopedMap<std::string, Meaning>;

  std::string_view meaning_of(std::string_view name) const {
    const Meaning* meaning = meanings_.find(name);
    return meaning != nullptr ? meaning->name : name;
  }

  std::string_view buffer_meant_by(std::string_view name) const {
    if (meanings_.find(name) != nullptr) return meaning_of(name);
    const Meaning* memory = meanings_.find(conventions_of(context_).memory_named(name));
    return memory != nullptr && memory->is_local_buffer ? memory->name : name;
  }

  std::string_view declare(std::string_view name, bool is_local_buffer = false) {
    meanings_.add(name, {numbered(name, next_number_++), is_local_buffer});
    return meaning_of(name);
  }

  void declare(Expr& var) { var = context_.var(declare(var.text()), var.type()); }

  void flatten(Block& block) { append(std::exchange(block.stmts, {}), block.stmts); }

  void flatten(FunctionDef& function) {
    for (Parameter& parameter : function.parameters) {
      if (!parameter.shape) continue;
      meanings_.add(parameter.name, {parameter.name});
      for (Expr& extent : *parameter.shape) extent = rename(extent);
    }
    flatten(function.body);
  }

  void append(Stmt& stmt, std::vector<Stmt>& flat) {
    auto* poly = stmt.as<PolyFor>();
    // Only the condition and the step of a `poly_for` see a name that their own statement declares.
    edit_exprs(stmt, [&](Expr& e) { e = poly == nullptr || &e == &poly->begin ? rename(e) : e; });
    if (auto* let = stmt.as<Let>()) declare(let->var);
    if (auto* local = stmt.as<Allocate>()) local->buffer.name = declare(local->buffer.name, true);
    if (auto* branch = stmt.as<If>(); branch != nullptr && !branch->otherwise) branch->otherwise.emplace();

    const Meanings::Scope scope(meanings_);
    if (auto* loop = stmt.as<For>()) declare(loop->var);
    if (poly != nullptr) {
      declare(poly->var);
      for (Expr* e : {&poly->condition, &poly->step}) *e = rename(*e);
    }
    auto* scheduled = stmt.as<ScheduleBlock>();
    for (Binding& binding : scheduled != nullptr ? scheduled->bindings : std::span<Binding>()) {
      declare(binding.var);
      flat.push_back({.node = Let{binding.var, binding.value}, .location = stmt.location, .origin = stmt.origin});
    }
    if (scheduled != nullptr || stmt.as<Block>() != nullptr || stmt.as<Wrapper>() != nullptr) {
      return edit_blocks(stmt, [&](Block& block) { append(std::move(block.stmts), flat); });
    }
    if (auto* function = stmt.as<FunctionDef>()) {
      Flattener(context_, next_number_).flatten(*function);
    } else {
      edit_blocks(stmt, [&](Block& block) { flatten(block); });
    }
    flat.push_back(std::move(stmt));
  }

  Context& context_;
  std::size_t& next_number_;
  Meanings meanings_;
};

}  // namespace

std::vector<Stmt> flatten(Context& context, const std::vector<Stmt>& stmts, std::size_t& next_number) {
  std::vector<Stmt> flat;
  Flattener(context, next_number).append(stmts, flat);
  return flat;
}

Expr flatten(Context& context, Expr expr) {
  std::size_t unused = 0;
  return Flattener(context, unused).rename(expr);
}

}  // namespace tc::smt
