#include <tc/rules/synthesis/vocabulary.h>

#include <algorithm>
#include <map>
#include <set>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/operations.h>

namespace tc::synthesis {
namespace {

constexpr std::size_t kMostCombinedLiterals = 6;
constexpr std::size_t kMostLiterals = 48;

template <class Item>
void add_once(std::vector<Item>& all, const Item& one) {
  if (std::ranges::count(all, one) == 0) all.push_back(one);
}

std::vector<Operation> operations_for(Operands parts, const std::set<Type>& types) {
  const auto has = [&](auto test) { return std::ranges::any_of(parts, test, &Expr::op); };
  const bool has_bits = has(works_on_bits);
  const bool truncates = has([](Op op) { return op == Op::Div || op == Op::Mod; });
  const bool floors = has(is_floor) || has_bits;
  const bool has_truths = types.contains(Type::Bool);

  std::vector<Operation> operations;
  for (const Type type : types) {
    const auto add = [&](bool is_wanted, std::initializer_list<Op> ops) {
      for (const Op op : ops) {
        if (is_wanted && !(is_float(type) && needs_integers(op))) operations.push_back(Operation::of(op, type));
      }
    };
    using enum Op;
    const bool is_number = type != Type::Bool;
    add(!is_number, {Not, And, Or, Eq, Ne});
    add(is_number, {Neg, Add, Sub, Mul});
    add(is_number && (has_truths || has(is_min_or_max)), {Min, Max});
    add(is_number && has_truths, {Eq, Ne, Lt, Le});
    add(is_number && truncates, {Div, Mod});
    // Where only a select tells them apart, a floor is one operation for several.
    add(is_signed(type) && (floors || (truncates && has(is_lazy))), {FloorDiv, FloorMod});
    add(is_number && has_bits, {BitAnd, BitOr, BitXor, BitNot, Shl, Shr});
  }
  for (const Expr e : parts) {
    if (e.op() == Op::Neg && (has(is_min_or_max) || has(is_lazy)))
      add_once(operations, {Op::Call, e.type(), e.type(), Function::Abs});
    if ((e.op() == Op::Call || e.op() == Op::Cast) && e.operands().size() <= 2) add_once(operations, Operation::of(e));
  }
  return operations;
}

void add_combinations(Context& context, Operands literals, std::vector<Expr>& more) {
  const auto add = [&](Op op, Expr a, Expr b) {
    const Cell value = Operation::of(op, a.type())(a.value().as_int(), b.value().as_int());
    if (value != kNoValue && more.size() < kMostLiterals) add_once(more, context.integer(a.type(), value));
  };
  for (const Expr a : literals) {
    const Expr one = number_in(context, a.type(), 1);
    add(Op::Sub, a, one);
    add(Op::Add, a, one);
    add(Op::Neg, a, a);
    add(is_float(a.type()) ? Op::Div : Op::Sub, one, a);
  }
  for (const Op op : {Op::Mul, Op::Div, Op::Add, Op::Sub}) {
    for (const Expr a : literals) {
      for (const Expr b : literals) {
        if (a.type() == b.type()) add(op, a, b);
      }
    }
  }
}

}  // namespace

Expr number_in(Context& context, Type type, std::int64_t number) {
  return context.literal(convert(Value::integer(Type::Int64, number), type).value_or(Value{type, 0}));
}

Vocabulary vocabulary_of(Context& context, Expr term, Expr facts, const Column& values, bool may_branch) {
  const std::vector<Expr> parts = parts_of(term);
  std::set<Type> types;
  std::vector<Expr> literals;
  Vocabulary vocabulary;
  for (const Expr e : parts) {
    types.insert(e.type());
    if (e != term) vocabulary.leaves.push_back(e);
    if (e.op() == Op::Literal && e.type() != Type::Bool && literals.size() < kMostCombinedLiterals)
      literals.push_back(e);
  }
  if (may_branch) types.insert(Type::Bool);
  for (const Type type : types) {
    add_once(vocabulary.leaves, number_in(context, type, 0));
    add_once(vocabulary.leaves, number_in(context, type, 1));
    for (const int number : {-1, 2}) add_once(vocabulary.more_literals, number_in(context, type, number));
  }
  vocabulary.operations = operations_for(parts, types);

  std::map<Cell, std::size_t> counts;
  for (const Cell value : values) ++counts[value];
  for (const auto& [value, count] : counts) {
    if (count * 8 >= values.size()) add_once(vocabulary.more_literals, context.integer(term.type(), value));
  }
  for (const Expr e : parts) {
    const bool shifts_by_literal = is_shift(e.op()) && e[1].op() == Op::Literal && e[1].value().bits < 31;
    if (shifts_by_literal) add_once(literals, number_in(context, e.type(), std::int64_t{1} << e[1].value().bits));
  }
  for (const Expr literal : literals) add_once(vocabulary.more_literals, literal);
  add_combinations(context, literals, vocabulary.more_literals);
  for (const Expr e : facts ? parts_of(facts) : std::vector<Expr>()) {
    if (e.op() == Op::Literal && types.contains(e.type()) && vocabulary.more_literals.size() < kMostLiterals)
      add_once(vocabulary.more_literals, e);
  }
  return vocabulary;
}

}  // namespace tc::synthesis
