#include <tc/tests/differential/calls.h>

#include <algorithm>
#include <utility>

namespace tc::differential {
namespace {

class CallReplacer {
 public:
  explicit CallReplacer(Context& context) : context_(context) {}

  void replace_in(std::vector<Stmt>& stmts) {
    std::vector<Stmt> outer = std::exchange(written_, {});
    for (Stmt& stmt : stmts) {
      std::visit([this](auto& node) { visit(node); }, stmt.node);
      written_.push_back(std::move(stmt));
    }
    stmts = std::exchange(written_, std::move(outer));
  }

 private:
  void visit(Block& block) { replace_in(block.stmts); }
  void visit(Wrapper& wrapper) { visit(wrapper.body); }
  void visit(PolyFor& loop) { visit(loop.body); }
  void visit(Allocate& /*local*/) {}
  void visit(Let& let) { compute_all({&let.value}); }
  void visit(Evaluate& statement) { compute_all({&statement.value}); }
  void visit(Assume& fact) { compute_all({&fact.condition}); }

  void visit(FunctionDef& function) {
    function.parameters.push_back({call_log().name, Type::UInt64, std::vector{context_.integer(Type::Int32, 2)}});
    visit(function.body);
  }

  void visit(For& loop) {
    compute_all({&loop.begin, &loop.end});
    visit(loop.body);
  }

  void visit(If& branch) {
    compute_all({&branch.condition});
    visit(branch.then);
    if (branch.otherwise) visit(*branch.otherwise);
  }

  void visit(Store& store) {
    std::vector<Expr> indices(store.target.operands().begin(), store.target.operands().end());
    std::vector<Expr*> parts = {&store.value};
    for (Expr& index : indices) parts.push_back(&index);
    compute_all(parts);
    store.target = context_.with_operands(store.target, indices);
  }

  void visit(ScheduleBlock& block) {
    std::vector<Expr*> values;
    values.reserve(block.bindings.size());
    for (Binding& binding : block.bindings) values.push_back(&binding.value);
    compute_all(values);
    visit(block.body);
  }

  void compute_all(const std::vector<Expr*>& parts) {
    if (std::ranges::none_of(parts, [](const Expr* part) { return *part && part->has_extern(); })) return;
    for (Expr* part : parts) *part = compute(*part, context_.boolean(true));
  }

  /// Writes statements that evaluate `e` if `reached` holds, and returns a variable with its value.
  Expr compute(Expr e, Expr reached) {
    if (e.has_extern()) {
      std::vector<Expr> operands;
      for (const Expr operand : e.operands()) {
        const bool is_guarded = is_lazy(e.op()) && !operands.empty();
        const bool on_true = operands.size() == 1 && e.op() != Op::Or;
        const Expr guard = is_guarded ? context_.binary(on_true ? Op::Ne : Op::Eq, operands[0], context_.boolean(false))
                                      : context_.boolean(true);
        operands.push_back(compute(operand, context_.binary(Op::And, reached, guard)));
      }
      e = e.op() == Op::Extern ? call(e, operands, reached) : context_.with_operands(e, operands);
    }
    const Expr name = context_.var("part" + std::to_string(names_++), e.type());
    written_.push_back({Let{name, context_.select(reached, e, context_.boolean(false))}});
    return name;
  }

  Expr call(Expr callee, const std::vector<Expr>& arguments, Expr reached) {
    const Expr count = cell(call_log().name, Type::UInt64, 0);
    const Expr checksum = cell(call_log().name, Type::UInt64, 1);
    Block effects;
    const auto store = [&](Expr target, Expr value) { effects.stmts.push_back({Store{target, value}}); };
    const auto log = [&](Expr value) {
      const Expr shifted = context_.binary(Op::Mul, checksum, number(1000003));
      store(checksum, context_.binary(Op::Add, shifted, context_.cast(Type::UInt64, value)));
    };
    const auto small = [&](Type type, int modulus) {
      const Expr digit = context_.binary(Op::Mod, context_.binary(Op::Mul, count, number(5)), number(modulus));
      return context_.binary(Op::Sub, context_.cast(type, digit), context_.integer(Type::Int32, 3));
    };
    store(count, context_.binary(Op::Add, count, number(1)));
    std::int64_t letters = 0;
    for (const char letter : callee.text()) letters += letter;
    log(number(letters));
    for (const Expr argument : arguments) log(argument);
    store(cell("A", Type::Int32, 0), small(Type::Int32, 13));
    store(cell("A", Type::Int32, 1), small(Type::Int32, 7));
    store(cell("F", Type::Float32, 0), small(Type::Float32, 9));
    written_.push_back({If{reached, std::move(effects)}});
    return small(callee.type(), 11);
  }

  Expr number(std::int64_t value) { return context_.integer(Type::UInt64, value); }

  Expr cell(std::string_view buffer, Type type, int at) {
    return context_.load(buffer, type, std::vector{context_.integer(Type::Int32, at)});
  }

  Context& context_;
  /// The statements of the present block so far.
  std::vector<Stmt> written_;
  int names_ = 0;
};

}  // namespace

void replace_calls(Context& context, Program& program) { CallReplacer(context).replace_in(program.stmts); }

}  // namespace tc::differential
