// The pass: convert to tc-rewrite's IR, optimize, and convert back.
#include <algorithm>
#include <unordered_map>

#include <tc/egraph/optimizer.h>
#include <tc/rules/builtin.h>

#include "ir.h"

namespace cinn {
namespace {

constexpr std::pair<Type, tc::Type> kTypes[] = {
    {Type::Void, tc::Type::Opaque}, {Type::Bool, tc::Type::Bool},       {Type::Int32, tc::Type::Int32},
    {Type::Int64, tc::Type::Int64}, {Type::Float32, tc::Type::Float32},
};

constexpr std::pair<Kind, tc::Op> kOperators[] = {
    {Kind::Minus, tc::Op::Neg}, {Kind::Not, tc::Op::Not}, {Kind::Add, tc::Op::Add}, {Kind::Sub, tc::Op::Sub},
    {Kind::Mul, tc::Op::Mul},   {Kind::Div, tc::Op::Div}, {Kind::Mod, tc::Op::Mod}, {Kind::Min, tc::Op::Min},
    {Kind::Max, tc::Op::Max},   {Kind::EQ, tc::Op::Eq},   {Kind::NE, tc::Op::Ne},   {Kind::LT, tc::Op::Lt},
    {Kind::LE, tc::Op::Le},     {Kind::GT, tc::Op::Gt},   {Kind::GE, tc::Op::Ge},   {Kind::And, tc::Op::And},
    {Kind::Or, tc::Op::Or},
};

/// One side has a form that the other lacks.
struct NoCounterpart {};

template <class Table, class Key>
auto to_tc(const Table& table, Key key) {
  for (const auto& [ours, theirs] : table) {
    if (ours == key) return theirs;
  }
  throw NoCounterpart();
}

template <class Table, class Key>
auto from_tc(const Table& table, Key key) {
  for (const auto& [ours, theirs] : table) {
    if (theirs == key) return ours;
  }
  throw NoCounterpart();
}

bool has_effects(const Expr& e) {
  return e->has_effects || std::any_of(e->operands.begin(), e->operands.end(), has_effects);
}

class Converter {
 public:
  explicit Converter(tc::Context& context) : context_(context) {}

  tc::Expr to_expr(const Expr& e) {
    const tc::Type type = to_tc(kTypes, e->type);
    const std::vector<Expr>& in = e->operands;
    switch (e->kind) {
      case Kind::IntImm:
        return context_.integer(type, e->integer);
      case Kind::FloatImm:
        return context_.literal(tc::Value::real(type, e->real));
      case Kind::Var:
        return context_.var(e->name, type);
      case Kind::Cast:
        return context_.cast(type, to_expr(in[0]));
      case Kind::Select:
        return context_.select(to_expr(in[0]), to_expr(in[1]), to_expr(in[2]));
      case Kind::Load:
        return to_load(e->name, type, in);
      case Kind::Intrinsic:
        return to_unknown(e, type);
      default:
        break;
    }
    const tc::Op op = to_tc(kOperators, e->kind);
    return in.size() == 1 ? context_.unary(op, to_expr(in[0])) : context_.binary(op, to_expr(in[0]), to_expr(in[1]));
  }

  tc::Block to_block(const Expr& e) {
    tc::Block block;
    for (const Expr& stmt : e->kind == Kind::Block ? e->operands : std::vector{e}) {
      block.stmts.emplace_back().node = to_stmt(stmt);
    }
    return block;
  }

  /// tc-rewrite converts operands implicitly, and this IR needs a Cast.
  Expr from_expr(tc::Expr e, tc::Type wanted) {
    Expr result = from_expr(e);
    if (e.type() == wanted) return result;
    if (e.op() == tc::Op::Literal && e.type() == tc::Type::Int32 && wanted == tc::Type::Int64) {
      return make({Kind::IntImm, Type::Int64, {}, "", result->integer});
    }
    return make({Kind::Cast, from_tc(kTypes, wanted), {result}});
  }

  Expr from_stmts(const std::vector<tc::Stmt>& stmts) {
    Node block{Kind::Block, Type::Void};
    for (const tc::Stmt& stmt : stmts) block.operands.push_back(from_stmt(stmt));
    return make(block);
  }

 private:
  using Statement = decltype(tc::Stmt::node);

  tc::Expr to_load(const std::string& tensor, tc::Type type, const std::vector<Expr>& indices) {
    std::vector<tc::Expr> converted;
    converted.reserve(indices.size());
    for (const Expr& index : indices) converted.push_back(to_expr(index));
    return context_.load(tensor, type, converted);
  }

  /// A leaf may be dropped or repeated. A node with effects may not, so it travels as an unknown call.
  tc::Expr to_unknown(const Expr& e, tc::Type type) {
    const auto key = reinterpret_cast<std::uintptr_t>(e.get());
    const tc::Expr stand_in =
        has_effects(e) ? context_.extern_call("node" + std::to_string(key), type, {}) : context_.opaque_leaf(type, key);
    unknown_nodes_.emplace(stand_in, e);
    return stand_in;
  }

  Statement to_stmt(const Expr& e) {
    const std::vector<Expr>& in = e->operands;
    switch (e->kind) {
      case Kind::Block:
        return to_block(e);
      case Kind::For:
        return tc::For{to_expr(in[0]), to_expr(in[1]), to_expr(in[2]), to_block(in[3]), tc::LoopKind::Serial, ""};
      case Kind::IfThenElse:
        return tc::If{to_expr(in[0]), to_block(in[1]), in.size() > 2 ? std::optional(to_block(in[2])) : std::nullopt};
      case Kind::Store:
        return tc::Store{to_load(e->name, to_tc(kTypes, in[0]->type), {in.begin() + 1, in.end()}), to_expr(in[0])};
      default:
        return tc::Evaluate{to_expr(e)};
    }
  }

  Expr from_expr(tc::Expr e) {
    if (const auto found = unknown_nodes_.find(e); found != unknown_nodes_.end()) return found->second;
    const Type type = from_tc(kTypes, e.type());
    switch (e.op()) {
      case tc::Op::Literal:
        if (type != Type::Float32) return make({Kind::IntImm, type, {}, "", e.value().as_int()});
        return make({Kind::FloatImm, type, {}, "", 0, static_cast<float>(e.value().as_double())});
      case tc::Op::Var:
        return make({Kind::Var, type, {}, std::string(e.text())});
      case tc::Op::Cast:
        return from_expr(e[0], e.type());
      case tc::Op::Load:
        return with_indices({Kind::Load, type}, e);
      case tc::Op::Select:
        return make({Kind::Select,
                     type,
                     {from_expr(e[0], tc::Type::Bool), from_expr(e[1], e.type()), from_expr(e[2], e.type())}});
      default:
        break;
    }
    Node node{from_tc(kOperators, e.op()), type};
    for (const tc::Expr operand : e.operands()) node.operands.push_back(from_expr(operand, tc::operand_type(e)));
    return make(node);
  }

  Expr with_indices(Node node, tc::Expr load) {
    node.name = load.text();
    for (const tc::Expr index : load.operands()) node.operands.push_back(from_expr(index));
    return make(std::move(node));
  }

  Expr from_stmt(const tc::Stmt& stmt) {
    if (const auto* block = stmt.as<tc::Block>()) return from_stmts(block->stmts);
    if (const auto* evaluate = stmt.as<tc::Evaluate>()) return from_expr(evaluate->value);
    if (const auto* store = stmt.as<tc::Store>()) {
      return with_indices({Kind::Store, Type::Void, {from_expr(store->value, store->target.type())}}, store->target);
    }
    if (const auto* loop = stmt.as<tc::For>()) {
      const Expr begin = from_expr(loop->begin, loop->var.type());
      const Expr end = from_expr(loop->end, loop->var.type());
      return make({Kind::For, Type::Void, {from_expr(loop->var), begin, end, from_stmts(loop->body.stmts)}});
    }
    const auto* branch = stmt.as<tc::If>();
    if (branch == nullptr) throw NoCounterpart();
    Node node{Kind::IfThenElse, Type::Void};
    node.operands = {from_expr(branch->condition, tc::Type::Bool), from_stmts(branch->then.stmts)};
    if (branch->otherwise) node.operands.push_back(from_stmts(branch->otherwise->stmts));
    return make(node);
  }

  tc::Context& context_;
  std::unordered_map<tc::Expr, Expr> unknown_nodes_;
};

}  // namespace

void Simplify(Expr* expr) {
  tc::Options options;
  options.level = 1;        // Level 2 would add lets, which this IR lacks.
  options.portable = true;  // CINN needs this at every level: see docs/portable.md.
  options.target = tc::Target::Generic;

  thread_local tc::Optimizer optimizer(tc::builtin_rules());  // It reuses its memory from call to call.
  tc::Context context;
  Converter converter(context);
  try {
    if ((*expr)->type == Type::Void) {
      const tc::Program input{converter.to_block(*expr).stmts, {}};
      *expr = converter.from_stmts(optimizer.optimize(context, input, options).stmts);
    } else {
      const tc::Expr input = converter.to_expr(*expr);
      *expr = converter.from_expr(optimizer.simplify(context, input, options), input.type());
    }
  } catch (const NoCounterpart&) {  // NOLINT(bugprone-empty-catch): the input stays as it is.
  }
}

}  // namespace cinn
