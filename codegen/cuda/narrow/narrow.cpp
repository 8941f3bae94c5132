#include <tc/codegen/cuda/narrow/narrow.h>

#include <algorithm>

#include <tc/codegen/cuda/narrow/terms.h>
#include <tc/codegen/survey.h>
#include <tc/ir/support/deep_stack.h>

namespace tc::cuda {
namespace {

/// Narrows a copy of a kernel in place.
class Narrower {
 public:
  explicit Narrower(Context& context) : context_(context) {}

  std::optional<Narrowed> run(Kernel kernel) {
    const std::vector<Stmt> sizes = declare_scalars(kernel);
    declare_buffers(kernel);
    terms_.narrowed_count = 0;
    edit(kernel.body);
    if (terms_.narrowed_count == 0) return std::nullopt;
    kernel.body.stmts.insert(kernel.body.stmts.begin(), sizes.begin(), sizes.end());
    return Narrowed{std::move(kernel), tests_.condition()};
  }

 private:
  using VariableScope = ScopedMap<std::string_view, Term>::Scope;
  using BufferScope = ScopedMap<std::string, std::vector<Expr>>::Scope;

  /// Returns a let for the int32 copy of each size.
  std::vector<Stmt> declare_scalars(const Kernel& kernel) {
    const std::set<std::string_view> sizes = size_names(kernel);
    std::vector<Stmt> lets;
    for (const KernelParameter& parameter : kernel.parameters) {
      if (parameter.shape) continue;
      const Expr var = context_.var(parameter.name, parameter.type);
      if (!is_index(parameter.type) || !sizes.contains(parameter.name)) {
        terms_.variables.add(var.text(), {var, Range::of(parameter.type)});
        continue;
      }
      // No name in a text has a `#`, so nothing shadows this one where an offset needs it.
      const Expr copy = context_.var(parameter.name + "#32", Type::Int32);
      lets.push_back({Let{copy, terms_.in_type(var, Type::Int32)}, kernel.location});
      terms_.variables.add(var.text(), {copy, tests_.add_size(var)});
    }
    return lets;
  }

  void declare_buffers(const Kernel& kernel) {
    for (const KernelParameter& parameter : kernel.parameters) {
      if (!parameter.shape || !(parameter.read || parameter.written)) continue;
      std::vector<Expr> extents;
      Range size = Range::exactly(1);
      for (const Expr extent : *parameter.shape) {
        const Term term = terms_.of(extent, Type::Int64);
        size = result_range(Op::Mul, Type::Int64, size, term.range);
        extents.push_back(terms_.in_type(term.value, Type::Int32));
      }
      tests_.expect(size.most);
      // Code generation sees to a constant shape. A size that is no name of ours could be shadowed.
      const bool is_constant = size.low == size.high;
      if (!is_constant && extents.size() > 1 && are_over_sizes(extents) && tests_.admit(size)) {
        terms_.extents.add(parameter.name, std::move(extents));
      }
    }
  }

  static bool are_over_sizes(const std::vector<Expr>& extents) {
    return std::ranges::all_of(parts_of(extents),
                               [](Expr part) { return part.op() != Op::Var || part.text().ends_with("#32"); });
  }

  /// Makes `var` one of `type` that lies in `range`.
  void declare(Expr& var, Type type, const Range& range) {
    if (terms_.variables.find(var.text()) != nullptr) terms_.guards.forget_all();
    var = context_.var(var.text(), type);
    terms_.variables.add(var.text(), {var, range});
  }

  void edit(Block& block) {
    const VariableScope variables(terms_.variables);
    const BufferScope buffers(terms_.extents);
    const Guards::Scope guards(terms_.guards);
    for (Stmt& stmt : block.stmts) std::visit([this](auto& node) { this->edit(node); }, stmt.node);
  }

  void edit(For& loop) {
    const VariableScope scope(terms_.variables);
    edit_heading(loop);
    edit(loop.body);
  }

  [[gnu::noinline]] void edit_heading(For& loop) {
    const Term begin = terms_.of(loop.begin, loop.var.type());
    const Term end = terms_.of(loop.end, loop.var.type());
    const Type type = begin.is_int32() && end.is_int32() ? Type::Int32 : loop.var.type();
    terms_.narrowed_count += type != loop.var.type() ? 1 : 0;
    loop.begin = terms_.in_type(begin.value, type);
    loop.end = terms_.in_type(end.value, type);
    declare(loop.var, type, between(begin.range, end.range));
  }

  void edit(PolyFor& loop) {
    const VariableScope scope(terms_.variables);
    loop.begin = terms_.value_of(loop.begin);
    declare(loop.var, loop.var.type(), Range::of(loop.var.type()));
    loop.condition = terms_.value_of(loop.condition);
    loop.step = terms_.in_type(terms_.value_of(loop.step), loop.step.type());
    edit(loop.body);
  }

  void edit(If& branch) {
    const Expr condition = branch.condition;
    branch.condition = terms_.value_of(condition);
    edit_under(condition, true, branch.then);
    if (branch.otherwise) edit_under(condition, false, *branch.otherwise);
  }

  void edit_under(Expr condition, bool truth, Block& block) {
    const Guards::Scope scope(terms_.guards);
    terms_.assume(condition, truth);
    edit(block);
  }

  [[gnu::noinline]] void edit(Let& let) {
    if (!let.value) return declare(let.var, let.var.type(), Range::of(let.var.type()));
    const Term term = terms_.of(let.value, let.var.type());
    let.value = term.value;
    let.type_spelling.clear();
    declare(let.var, term.value.type(), term.range);
  }

  void edit(ScheduleBlock& block) {
    const VariableScope scope(terms_.variables);
    std::vector<Term> values;
    values.reserve(block.bindings.size());
    for (const Binding& binding : block.bindings) values.push_back(terms_.of(binding.value, binding.var.type()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      block.bindings[i].value = values[i].value;
      declare(block.bindings[i].var, values[i].value.type(), values[i].range);
    }
    edit(block.body);
  }

  void edit(Allocate& allocation) {
    for (Expr& extent : allocation.buffer.shape) extent = terms_.value_of(extent);
    terms_.extents.add(allocation.buffer.name, {});
  }

  void edit(Store& store) {
    store.value = terms_.value_of(store.value);
    store.target = terms_.value_of(store.target);
  }

  void edit(Assume& assume) {
    // An assumption computes nothing, so it alone is no reason for another entry.
    const std::size_t count = terms_.narrowed_count;
    const Expr condition = assume.condition;
    assume.condition = terms_.value_of(condition);
    terms_.assume(condition, true);
    terms_.narrowed_count = count;
  }

  void edit(Evaluate& evaluate) { evaluate.value = terms_.value_of(evaluate.value); }
  void edit(FunctionDef& function) { edit(function.body); }
  void edit(Wrapper& wrapper) { edit(wrapper.body); }

  Context& context_;
  SizeTests tests_{context_};
  Terms terms_{context_, tests_};
};

}  // namespace

bool Narrowed::serves(const Valuation& scalars) const {
  return !condition || evaluate(condition, scalars).value == Value::boolean(true);
}

std::optional<Narrowed> narrow(Context& context, const Kernel& kernel) {
  std::optional<Narrowed> narrowed;
  with_stack_for(nesting_depth(kernel), [&] { narrowed = Narrower(context).run(kernel); });
  return narrowed;
}

std::int64_t least_value(const Kernel& kernel, Expr extent) {
  Context context;
  SizeTests tests(context);
  Terms terms(context, tests);
  const auto minimums = assumed_minimums(kernel);
  // With no size declared, no range rests on a test.
  for (const KernelParameter& parameter : kernel.parameters) {
    Range range = Range::of(parameter.type);
    if (const auto found = minimums.find(parameter.name); found != minimums.end()) {
      range.low = std::min<Wide>(found->second, range.high);
    }
    terms.variables.add(parameter.name, {context.var(parameter.name, parameter.type), range});
  }
  Wide least = 0;
  with_stack_for(extent.depth(), [&] { least = terms.of(extent, Type::Int64).range.low; });
  return static_cast<std::int64_t>(least);
}

}  // namespace tc::cuda
