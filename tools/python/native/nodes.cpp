// Expressions, statements and programs, as Python reads them.
#include <nanobind/stl/optional.h>

#include <array>

#include <tc/egraph/program_cost.h>
#include <tc/ir/text/loop_kinds.h>
#include <tc/ir/text/printer.h>
#include <tc/tools/python/native/bindings.h>

namespace tc::python {
namespace {

nb::object node_of(const std::shared_ptr<const Tree>& tree, Expr e) { return e ? nb::cast(Node{tree, e}) : nb::none(); }

nb::tuple nodes_of(const std::shared_ptr<const Tree>& tree, Operands exprs) {
  return tuple_of(exprs, [&](Expr e) { return node_of(tree, e); });
}

nb::object text_of(const std::string& text) { return to_python(text); }

/// Makes instances of the classes of `tc_rewrite.ir`.
class StatementMaker {
 public:
  explicit StatementMaker(std::shared_ptr<const Tree> tree) : tree_(std::move(tree)) {}

  nb::tuple all(const std::vector<Stmt>& stmts) const {
    return tuple_of(stmts, [this](const Stmt& stmt) {
      return std::visit([this](const auto& node) { return this->one(node); }, stmt.node);
    });
  }

 private:
  nb::object one(const Block& block) const { return make("Block", block); }
  nb::object one(const For& loop) const {
    const std::string kind(loop.kind == LoopKind::Plain ? "plain" : text::loop_kind_name(loop.kind));
    return make("For", loop.var, loop.begin, loop.end, kind, loop.argument, loop.body);
  }
  nb::object one(const PolyFor& loop) const {
    return make("PolyFor", loop.var, loop.begin, loop.condition, loop.step, nb::bool_(loop.parallel), loop.body);
  }
  nb::object one(const If& branch) const {
    return make("If", branch.condition, branch.then, branch.otherwise ? field(*branch.otherwise) : nb::tuple());
  }
  nb::object one(const Let& let) const { return make("Let", let.var, let.value); }
  nb::object one(const Allocate& local) const {
    const Buffer& buffer = local.buffer;
    return make("Allocate", buffer.name, to_python(type_name(buffer.element)), nodes_of(tree_, buffer.shape),
                nb::bool_(local.shared));
  }
  nb::object one(const Store& store) const { return make("Store", store.target, store.value); }
  nb::object one(const Evaluate& evaluation) const { return make("Evaluate", evaluation.value); }
  nb::object one(const Assume& assumption) const { return make("Assume", assumption.condition); }
  nb::object one(const ScheduleBlock& block) const {
    const auto binding = [this](const Binding& each) { return make("Binding", each.var, each.value); };
    return make("ScheduleBlock", block.name, tuple_of(block.bindings, binding), tuple_of(block.annotations, text_of),
                block.body);
  }
  nb::object one(const FunctionDef& function) const {
    const auto parameter = [this](const Parameter& each) {
      return classes_.attr("Parameter")(*parameter_fields(tree_, each));
    };
    return make("Function", function.name, tuple_of(function.parameters, parameter), function.body);
  }
  nb::object one(const Wrapper& wrapper) const { return make("Wrapper", wrapper.heading, wrapper.body); }

  template <class... Fields>
  nb::object make(const char* name, const Fields&... fields) const {
    return classes_.attr(name)(field(fields)...);
  }

  nb::object field(Expr e) const { return node_of(tree_, e); }
  nb::tuple field(const Block& block) const { return all(block.stmts); }
  static nb::object field(const std::string& text) { return to_python(text); }
  static nb::object field(const nb::object& made) { return made; }

  std::shared_ptr<const Tree> tree_;
  nb::module_ classes_ = nb::module_::import_("tc_rewrite.ir");
};

nb::object print(const Node& node) { return to_python(to_string(node.expr)); }

void bind_expr(nb::module_& module) {
  nb::class_<Node> expr(module, "Expr", nb::is_final(),
                        "A read-only expression. It is hashable, and equal to any other of the same structure.");
  bind_building(module, expr);
  expr.def_prop_ro("op",
                   [](const Node& node) {
                     const std::string_view name = op_info(node.expr.op()).name;
                     return nb::str(name.data(), name.size());
                   })
      .def_prop_ro("type", [](const Node& node) { return to_python(type_name(node.expr.type())); })
      .def_prop_ro("is_pure_call", [](const Node& node) { return node.expr.is_pure_call(); })
      .def_prop_ro("operands", [](const Node& node) { return nodes_of(node.tree, node.expr.operands()); })
      .def_prop_ro("name",
                   [](const Node& node) {
                     const std::string_view name = name_of(node.expr);
                     return name.empty() ? nb::none() : to_python(name);
                   })
      .def_prop_ro(
          "value",
          [](const Node& node) { return node.expr.op() == Op::Literal ? to_python(node.expr.value()) : nb::none(); })
      .def("__eq__", same_structure, nb::is_operator())
      .def("__hash__", [](const Node& node) { return node.tree->hash(node.expr) >> 3; })
      .def("__copy__", [](nb::object self) { return self; })
      .def("__deepcopy__", [](nb::object self, nb::handle /*memo*/) { return self; })
      .def("__str__", print)
      .def("__repr__", [](const Node& node) { return nb::str("<Expr {}>").format(print(node)); });
}

}  // namespace

nb::object to_python(Value value) {
  if (value.type == Type::Bool) return nb::bool_(value.bits != 0);
  if (is_float(value.type)) return nb::float_(value.as_double());
  if (is_signed(value.type)) return nb::int_(value.as_int());
  return is_unsigned(value.type) ? nb::object(nb::int_(value.bits)) : nb::none();
}

nb::tuple parameter_fields(const std::shared_ptr<const Tree>& tree, const Parameter& parameter) {
  return nb::make_tuple(to_python(parameter.name), to_python(type_name(parameter.type)),
                        parameter.shape ? nb::object(nodes_of(tree, *parameter.shape)) : nb::none());
}

void bind_nodes(nb::module_& module) {
  bind_expr(module);
  nb::class_<Unit>(module, "Unit", nb::is_final())
      .def("text", [](const Unit& unit) { return to_python(without_gil([&] { return to_string(unit.program); })); })
      .def("statements", [](const Unit& unit) { return StatementMaker(unit.tree).all(unit.program.stmts); })
      .def(
          "cost",
          [](const Unit& unit, std::optional<Target> target, bool weighted) {
            const ProgramCost cost = without_gil([&] { return cost_of(unit.program, target); });
            return weighted ? cost.weighted : cost.plain;
          },
          nb::arg("target").none(), nb::arg("weighted"));
}

}  // namespace tc::python
