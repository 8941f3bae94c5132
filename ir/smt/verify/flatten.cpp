#include <tc/ir/smt/verify/flatten.h>

#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <tc/ir/check.h>
#include <tc/ir/cinn/names.h>
#include <tc/ir/definition.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/transform/rewrite.h>

namespace tc::smt {
namespace {

class Flattener {
 public:
  Flattener(Context& context, std::size_t& next_number) : context_(context), next_number_(next_number) {}

  /// Spellings go too, so that `min(a, b)` and `cinn_min(a, b)` are one term.
  Expr rename(Expr root) {
    if (!root) return root;
    return expand_calls(context_, Rebuilder([&](Expr e, Operands operands) {
                          check_call(e);
                          if (e.op() == Op::Var) return context_.var(meaning_of(e.text()), e.type());
                          if (e.op() == Op::Load) return context_.load(buffer_meant_by(e.text()), e.type(), operands);
                          if (e.type() == Type::Opaque || is_defined_call(e))
                            return context_.with_operands(e, operands);
                          if (e.op() == Op::Literal && is_known(e.type())) return context_.literal(e.value());
                          if (e.op() == Op::Cast) return cast(e.type(), operands[0]);
                          if (e.op() == Op::Call) return context_.call(e.function(), e.type(), operands);
                          if (is_unary(e.op())) return context_.unary(e.op(), operands[0]);
                          if (is_binary(e.op())) return context_.binary(e.op(), operands[0], operands[1]);
                          return context_.with_operands(e, operands);
                        })(root));
  }

  Block flatten(const Block& block, std::size_t scope) {
    Block flat;
    append(block.stmts, scope, flat.stmts);
    return flat;
  }

  /// The names declared since `scope` end with the statements.
  void append(const std::vector<Stmt>& stmts, std::size_t scope, std::vector<Stmt>& flat) {
    for (const Stmt& stmt : stmts) {
      std::visit([&](const auto& node) { append(node, stmt, flat); }, stmt.node);
    }
    for (; declared_.size() > scope; declared_.pop_back()) meanings_[declared_.back()].pop_back();
  }

 private:
  /// Z3 converts an integer to a float only bit by bit, and would then take apart all the arithmetic around it as well.
  Expr cast(Type type, Expr operand) {
    const bool is_number = operand.op() == Op::Literal && is_known(operand.type()) && is_known(type);
    const std::optional<Value> value = is_number ? convert(operand.value(), type) : std::nullopt;
    return value ? context_.literal(*value) : context_.cast(type, operand);
  }

  const std::string* find(std::string_view name) const {
    const auto found = meanings_.find(name);
    return found != meanings_.end() && !found->second.empty() ? &found->second.back() : nullptr;
  }

  std::string_view meaning_of(std::string_view name) const { return find(name) != nullptr ? *find(name) : name; }

  std::string_view buffer_meant_by(std::string_view name) const {
    const std::string* local = find(name) == nullptr ? find(memory_named(name)) : nullptr;
    return local != nullptr && local_buffers_.contains(*local) ? *local : meaning_of(name);
  }

  const std::string& declare(std::string_view name) {
    declared_.push_back(name);
    return meanings_[name].emplace_back(numbered(name, next_number_++));
  }

  Expr declare(Expr var) { return context_.var(declare(var.text()), var.type()); }
  std::size_t scope() const { return declared_.size(); }

  void append(const Block& block, const Stmt& /*source*/, std::vector<Stmt>& flat) {
    append(block.stmts, scope(), flat);
  }
  void append(const Wrapper& wrapper, const Stmt& source, std::vector<Stmt>& flat) {
    append(wrapper.body, source, flat);
  }

  void append(const ScheduleBlock& block, const Stmt& source, std::vector<Stmt>& flat) {
    const std::size_t outer = scope();
    std::vector<Expr> values;
    values.reserve(block.bindings.size());
    for (const Binding& binding : block.bindings) values.push_back(rename(binding.value));
    for (std::size_t i = 0; i < values.size(); ++i) {
      flat.push_back({.node = Let{declare(block.bindings[i].var), values[i]},
                      .location = source.location,
                      .origin = source.origin});
    }
    append(block.body.stmts, outer, flat);
  }

  void append(const For& loop, const Stmt& source, std::vector<Stmt>& flat) {
    const std::size_t outer = scope();
    For copy{.begin = rename(loop.begin), .end = rename(loop.end), .kind = loop.kind, .argument = loop.argument};
    copy.var = declare(loop.var);
    copy.body = flatten(loop.body, outer);
    flat.push_back({.node = std::move(copy), .location = source.location, .origin = source.origin});
  }

  void append(const PolyFor& loop, const Stmt& source, std::vector<Stmt>& flat) {
    const std::size_t outer = scope();
    PolyFor copy{.begin = rename(loop.begin), .parallel = loop.parallel};
    copy.var = declare(loop.var);
    copy.condition = rename(loop.condition);
    copy.step = rename(loop.step);
    copy.body = flatten(loop.body, outer);
    flat.push_back({.node = std::move(copy), .location = source.location, .origin = source.origin});
  }

  void append(const If& branch, const Stmt& source, std::vector<Stmt>& flat) {
    If copy{rename(branch.condition), flatten(branch.then, scope()), Block()};
    if (branch.otherwise) copy.otherwise = flatten(*branch.otherwise, scope());
    flat.push_back({.node = std::move(copy), .location = source.location, .origin = source.origin});
  }

  void append(const Let& let, const Stmt& source, std::vector<Stmt>& flat) {
    const Expr value = rename(let.value);
    flat.push_back({.node = Let{declare(let.var), value}, .location = source.location, .origin = source.origin});
  }

  void append(Allocate local, const Stmt& source, std::vector<Stmt>& flat) {
    for (Expr& extent : local.buffer.shape) extent = rename(extent);
    local.buffer.name = declare(context_.var(local.buffer.name, Type::Opaque).text());
    local_buffers_.insert(local.buffer.name);
    flat.push_back({.node = std::move(local), .location = source.location, .origin = source.origin});
  }

  void append(const Store& store, const Stmt& source, std::vector<Stmt>& flat) {
    flat.push_back({.node = Store{rename(store.target), rename(store.value)},
                    .location = source.location,
                    .origin = source.origin});
  }

  void append(const Evaluate& evaluation, const Stmt& source, std::vector<Stmt>& flat) {
    flat.push_back({.node = Evaluate{rename(evaluation.value)}, .location = source.location, .origin = source.origin});
  }

  void append(const Assume& assumption, const Stmt& source, std::vector<Stmt>& flat) {
    flat.push_back(
        {.node = Assume{rename(assumption.condition)}, .location = source.location, .origin = source.origin});
  }

  void append(const FunctionDef& function, const Stmt& source, std::vector<Stmt>& flat) {
    Flattener fresh(context_, next_number_);
    for (const Parameter& parameter : function.parameters) {
      if (parameter.shape) fresh.meanings_[parameter.name].push_back(parameter.name);
    }
    FunctionDef copy{function.name, function.parameters, fresh.flatten(function.body, 0)};
    for (Parameter& parameter : copy.parameters) {
      if (!parameter.shape) continue;
      for (Expr& extent : *parameter.shape) extent = fresh.rename(extent);
    }
    flat.push_back({.node = std::move(copy), .location = source.location, .origin = source.origin});
  }

  Context& context_;
  std::size_t& next_number_;
  std::unordered_map<std::string_view, std::vector<std::string>> meanings_;
  std::vector<std::string_view> declared_;
  std::unordered_set<std::string> local_buffers_;
};

}  // namespace

std::vector<Stmt> flatten(Context& context, const std::vector<Stmt>& stmts, std::size_t& next_number) {
  std::vector<Stmt> flat;
  Flattener(context, next_number).append(stmts, 0, flat);
  return flat;
}

Expr flatten(Context& context, Expr expr) {
  std::size_t unused = 0;
  return Flattener(context, unused).rename(expr);
}

}  // namespace tc::smt
