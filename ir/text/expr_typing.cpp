#include <tc/ir/text/expr_typing.h>

#include <fmt/format.h>

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <span>
#include <unordered_map>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/analysis/mixed_types.h>
#include <tc/ir/conventions.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/support/suggestion.h>
#include <tc/ir/text/operators.h>
#include <tc/ir/text/overloads.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/text/rule_typing.h>
#include <tc/ir/text/type_names.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/transform/vectors.h>

namespace tc::text {
namespace {

using Exprs = boost::container::small_vector<Expr, 4>;
using Expected = std::optional<Type>;

Operands view(const Exprs& exprs) { return {exprs.data(), exprs.size()}; }

bool any_opaque(const Exprs& exprs) {
  return std::ranges::any_of(exprs, [](Expr e) { return e.type() == Type::Opaque; });
}

/// `value` in `type`, if a rule's untyped number can take that type.
Value adapt(Value value, Type type) {
  if (!is_float(type) && (!is_integer(type) || is_float(value.type))) return value;
  const std::optional<Value> converted = convert(value, type);
  if (!converted) return value;
  if (is_float(value.type)) return *converted;
  const std::optional<Value> back = convert(*converted, Type::Int64);
  const bool holds = back && back->bits == value.bits && (!is_unsigned(type) || value.as_int() >= 0);
  return holds ? *converted : value;
}

std::string unknown_function(std::string_view name, const Declarations* functions) {
  std::vector<std::string_view> known = {"min",       "max",  "select", "floordiv",  "floormod",
                                         "cast_like", kWidth, kBits,    kBitCastLike};
  if (name == function_info(Function::BitCast).name) return "bit_cast needs a type, as in bit_cast<float32>(x)";
  for (int i = 0; i < static_cast<int>(Function::Defined); ++i)
    known.push_back(function_info(static_cast<Function>(i)).name);
  if (functions != nullptr) {
    for (const auto& [key, declaration] : *functions) {
      if (!declaration.definitions.empty()) known.emplace_back(declaration.definitions.front()->name);
    }
  }
  const std::string hint = did_you_mean(name, known);
  return fmt::format("unknown function '{}'{}", name, hint.empty() ? "; declare it above with 'function'" : hint);
}

std::vector<Value> readings_of(Expr number) {
  std::vector<Value> readings;
  for (int i = 0; number.op() == Op::Literal && is_known(static_cast<Type>(i)); ++i) {
    readings.push_back(adapt(number.value(), static_cast<Type>(i)));
  }
  return readings;
}

std::string indexed_form(std::string_view base, std::size_t indices) {
  std::string form = std::string(base) + '[';
  for (std::size_t i = 0; i < indices; ++i) form.append(i == 0 ? "" : ", ").push_back(kHole);
  return form + ']';
}

void require_integer(const Source& source, const Syntax& syntax, Expr expr, std::string_view role) {
  if (!is_float(expr.type()) && expr.type() != Type::Bool) return;
  throw Error(fmt::format("{} must be an integer, found {}", role, type_name(expr.type())), syntax.location, source);
}

void require_condition(const Source& source, const Syntax& syntax, Expr expr) {
  if (!is_float(expr.type())) return;
  throw Error(fmt::format("a condition must be a bool or an integer, found {}", type_name(expr.type())),
              syntax.location, source);
}

bool is_bare_comparison(const Syntax& node) { return is_comparison(node.op) && !node.parenthesized; }

class Typer {
 public:
  Typer(Context& context, const Source& source, const Environment& environment)
      : context_(context), source_(source), environment_(environment) {}

  Expr type(const Syntax& node, Expected expected = std::nullopt) {
    const Expr e = build(node, expected);
    if (e.has_opaque()) check_lanes(node, e);
    return e;
  }

 private:
  // Kept out of `type`, so that recursion takes little stack.
  [[gnu::noinline]] void check_lanes(const Syntax& node, Expr e) {
    if (const std::string fault = vectors_.fault_of(e); !fault.empty()) fail(node, fault);
  }

  Expr build(const Syntax& node, Expected expected) {
    switch (node.kind) {
      case SyntaxKind::Literal:
        return literal(node, expected);
      case SyntaxKind::Name:
        return variable(node);
      case SyntaxKind::Operator:
        return operation(node, node.op,
                         values(node, 0, is_comparison(node.op) || is_logical(node.op) ? Expected() : expected));
      case SyntaxKind::Call:
        return call(node, expected);
      case SyntaxKind::Cast:
        return context_.cast(node.value.type, type(*node.operands[0]));
      case SyntaxKind::BitCast:
        return bit_cast(node, node.value.type);
      default:
        return memory_or_form(node);
    }
  }

  bool in_rule() const { return environment_.kind == TextKind::Rule; }

  bool is_survey() const { return environment_.kind == TextKind::Dump && environment_.inferred == nullptr; }

  [[noreturn]] void fail(const Syntax& node, const std::string& cause) const {
    throw Error(cause, node.location, source_);
  }

  Expr literal(const Syntax& node, Expected expected) {
    if (in_rule()) return context_.literal(node.untyped && expected ? adapt(node.value, *expected) : node.value);
    return context_.literal(node.value, node.text == to_string(node.value) ? std::string_view() : node.text);
  }

  bool calls(const Syntax& node, std::string_view name) const {
    return in_rule() && calls_built_in(node, name, environment_.declarations);
  }

  /// Whether `node` takes the type of its neighbour.
  bool is_untyped(const Syntax& node) const {
    if (!in_rule()) return node.untyped;
    if (calls(node, kBits) || calls(node, kBitCastLike)) return false;
    return node.untyped || calls(node, kWidth) || keeps_untyped(node, std::bind_front(&Typer::is_untyped, this));
  }

  /// The operands from `first` on, which convert to one type. In a rule the typed ones lend it to the others.
  Exprs values(const Syntax& node, std::size_t first, Expected expected) {
    const auto operands = std::span(node.operands).subspan(first);
    Exprs exprs(operands.size());
    Expected neighbour;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (in_rule() && is_untyped(*operands[i])) continue;
      exprs[i] = type(*operands[i]);
      neighbour = common_type(neighbour.value_or(exprs[i].type()), exprs[i].type());
    }
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (!exprs[i]) exprs[i] = type(*operands[i], neighbour ? neighbour : expected);
    }
    return exprs;
  }

  Expr operation(const Syntax& node, Op op, const Exprs& operands, std::string_view spelling = {}) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (is_logical(op)) require_condition(source_, *node.operands[i], operands[i]);
    }
    if (node.continues_chain && operands[0].has_extern())
      fail(node, "this chain would repeat a call or another chain; write its comparisons with 'and'");
    if (needs_integers(op)) reject_floats(node, operands);
    const bool is_lone = environment_.kind == TextKind::Expression;
    if (node.kind == SyntaxKind::Operator && is_lone) reject_ambiguity(node, operands);
    if (operands.size() == 1) return context_.unary(op, operands[0], spelling);
    return marked_if_mixed(context_.binary(op, operands[0], operands[1], spelling));
  }

  /// What C and Python both accept and read differently. A file is read as C, but a lone expression may be either.
  void reject_ambiguity(const Syntax& node, const Exprs& operands) const {
    const Syntax& first = *node.operands[0];
    const auto is_equality = [](Op op) { return op == Op::Eq || op == Op::Ne; };
    if (is_comparison(node.op) && is_bare_comparison(first) && is_equality(node.op) == is_equality(first.op)) {
      fail(node,
           fmt::format("'a {0} b {1} c' differs between C and Python; write 'a {0} b and b {1} c', or add parentheses",
                       first.text, node.text));
    }
    for (std::size_t i = 0; i < 2 && is_bitwise(node.op) && is_binary(node.op); ++i) {
      if (!is_bare_comparison(*node.operands[i]) || operands[1 - i].type() == Type::Bool) continue;
      fail(node, fmt::format("'{}' binds tighter than '{}' in C, and less tightly in Python; add parentheses",
                             node.operands[i]->text, node.text));
    }
  }

  void reject_floats(const Syntax& node, const Exprs& operands) const {
    for (const Expr operand : operands) {
      if (!is_float(operand.type())) continue;
      fail(node, fmt::format("'{}' needs integers, found {}", node.text, type_name(operand.type())));
    }
  }

  // Names

  const Declaration* given(std::string_view name) const {
    if (environment_.declarations == nullptr) return nullptr;
    const auto found = environment_.declarations->find(name);
    return found == environment_.declarations->end() ? nullptr : &found->second;
  }

  const Declaration* given_function(std::string_view name) const {
    const Declaration* declaration = given(callee_key(name));
    return declaration != nullptr ? declaration : given(name);
  }

  bool is_buffer(std::string_view name) const {
    if (const Symbol* symbol = environment_.scope.find(name)) return symbol->rank.has_value();
    const Declaration* declaration = given(name);
    return declaration != nullptr && declaration->shape;
  }

  Type inferred(NameMap<Type> InferredTypes::* table, std::string_view name) const {
    if (environment_.inferred == nullptr) return Type::Unknown;
    const NameMap<Type>& types = environment_.inferred->*table;
    const auto found = types.find(name);
    return found == types.end() ? Type::Unknown : found->second;
  }

  Expr variable(const Syntax& node) {
    if (is_buffer(node.text)) fail(node, fmt::format("'{}' is a buffer and needs indices", node.text));
    return context_.var(node.text, variable_type(node));
  }

  Type variable_type(const Syntax& node) const {
    if (const Symbol* symbol = environment_.scope.find(node.text)) {
      if (!symbol->is_loose) return symbol->type;
      fail(node, fmt::format("'{}' is bound by a schedule block that has ended; put braces around the block's body",
                             node.text));
    }
    if (const Declaration* declaration = given(node.text)) return declaration->type;
    if (environment_.kind == TextKind::Expression) return Type::Int32;
    const std::optional<Type> convention = conventions_.type_of(node.text);
    if (environment_.kind == TextKind::Dump) return convention.value_or(inferred(&InferredTypes::variables, node.text));
    const bool is_thread_index = convention == Type::Int32;
    if (is_thread_index && !in_rule()) return Type::Int32;
    fail(node, fmt::format("'{}' is not declared", node.text));
  }

  /// The element type of the indexed name, or Opaque for a pointer or vector variable.
  Type element_type(const Syntax& node) const {
    if (const Symbol* symbol = environment_.scope.find(node.text)) {
      if (symbol->rank) {
        check_rank(node, *symbol->rank);
      } else if (symbol->type != Type::Opaque) {
        fail(node, fmt::format("'{}' is a scalar and cannot be indexed", node.text));
      }
      return symbol->type;
    }
    if (const Declaration* declaration = given(node.text)) {
      if (declaration->shape) check_rank(node, declaration->shape->size());
      return declaration->type;
    }
    if (environment_.kind == TextKind::TypedFunction) fail(node, fmt::format("'{}' is not declared", node.text));
    return inferred(&InferredTypes::buffers, conventions_.memory_named(node.text));
  }

  void check_rank(const Syntax& node, std::size_t rank) const {
    if (node.operands.size() == rank) return;
    fail(node, fmt::format("'{}' takes {} {}, found {}", node.text, rank, rank == 1 ? "index" : "indices",
                           node.operands.size()));
  }

  // Memory, and forms without meaning

  Expr memory_or_form(const Syntax& node) {
    if (in_rule()) fail(node, "a rule can use only variables, literals, operators, casts and known functions");
    if (node.kind == SyntaxKind::Index) return load(node);
    if (node.kind == SyntaxKind::Address) return address(*node.operands[0]);
    return context_.verbatim(node.text, Type::Opaque, view(arguments(node)));
  }

  Expr load(const Syntax& node) {
    const Type element = element_type(node);
    Exprs indices;
    for (const Syntax* index : node.operands) {
      indices.push_back(type(*index));
      if (indices.back().type() != Type::Bool) require_integer(source_, *index, indices.back(), "an index");
    }
    if (element == Type::Opaque) {
      const std::string form = indexed_form({&kHole, 1}, indices.size());
      indices.insert(indices.begin(), context_.var(node.text, Type::Opaque));
      return context_.verbatim(form, Type::Opaque, view(indices));
    }
    if (!any_opaque(indices)) return context_.load(node.text, element, view(indices));
    return vector_load(context_, node.text, element, view(indices));
  }

  /// The cell becomes part of the form: as an operand it would be a read, and could give way to its value.
  Expr address(const Syntax& place) {
    const Expr cell = argument(place);
    if (place.kind != SyntaxKind::Index) {
      return context_.verbatim(fmt::format("get_addr({})", kHole), Type::Opaque, {&cell, 1});
    }
    const std::string form =
        cell.op() == Op::Load ? indexed_form(cell.text(), cell.operands().size()) : std::string(cell.text());
    return context_.verbatim("get_addr(" + form + ')', Type::Opaque, cell.operands());
  }

  /// Here a whole buffer may be named.
  Expr argument(const Syntax& node) {
    if (node.kind == SyntaxKind::Name && is_buffer(node.text)) return context_.var(node.text, Type::Opaque);
    return type(node);
  }

  Exprs arguments(const Syntax& node) {
    Exprs exprs;
    for (const Syntax* operand : node.operands) exprs.push_back(argument(*operand));
    return exprs;
  }

  // Calls

  std::optional<Callee> callee_of(const Syntax& node) const {
    if (!definitions_named(environment_.declarations, node.text).empty()) return std::nullopt;
    for (const Function function : {Function::Gcd, Function::Pow2, Function::IsPow2}) {
      const FunctionInfo& info = function_info(function);
      if (in_rule() && node.text == info.name) return Callee{Op::Call, function, info.arity, {}};
    }
    return is_own_ctz(node) ? std::nullopt : conventions_.callee_named(node.text);
  }

  /// Version 1 of the text does not reserve the name, so a program may have its own function by it.
  bool is_own_ctz(const Syntax& node) const {
    if (in_rule() || node.text != function_info(Function::Ctz).name) return false;
    return given_function(node.text) != nullptr || node.operands.size() != 1 ||
           (node.operands[0]->kind == SyntaxKind::Name && is_buffer(node.operands[0]->text));
  }

  Expr call(const Syntax& node, Expected expected) {
    if (calls(node, kWidth) || calls(node, kBits) || calls(node, kBitCastLike)) return call_on_type(node, expected);
    const std::optional<Callee> callee = callee_of(node);
    const Definitions definitions = definitions_named(environment_.declarations, node.text);
    if (const Declaration* pure = given_function(node.text); pure != nullptr && pure->parameters) {
      if (!callee && definitions.empty()) return pure_call(node, pure->type, *pure->parameters);
      fail(node, fmt::format("'{}' is a known function, and cannot be declared pure", node.text));
    }
    if (!callee) {
      if (!definitions.empty()) return defined_call(node, definitions);
      const std::optional<Type> cast = scalar_type_spelled(node.text);
      // In a rule, `int` and `float` are sets of types.
      if (!cast || in_rule()) return extern_call(node);
      check_arity(node, 1);
      return context_.cast(*cast, type(*node.operands[0]));
    }
    check_arity(node, callee->arity);
    if (callee->op == Op::Select) return select(node, expected);
    if (callee->type) expected = callee->type;
    Exprs operands = values(node, 0, expected);
    if (callee->op == Op::Call && callee->function == Function::Ctz && !in_rule() && is_float(operands[0].type()))
      return extern_call(node);
    if (callee->op == Op::Call) return function_call(node, *callee, operands);
    if (!callee->type) return operation(node, callee->op, operands);
    convert_all(node, operands, *callee->type);
    return operation(node, callee->op, operands, in_rule() ? std::string_view() : node.text);
  }

  /// A call that depends on the type of its last argument.
  Expr call_on_type(const Syntax& node, Expected expected) {
    check_arity(node, node.text == kBitCastLike ? 2 : 1);
    const Expr last = type(*node.operands.back());
    if (!is_known(last.type())) fail(node, fmt::format("'{}' needs a known type", node.text));
    if (node.text == kBits) return bit_cast(node, last, bits_type(last.type()));
    if (node.text == kBitCastLike) return bit_cast(node, last.type());
    return context_.literal(adapt(Value::integer(Type::Int32, bit_width(last.type())), expected.value_or(Type::Int32)));
  }

  Expr bit_cast(const Syntax& node, Type to) { return bit_cast(node, type(*node.operands[0], bits_type(to)), to); }

  /// It goes through the unsigned type, so the call itself never meets a signed one.
  Expr bit_cast(const Syntax& node, Expr value, Type to) {
    const Type from = value.type();
    if (!is_known(from)) fail(node, "bit_cast needs a scalar of a declared type; give it with --type");
    // In a rule, int32 and int64 are one type, which gives its low bits.
    const bool is_as_wide = bit_width(from) == bit_width(to) || (in_rule() && is_index(from) && bit_width(to) == 32);
    if (!is_as_wide || to == Type::Bool) {
      fail(node, fmt::format("a bit cast needs two types of numbers that are equally wide, found {} and {}",
                             type_name(from), type_name(to)));
    }
    if (is_float(from)) value = context_.call(Function::BitCast, bits_type(from), {&value, 1});
    if (!is_float(to)) return converted(context_, value, to);
    // A way through the signed type and back changes no bit, and would not be found in the graph.
    const bool returns = value.op() == Op::Cast && value[0].type() == bits_type(to) && !is_float(from);
    value = returns ? value[0] : converted(context_, value, bits_type(to));
    return context_.call(Function::BitCast, to, {&value, 1});
  }

  Expr defined_call(const Syntax& node, Definitions definitions) {
    check_arity(node, definitions.front()->total.parameters.size());
    std::vector<Argument> passed;
    Exprs operands;
    for (const Syntax* operand : node.operands) {
      operands.push_back(type(*operand));
      passed.push_back({operands.back(), is_untyped(*operand) ? readings_of(operands.back()) : std::vector<Value>()});
    }
    if (!in_rule() && !is_known(common_type_of(view(operands)))) return untyped_call(node, definitions, operands);
    const Expr made = best_call(context_, definitions, passed, in_rule());
    if (!made) fail(node, why_no_call(definitions, passed));
    if (made.depth() > kMaxExpressionDepth) {
      fail(node, fmt::format("the expression nests more than {} levels deep once its calls are expanded",
                             kMaxExpressionDepth));
    }
    return made;
  }

  /// Without the types there is no telling which body is meant, so the call is carried through like an unknown one.
  Expr untyped_call(const Syntax& node, Definitions definitions, Exprs& operands) {
    for (std::size_t i = 0; i < operands.size() && is_survey(); ++i) {
      // These show inference what the parameter is: only an integer has a remainder, and only a float a root.
      if (takes_integer(definitions, i)) {
        operands[i] = context_.binary(Op::Mod, operands[i], context_.integer(Type::Int32, 2));
      } else if (operands[i].type() == Type::Unknown) {
        operands[i] = context_.call(Function::Sqrt, Type::Unknown, {&operands[i], 1});
      }
    }
    return context_.extern_call(node.text, Type::Unknown, view(operands));
  }

  Expr extern_call(const Syntax& node) {
    if (in_rule()) fail(node, unknown_function(node.text, environment_.declarations));
    Type result = conventions_.result_of(node.text);
    if (const Declaration* declaration = given_function(node.text); declaration != nullptr && !is_known(result)) {
      result = declaration->type;
    } else if (!is_known(result)) {
      result = inferred(&InferredTypes::calls, node.text);
    }
    return context_.extern_call(node.text, result, view(arguments(node)));
  }

  Expr pure_call(const Syntax& node, Type result, const std::vector<Type>& parameters) {
    check_arity(node, parameters.size());
    Exprs operands = values(node, 0, {});
    if (any_opaque(operands)) fail(node, fmt::format("'{}' takes scalars, not vectors or pointers", node.text));
    for (std::size_t i = 0; i < operands.size(); ++i) {
      // Inference would take a cast for a sign that the argument has another type.
      if (!is_survey() || is_known(operands[i].type())) {
        operands[i] = converted(context_, operands[i], parameters[i]);
      } else if (is_float(parameters[i])) {
        operands[i] = context_.call(Function::Sqrt, Type::Unknown, {&operands[i], 1});
      }
    }
    return context_.pure_call(node.text, result, view(operands));
  }

  void check_arity(const Syntax& node, std::size_t arity) const {
    if (node.operands.size() == arity) return;
    fail(node, fmt::format("'{}' takes {} argument{}, found {}", node.text, arity, arity == 1 ? "" : "s",
                           node.operands.size()));
  }

  Expr select(const Syntax& node, Expected expected) {
    const Expr condition = type(*node.operands[0]);
    require_condition(source_, *node.operands[0], condition);
    const Exprs arms = values(node, 1, expected);
    return marked_if_mixed(context_.select(condition, arms[0], arms[1]));
  }

  /// Arms of unknown type are taken to have one type, which a doubt about either leaves in doubt too. A spelling tells
  /// `MixedTypes` so.
  Expr marked_if_mixed(Expr e) {
    if (!is_untyped_choice(e) || !has_doubted_type(e)) return e;
    const detail::ExprNode spelled{
        .op = e.op(), .type = e.type(), .text = conventions_.call_name(e.op()), .operands = e.operands()};
    return context_.with_operands(Expr(&spelled), e.operands());
  }

  bool has_doubted_type(Expr e) {
    if (e.type() != Type::Unknown || e.op() == Op::Extern || environment_.inferred == nullptr) return false;
    if (e.op() == Op::Var) return environment_.inferred->variables.contains(e.text());
    if (e.op() == Op::Load) return environment_.inferred->buffers.contains(memory_of(e));
    if (const auto found = doubts_.find(e); found != doubts_.end()) return found->second;
    const bool is_doubted = std::any_of(e.operands().begin() + (e.op() == Op::Select ? 1 : 0), e.operands().end(),
                                        [&](Expr operand) { return has_doubted_type(operand); });
    return doubts_[e] = is_doubted;
  }

  /// Makes the conversion that a suffix implies explicit, where the operands would otherwise compute in another type.
  void convert_all(const Syntax& node, Exprs& operands, Type type) {
    if (!is_float(type)) reject_floats(node, operands);
    const Type common = common_type_of(view(operands));
    if (!is_known(common) || common == type) return;
    for (Expr& operand : operands) {
      if (operand.type() != type) operand = context_.cast(type, operand);
    }
  }

  Expr function_call(const Syntax& node, const Callee& callee, Exprs& operands) {
    const Type common = common_type_of(view(operands));
    Type result = common == Type::Opaque ? common : callee.type.value_or(common);
    const bool is_integer_log = in_rule() && callee.function == Function::Log2 && is_integer(result);
    const Function function = is_integer_log ? Function::ILog2 : callee.function;
    const FunctionInfo& info = function_info(function);
    if (info.domain == Domain::Integer) reject_floats(node, operands);
    if (info.domain == Domain::Integer && is_float(result)) fail(node, fmt::format("'{}' needs integers", info.name));
    if (info.domain == Domain::Float && is_known(result) && !is_float(result)) {
      // Old dumps print the float 2 as `2`.
      if (environment_.kind != TextKind::Dump) {
        fail(node, fmt::format("'{}' needs a float, found {}", node.text, type_name(result)));
      }
      result = Type::Unknown;
    }
    if (info.returns_bool && result != Type::Opaque) {
      if (is_float(result)) convert_all(node, operands, result);
      result = Type::Bool;
    }
    return context_.call(function, result, view(operands),
                         in_rule() || node.text == info.name ? std::string_view() : node.text);
  }

  Context& context_;
  const Conventions& conventions_ = conventions_of(context_);
  const Source& source_;
  const Environment& environment_;
  std::unordered_map<Expr, bool> doubts_;
  Vectors vectors_{context_};
};

}  // namespace

Expr type_expr(Context& context, const Source& source, const Environment& environment, const Syntax& syntax,
               std::optional<Type> expected) {
  Expr result;
  with_stack_for(syntax.depth, [&] { result = Typer(context, source, environment).type(syntax, expected); });
  return result;
}

bool calls_built_in(const Syntax& node, std::string_view name, const Declarations* functions) {
  return node.kind == SyntaxKind::Call && node.text == name && definitions_named(functions, name).empty();
}

Expr type_rule_expr(Context& context, const Source& source, const Syntax& syntax, std::span<const TypedName> variables,
                    std::optional<Type> expected, const Declarations* functions) {
  Environment environment{.kind = TextKind::Rule, .declarations = functions};
  for (const TypedName& variable : variables) environment.scope.add(variable.name, {variable.type, {}});
  return type_expr(context, source, environment, syntax, expected);
}

Expr type_condition(Context& context, const Source& source, const Environment& environment, const Syntax& syntax) {
  const Expr expr = type_expr(context, source, environment, syntax);
  require_condition(source, syntax, expr);
  return expr;
}

Expr type_loop_bound(Context& context, const Source& source, const Environment& environment, const Syntax& syntax) {
  const Expr expr = type_expr(context, source, environment, syntax);
  require_integer(source, syntax, expr, "a loop bound");
  return expr;
}

Expr type_extent(Context& context, const Source& source, const Environment& environment, const Syntax& syntax) {
  const Expr expr = type_expr(context, source, environment, syntax);
  require_integer(source, syntax, expr, "an extent");
  if (expr.op() == Op::Literal && is_signed(expr.type()) && expr.value().as_int() < 0) {
    throw Error("an extent cannot be negative", syntax.location, source);
  }
  return expr;
}

}  // namespace tc::text
