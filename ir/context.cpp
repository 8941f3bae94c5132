#include <tc/ir/context.h>

#include <algorithm>
#include <array>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <charconv>
#include <memory>
#include <memory_resource>
#include <vector>

#include <tc/ir/analysis/mixed_types.h>
#include <tc/ir/check.h>
#include <tc/ir/context_of.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>

namespace tc {
namespace {

using detail::ExprNode;

struct StoredNode : ExprNode {
  /// Where the storage keeps the address of its context.
  Context* const* context;
};

struct NodeHash {
  std::size_t operator()(const ExprNode* node) const {
    constexpr std::uint64_t kMultiplier = 0x9E3779B97F4A7C15;
    std::uint64_t hash = (static_cast<std::uint64_t>(node->op) << 8 | static_cast<std::uint64_t>(node->type));
    hash = (hash * kMultiplier) ^ node->bits;
    if (!node->text.empty()) hash += boost::hash_range(node->text.begin(), node->text.end());
    for (const Expr operand : node->operands) hash = (hash * kMultiplier) ^ operand.id();
    return hash;
  }
};

struct NodeEqual {
  bool operator()(const ExprNode* a, const ExprNode* b) const {
    return a->op == b->op && a->type == b->type && a->bits == b->bits && a->text == b->text &&
           std::ranges::equal(a->operands, b->operands, is_identical);
  }
};

std::uint8_t own_contents(Op op, std::uint64_t bits) {
  if (is_lazy(op)) return detail::kLazy;
  if (op == Op::Load) return detail::kLoad;
  if (op == Op::Extern) return bits != 0 ? detail::kPure : detail::kExtern;
  return op == Op::Verbatim ? detail::kVerbatim : 0;
}

/// The type of an operator's result; `declared` for the forms whose operands do not decide it.
Type result_type(Op op, Operands operands, Type declared) {
  if (op == Op::Select) return common_type(operands[1].type(), operands[2].type());
  if (!is_unary(op) && !is_binary(op)) return declared;
  const Type common = common_type(operands[0].type(), operands[operands.size() - 1].type());
  return (is_logical(op) || is_comparison(op)) && common != Type::Opaque ? Type::Bool : common;
}

/// Whether the text of `e` only says how it was written. Among unknown types, a suffix such as `_int64` says more.
bool has_idle_spelling(Expr e) {
  const bool is_name = e.op() == Op::Var || e.op() == Op::Load || is_foreign(e.op());
  if (is_name || e.text().empty() || (e.op() == Op::Call && e.operands().empty())) return false;
  return is_known(operand_type(e));
}

bool computes_on_integers(Op op, std::uint64_t bits) {
  if (op != Op::Call) return is_arithmetic(op);
  return bits < static_cast<std::uint64_t>(Function::Defined) &&
         function_info(static_cast<Function>(bits)).domain != Domain::Float;
}

/// Whether arithmetic in `type` would be narrower than the int32 that a bool among `operands` counts as.
bool promotes_bools(Type type, Operands operands) {
  return is_known(type) && !is_float(type) && bit_width(type) < 32 &&
         std::ranges::count(operands, Type::Bool, &Expr::type) > 0;
}

}  // namespace

struct Context::Storage {
  Context* context = nullptr;
  Dialect dialect = Dialect::Cinn;
  std::pmr::monotonic_buffer_resource arena;
  boost::unordered_flat_set<const ExprNode*, NodeHash, NodeEqual> nodes;
  /// Those that the nodes call.
  std::vector<std::shared_ptr<const Definition>> definitions;

  template <class T>
  T* copy(const T* first, std::size_t count) {
    if (count == 0) return nullptr;
    auto* place = static_cast<T*>(arena.allocate(count * sizeof(T), alignof(T)));
    std::uninitialized_copy_n(first, count, place);
    return place;
  }
};

Context::Context() : storage_(std::make_unique<Storage>()) { storage_->context = this; }
Context::Context(Dialect dialect) : Context() { storage_->dialect = dialect; }
Context::Context(Context&& other) noexcept { *this = std::move(other); }
Context::~Context() = default;

Context& Context::operator=(Context&& other) noexcept {
  storage_ = std::move(other.storage_);
  if (storage_) storage_->context = this;
  return *this;
}

Context& context_of(Expr e) {
  if (!e) throw Error("an expression is missing");
  return **static_cast<const StoredNode*>(std::bit_cast<const ExprNode*>(e))->context;
}

Expr Context::intern(Op op, Type type, std::uint64_t bits, std::string_view text, Operands operands) {
  if (std::ranges::count(operands, Expr()) != 0) throw Error("an operand is missing");
  type = result_type(op, operands, type);
  if (promotes_bools(type, operands) && computes_on_integers(op, bits)) {
    std::vector<Expr> promoted;
    for (const Expr e : operands) promoted.push_back(e.type() == Type::Bool ? cast(Type::Int32, e) : e);
    return intern(op, Type::Int32, bits, {}, promoted);
  }
  ExprNode node{op, type, own_contents(op, bits), size(), 1, bits, text, operands, storage_.get(), nullptr};
  if (const auto found = storage_->nodes.find(&node); found != storage_->nodes.end()) return Expr(*found);
  const bool is_spelled = has_idle_spelling(Expr(&node));
  if (is_spelled || std::ranges::any_of(operands, [](Expr e) { return e.node_ != e.plain(); })) {
    std::vector<Expr> plain;
    for (const Expr operand : operands) plain.emplace_back(operand.plain());
    node.plain = intern(op, type, bits, is_spelled ? std::string_view() : text, plain).node_;
    node.id = size();
  }
  if (node.type == Type::Opaque) node.contents |= detail::kOpaque;
  for (const Expr operand : operands) {
    node.contents |= operand.node_->contents | (owns(operand) ? 0 : detail::kFault);
    node.depth = std::max(node.depth, operand.depth() + 1);
  }
  if (!fault_of(Expr(&node)).empty()) node.contents |= detail::kFault;
  if (is_defined_call(Expr(&node))) {
    // A call is as deep as its expansion may be, so that a stack that suits the one suits the other.
    std::shared_ptr<const Definition> definition = Definition::of(bits).shared_from_this();
    node.depth += definition->total.value.depth() + 3;
    if (std::ranges::count(storage_->definitions, definition) == 0)
      storage_->definitions.push_back(std::move(definition));
  }
  node.text = {storage_->copy(text.data(), text.size()), text.size()};
  node.operands = {storage_->copy(operands.begin(), operands.size()), operands.size()};
  const StoredNode whole{node, &storage_->context};
  ExprNode* stored = storage_->copy(&whole, 1);
  if (stored->plain == nullptr) stored->plain = stored;
  storage_->nodes.insert(stored);
  return Expr(stored);
}

Expr Context::literal(Value value, std::string_view spelling) {
  return intern(Op::Literal, value.type, value.bits, spelling, {});
}

Expr Context::var(std::string_view name, Type type) { return intern(Op::Var, type, 0, name, {}); }

Expr Context::load(std::string_view buffer, Type element, Operands indices) {
  return intern(Op::Load, element, 0, buffer, indices);
}

Expr Context::cast(Type type, Expr operand) { return intern(Op::Cast, type, 0, {}, {&operand, 1}); }

Expr Context::unary(Op op, Expr operand, std::string_view spelling) {
  if (!is_unary(op)) throw Error("this operator does not take one operand");
  return intern(op, Type::Opaque, 0, spelling, {&operand, 1});
}

Expr Context::binary(Op op, Expr a, Expr b, std::string_view spelling) {
  if (!is_binary(op)) throw Error("this operator does not take two operands");
  const std::array operands = {a, b};
  return intern(op, Type::Opaque, 0, spelling, {operands.data(), operands.size()});
}

Expr Context::select(Expr condition, Expr then, Expr otherwise) {
  const std::array operands = {condition, then, otherwise};
  return intern(Op::Select, Type::Opaque, 0, {}, {operands.data(), operands.size()});
}

Expr Context::call(Function function, Type result, Operands arguments, std::string_view spelling) {
  if (function >= Function::Defined) throw Error("a defined function is called through its definition");
  if (arguments.empty()) throw Error("a call has the wrong number of arguments");
  return intern(Op::Call, result, static_cast<std::uint64_t>(function), spelling, arguments);
}

Expr Context::call(const Definition& definition, Operands arguments) {
  if (std::ranges::count(arguments, Expr()) != 0) throw Error("an operand is missing");
  if (arguments.size() != definition.total.parameters.size()) {
    throw Error("a call of '" + definition.name + "' has the wrong number of arguments");
  }
  const Definition::Body* body = definition.body_taking(arguments);
  return intern(Op::Call, (body != nullptr ? *body : definition.total).value.type(), definition.code(), {}, arguments);
}

Expr Context::extern_call(std::string_view callee, Type result, Operands arguments) {
  return intern(Op::Extern, result, 0, callee, arguments);
}

Expr Context::pure_call(std::string_view callee, Type result, Operands arguments) {
  return intern(Op::Extern, result, 1, callee, arguments);
}

Expr Context::verbatim(std::string_view form, Type result, Operands operands) {
  if (std::ranges::count(form, kHole) != std::ssize(operands)) throw Error("a form needs one hole for each operand");
  return intern(Op::Verbatim, result, 0, form, operands);
}

Expr Context::opaque_leaf(Type type, std::uint64_t key) {
  return load(detail::kLeafMark + std::to_string(key), type, {});
}

std::optional<std::uint64_t> Expr::leaf_key() const {
  if (op() != Op::Load || !text().starts_with(detail::kLeafMark)) return std::nullopt;
  std::uint64_t key = 0;
  std::from_chars(text().begin() + 1, text().end(), key);
  return key;
}

Expr Context::with_operands(Expr model, Operands operands) {
  if (!model) throw Error("an expression is missing");
  const bool takes_any_number = model.op() == Op::Load || model.op() == Op::Extern;
  if (!takes_any_number && operands.size() != model.operands().size()) throw Error("the number of operands is wrong");
  std::array<Expr, 3> typed;
  if (is_untyped_choice(model) && std::ranges::count(operands, Expr()) == 0) {
    // An int32 arm that has become a number must not pass for one that takes the other arm's type.
    const auto is_unknown = [](Expr e) { return e.type() == Type::Unknown; };
    const bool stays_untyped = std::any_of(operands.end() - 2, operands.end(), is_unknown);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool is_new_number = i + 2 >= operands.size() && is_plain_number(operands[i]) && !is_plain_number(model[i]);
      typed.at(i) = stays_untyped && is_new_number ? cast(Type::Int32, operands[i]) : operands[i];
    }
    operands = {typed.data(), operands.size()};
  }
  return intern(model.op(), model.type(), model.node_->bits, model.text(), operands);
}

Dialect Context::dialect() const { return storage_->dialect; }
Dialect Context::dialect_of(Expr e) { return static_cast<const Storage*>(e.node_->owner)->dialect; }

std::uint32_t Context::size() const { return static_cast<std::uint32_t>(storage_->nodes.size()); }

}  // namespace tc
