// Builds expressions from Python's operators and numbers, and pickles them.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <array>
#include <unordered_map>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/definition.h>
#include <tc/ir/eval/operations.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/ir/unbounded_var.h>
#include <tc/tools/python/native/bindings.h>
#include <tc/tools/python/native/workspace.h>

namespace tc::python {
namespace {

/// An expression, or a Python number that has no type yet. Such a number is an int64, a uint64 or a float64.
using Operand = std::variant<Node, Value>;

Value integer_of(nb::handle number) {
  const nb::object whole = nb::steal(PyNumber_Index(number.ptr()));
  if (!whole.is_valid()) throw nb::python_error();
  if (std::int64_t small = 0; nb::try_cast(whole, small)) return Value::integer(Type::Int64, small);
  if (std::uint64_t large = 0; nb::try_cast(whole, large)) return {Type::UInt64, large};
  throw std::overflow_error("an integer in an expression must fit 64 bits");
}

std::optional<Operand> operand_if_any(nb::handle given) {
  if (nb::isinstance<Node>(given)) return nb::cast<const Node&>(given);
  if (nb::isinstance<nb::bool_>(given)) {
    throw nb::type_error(
        "a Python bool is no expression: a == b and a != b compare structure, so write eq(a, b) or ne(a, b), "
        "or const(True) for a constant");
  }
  if (nb::isinstance<nb::float_>(given)) return Value::real(Type::Float64, nb::cast<double>(given));
  if (PyIndex_Check(given.ptr()) != 0) return integer_of(given);
  return std::nullopt;
}

Operand operand_of(nb::handle given) {
  if (std::optional<Operand> operand = operand_if_any(given)) return *std::move(operand);
  throw nb::type_error(nb::str("expected an Expr or a number, not {}").format(nb::inst_name(given)).c_str());
}

/// Nothing if `type` does not hold an integer, or is no float for a float.
std::optional<Value> in_type(Value number, Type type) {
  if (is_float(type)) return convert(number, type);
  if (is_float(number.type) || !is_integer(type)) return std::nullopt;
  const bool is_negative = is_signed(number.type) && number.as_int() < 0;
  const std::optional<Value> made = convert(number, type);
  const bool is_same = made && made->bits == number.bits && is_negative == (is_signed(type) && made->as_int() < 0);
  return is_same ? made : std::nullopt;
}

/// A number takes the type of the expression beside it, or else the narrowest in which both keep their values.
Value literal_beside(Value number, Type other) {
  if (const std::optional<Value> alike = in_type(number, other)) return *alike;
  if (is_float(number.type)) return number;
  if (other == Type::UInt64 || (is_signed(other) && number.type == Type::UInt64)) {
    throw std::overflow_error("the integer does not fit " + std::string(type_name(other)));
  }
  return other == Type::UInt32 ? number : in_type(number, Type::Int32).value_or(number);
}

Type type_of(const Operand& operand) {
  const Node* node = std::get_if<Node>(&operand);
  return node != nullptr ? node->expr.type() : Type::Unknown;
}

Expr place(Workspace& workspace, const Operand& operand, Type beside) {
  if (const Node* node = std::get_if<Node>(&operand)) return workspace.adopt(*node);
  return workspace.context().literal(literal_beside(std::get<Value>(operand), beside));
}

Type known_type(const std::string& name) {
  if (const std::optional<Type> type = type_named(name)) return *type;
  throw nb::value_error(("type must be a scalar type such as 'int64', not '" + name + "'").c_str());
}

Op op_named(const std::string& name) {
  const auto* found = std::ranges::find(op_traits::kTable, name, &OpInfo::name);
  if (found == op_traits::kTable.end()) throw Error("there is no operator '" + name + "'");
  return found->op;
}

Node unary(Op op, const Node& operand) {
  Workspace& workspace = Workspace::open();
  return workspace.node(workspace.context().unary(op, workspace.adopt(operand)));
}

Node binary(Op op, const Operand& left, const Operand& right) {
  Workspace& workspace = Workspace::open();
  const Expr a = place(workspace, left, type_of(right));
  const Expr b = place(workspace, right, type_of(left));
  return workspace.node(workspace.context().binary(op, a, b));
}

/// What a Python operator means for these operands.
Op meaning_of(Op written, Type a, Type b) {
  if (a != Type::Bool || b != Type::Bool) return written;
  if (written == Op::BitAnd) return Op::And;
  return written == Op::BitOr ? Op::Or : written;
}

nb::object apply_operator(Op op, const Node& self, nb::handle given, bool is_reflected) {
  const std::optional<Operand> other = operand_if_any(given);
  if (!other) return nb::not_implemented();
  const Type type = self.expr.type();
  if (!is_shift(op) && is_unsigned(common_type(type, type_of(*other))) &&
      (is_signed(type) || is_signed(type_of(*other))))
    throw nb::type_error("a negative value would turn unsigned here; cast both sides to one type");
  op = meaning_of(op, type, type_of(*other));
  Node made = is_reflected ? binary(op, *other, self) : binary(op, self, *other);
  if (op == Op::Div && !is_float(made.expr.type())) {
    throw nb::type_error("/ needs a float; for integers write //, which rounds down, or truncdiv(a, b)");
  }
  return nb::cast(std::move(made));
}

Node power(const Node& base, std::int64_t exponent) {
  if (exponent < 0 || exponent > 64) throw nb::value_error("an exponent must be from 0 to 64");
  Workspace& workspace = Workspace::open();
  const Expr factor = workspace.adopt(base);
  Expr product = exponent == 0 ? place(workspace, Value::integer(Type::Int64, 1), factor.type()) : factor;
  for (; exponent > 1; --exponent) product = workspace.context().binary(Op::Mul, product, factor);
  return workspace.node(product);
}

Node absolute(const Node& operand) {
  Workspace& workspace = Workspace::open();
  const Expr e = workspace.adopt(operand);
  return workspace.node(workspace.context().call(Function::Abs, e.type(), {&e, 1}));
}

bool truth_of(const Node& node) {
  // So `if let.value:` tells a program's node from None.
  if (!node.tree->is_workspace && node.expr.type() != Type::Bool) return true;
  if (node.expr.op() == Op::Literal) return is_true(node.expr.value());
  throw nb::type_error(
      "an expression is neither true nor false until it is evaluated: ask Analyzer.can_prove, and write &, | and ~ for "
      "and, or and not, (0 <= i) & (i < n) for 0 <= i < n, and tc_rewrite's min and max for Python's");
}

Node constant(nb::handle number, const std::optional<std::string>& type) {
  const bool is_bool = nb::isinstance<nb::bool_>(number);
  const Operand operand = is_bool ? Value::boolean(nb::cast<bool>(number)) : operand_of(number);
  const Value* given = std::get_if<Value>(&operand);
  if (given == nullptr) throw nb::type_error("a constant is made of a number, not of an Expr");
  std::optional<Value> value = is_bool ? *given : literal_beside(*given, Type::Unknown);
  if (type && known_type(*type) != value->type) value = in_type(*given, known_type(*type));
  if (!value) throw nb::value_error(nb::str("{} does not hold {!r}").format(type, number).c_str());
  Workspace& workspace = Workspace::open();
  return workspace.node(workspace.context().literal(*value));
}

Node select(nb::handle condition, nb::handle then, nb::handle otherwise) {
  const std::array given = {operand_of(condition), operand_of(then), operand_of(otherwise)};
  Workspace& workspace = Workspace::open();
  return workspace.node(workspace.context().select(place(workspace, given[0], Type::Unknown),
                                                   place(workspace, given[1], type_of(given[2])),
                                                   place(workspace, given[2], type_of(given[1]))));
}

Node load(const std::string& buffer, const std::string& type, nb::handle indices) {
  const std::vector<Node> given = nodes_from(indices);
  Workspace& workspace = Workspace::open();
  std::vector<Expr> placed;
  placed.reserve(given.size());
  for (const Node& index : given) placed.push_back(workspace.adopt(index));
  return workspace.node(workspace.context().load(buffer, known_type(type), placed));
}

/// A pickle is a list of these, so that shared parts stay shared and no depth is too great: the operator, the type, the
/// bits, the function, the text, and the positions of the operands among the earlier rows.
using Row = std::tuple<std::string, std::string, std::uint64_t, std::string, std::string, std::vector<std::uint32_t>>;

std::vector<Row> rows_of(const Node& node) {
  Context scratch;
  Expr root = copy_into(scratch, node.expr);
  // Another process may not have the rules that define a function.
  with_stack_for(root.depth(), [&] { root = expand_calls(scratch, root); });
  std::vector<Row> rows;
  std::unordered_map<Expr, std::uint32_t> positions;
  for (const Expr e : parts_of(root)) {
    std::vector<std::uint32_t> operands;
    for (const Expr operand : e.operands()) operands.push_back(positions.at(operand));
    positions[e] = static_cast<std::uint32_t>(rows.size());
    const bool is_call = e.op() == Op::Call;
    rows.emplace_back(op_info(e.op()).name, type_name(e.type()), is_call ? 0 : e.value().bits,
                      is_call ? name_of(e) : "", e.text(), std::move(operands));
  }
  return rows;
}

Expr expr_of(Context& context, const Row& row, const std::vector<Expr>& earlier) {
  const auto& [op_name, type_text, bits, function, text, positions] = row;
  const Op op = op_named(op_name);
  const Type type = type_named(type_text).value_or(type_text == type_name(Type::Opaque) ? Type::Opaque : Type::Unknown);
  std::vector<Expr> parts;
  for (const std::uint32_t position : positions) parts.push_back(earlier.at(position));
  if (is_unary(op)) return context.unary(op, parts.at(0), text);
  if (is_binary(op)) return context.binary(op, parts.at(0), parts.at(1), text);
  switch (op) {
    case Op::Literal:
      return context.literal({type, bits}, text);
    case Op::Var:
      return context.var(text, type);
    case Op::Load:
      return context.load(text, type, parts);
    case Op::Cast:
      return context.cast(type, parts.at(0));
    case Op::Select:
      return context.select(parts.at(0), parts.at(1), parts.at(2));
    case Op::Call:
      if (function == function_info(Function::BitCast).name) return context.call(Function::BitCast, type, parts);
      if (const auto callee = find_callee(function)) return context.call(callee->function, type, parts, text);
      throw Error("there is no function '" + function + "'");
    case Op::Extern:
      return bits != 0 ? context.pure_call(text, type, parts) : context.extern_call(text, type, parts);
    default:
      return context.verbatim(text, type, parts);
  }
}

Node node_of_rows(const std::vector<Row>& rows) {
  const auto tree = std::make_shared<Tree>(Dialect::Plain);
  std::vector<Expr> made;
  made.reserve(rows.size());
  for (const Row& row : rows) made.push_back(expr_of(tree->context, row, made));
  return detached({tree, made.at(made.size() - 1)});
}

void bind_operators(nb::class_<Node>& expr) {
  const auto define = [&](const std::string& name, Op op, bool is_reflected) {
    expr.def(("__" + name + "__").c_str(),
             [op, is_reflected](const Node& self, nb::handle other) {
               return apply_operator(op, self, other, is_reflected);
             },
             nb::is_operator());
  };
  const std::initializer_list<std::pair<std::string, Op>> operators = {
      {"add", Op::Add},      {"sub", Op::Sub},    {"mul", Op::Mul},  {"truediv", Op::Div}, {"floordiv", Op::FloorDiv},
      {"mod", Op::FloorMod}, {"and", Op::BitAnd}, {"or", Op::BitOr}, {"xor", Op::BitXor},  {"lshift", Op::Shl},
      {"rshift", Op::Shr},   {"lt", Op::Lt},      {"le", Op::Le},    {"gt", Op::Gt},       {"ge", Op::Ge}};
  for (const auto& [name, op] : operators) {
    define(name, op, false);
    if (!is_comparison(op)) define("r" + name, op, true);
  }
  expr.def("__neg__", [](const Node& self) { return unary(Op::Neg, self); })
      .def("__pos__", [](nb::object self) { return self; })
      .def("__invert__",
           [](const Node& self) { return unary(self.expr.type() == Type::Bool ? Op::Not : Op::BitNot, self); })
      .def("__abs__", absolute)
      .def("__pow__", power, nb::is_operator())
      .def("__divmod__",
           [](const Node& self, nb::handle other) {
             const Operand divisor = operand_of(other);
             return nb::make_tuple(binary(Op::FloorDiv, self, divisor), binary(Op::FloorMod, self, divisor));
           })
      .def("__rdivmod__",
           [](const Node& self, nb::handle other) {
             const Operand dividend = operand_of(other);
             return nb::make_tuple(binary(Op::FloorDiv, dividend, self), binary(Op::FloorMod, dividend, self));
           })
      .def("__bool__", truth_of);
}

}  // namespace

Node node_from(nb::handle given, Type beside) {
  const Operand operand = operand_of(given);
  if (const Node* node = std::get_if<Node>(&operand)) return *node;
  Workspace& workspace = Workspace::open();
  return workspace.node(place(workspace, operand, beside));
}

std::vector<Node> nodes_from(nb::handle given) {
  if (!nb::isinstance<nb::iterable>(given)) return {node_from(given)};
  std::vector<Node> nodes;
  for (const nb::handle item : given) nodes.push_back(node_from(item));
  return nodes;
}

void bind_building(nb::module_& module, nb::class_<Node>& expr) {
  bind_operators(expr);
  expr.def("__getstate__", rows_of).def("__setstate__", [](Node* self, const std::vector<Row>& rows) {
    new (self) Node(node_of_rows(rows));
  });
  module.def("var", [](const std::string& name, const std::string& type) {
    Workspace& workspace = Workspace::open();
    return workspace.node(workspace.context().var(name, known_type(type)));
  });
  module.def("unbounded_var", [](std::size_t number) {
    Workspace& workspace = Workspace::open();
    return workspace.node(unbounded_var(workspace.context(), number));
  });
  module.def("cast", [](nb::handle given, const std::string& type) {
    const Node operand = node_from(given);
    Workspace& workspace = Workspace::open();
    return workspace.node(converted(workspace.context(), workspace.adopt(operand), known_type(type)));
  });
  module.def("binary", [](const std::string& op, nb::handle a, nb::handle b) {
    return binary(op_named(op), operand_of(a), operand_of(b));
  });
  module.def("const", constant, nb::arg(), nb::arg().none());
  module.def("as_expr", [](nb::handle given) { return node_from(given); });
  module.def("select", select);
  module.def("load", load);
}

}  // namespace tc::python
