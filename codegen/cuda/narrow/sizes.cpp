#include <tc/codegen/cuda/narrow/sizes.h>

#include <algorithm>

#include <tc/codegen/survey.h>

namespace tc::cuda {
namespace {

/// Beyond this many, tests are joined where they can be.
constexpr std::size_t kMostTests = 6;

/// Notes what `n >= 1`, `0 < n` and the like say.
void note_minimum(Expr fact, std::map<std::string_view, std::int64_t>& minimums) {
  const Op op = fact.op();
  if (!is_ordering(op) || !is_index(operand_type(fact))) return;
  const bool larger_first = op == Op::Gt || op == Op::Ge;
  const Expr larger = fact[larger_first ? 0 : 1];
  const std::optional<std::int64_t> smaller = constant_integer(fact[larger_first ? 1 : 0]);
  if (larger.op() != Op::Var || !smaller) return;
  const std::int64_t least = std::min(*smaller, kInt32Max) + (op == Op::Lt || op == Op::Gt ? 1 : 0);
  if (least >= 1) minimums[larger.text()] = std::max(minimums[larger.text()], least);
}

/// The sum of the coefficients of the terms that hold a size.
double growth(const Magnitude& bound) { return bound.at(1) - bound.at(0); }

bool can_pass(const Magnitude& test) { return test.at(1) <= static_cast<double>(kInt32Max); }

}  // namespace

std::map<std::string_view, std::int64_t> assumed_minimums(const Kernel& kernel) {
  std::vector<Expr> facts;
  for (const Stmt& stmt : kernel.body.stmts) {
    if (stmt.as<Assume>() == nullptr) break;
    facts.push_back(stmt.as<Assume>()->condition);
  }
  std::map<std::string_view, std::int64_t> minimums;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.is_implicit_size) minimums[parameter.name] = 0;
  }
  std::set<std::uint32_t> seen;
  while (!facts.empty()) {
    const Expr fact = facts.back();
    facts.pop_back();
    if (!seen.insert(fact.id()).second) continue;
    if (fact.op() == Op::And) facts.insert(facts.end(), fact.operands().begin(), fact.operands().end());
    note_minimum(fact, minimums);
  }
  return minimums;
}

std::set<std::string_view> size_names(const Kernel& kernel) {
  std::vector<Expr> roots;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.shape) roots.insert(roots.end(), parameter.shape->begin(), parameter.shape->end());
  }
  for (const Expr extent : kernel.launch.extents) {
    if (extent) roots.push_back(extent);
  }
  std::set<std::string_view> names;
  for (const auto& minimum : assumed_minimums(kernel)) names.insert(minimum.first);
  for (const Expr part : parts_of(roots)) {
    if (part.op() == Op::Var && is_index(part.type())) names.insert(part.text());
  }
  return names;
}

Range SizeTests::add_size(Expr parameter) {
  const Magnitude itself = Magnitude::size(sizes_.size());
  sizes_.push_back(parameter);
  if (parameter.type() != Type::Int32) add_test(itself);
  return {1, kInt32Max, itself, itself};
}

void SizeTests::expect(const Magnitude& elements) {
  constexpr double kSlack = 8;
  const Magnitude bound = elements.rounded_up();
  if (bound.known()) largest_coefficient_ = std::max(largest_coefficient_, kSlack * growth(bound));
}

bool SizeTests::admit(Range& range) {
  if (range.lies_in(Type::Int32)) return true;
  const Magnitude bound = range.most.rounded_up();
  // One term such as `i * 1103515245` had better stay wide than keep all real sizes from the 32-bit entry.
  if (!can_pass(bound) || growth(bound) > largest_coefficient_) return false;
  if (!bound.is_constant()) add_test(bound);
  const Wide end = bound.is_constant() ? static_cast<Wide>(bound.at(1)) : kInt32Max;
  range.low = std::clamp(range.low, -end, end);
  range.high = std::clamp(range.high, -end, end);
  return true;
}

void SizeTests::add_test(const Magnitude& bound) {
  if (std::ranges::any_of(tests_, [&](const Magnitude& test) { return test.covers(bound); })) return;
  std::erase_if(tests_, [&](const Magnitude& test) { return bound.covers(test); });
  if (tests_.size() >= kMostTests) {
    if (Magnitude both = join(tests_.back(), bound); can_pass(both)) {
      tests_.back() = std::move(both);
      return;
    }
  }
  tests_.push_back(bound);
}

// All the factors and terms are whole and at least 1. So float64 is exact until it passes 2^53, and never comes back.
Expr SizeTests::as_float(const Magnitude& bound) const {
  const auto combined = [&](Op op, Expr a, Expr b) { return a ? context_.binary(op, a, b) : b; };
  Expr sum;
  for (auto term = bound.terms().rbegin(); term != bound.terms().rend(); ++term) {
    Expr product;
    for (const auto& [size, power] : term->first) {
      for (int i = 0; i < power; ++i) product = combined(Op::Mul, product, context_.cast(Type::Float64, sizes_[size]));
    }
    const auto coefficient = static_cast<double>(term->second.numerator());
    if (!product || coefficient != 1) {
      product = combined(Op::Mul, product, context_.literal(Value::real(Type::Float64, coefficient)));
    }
    sum = combined(Op::Add, sum, product);
  }
  return sum;
}

Expr SizeTests::condition() const {
  Expr all;
  const auto require = [&](Expr test) { all = all ? context_.binary(Op::And, all, test) : test; };
  for (const Expr size : sizes_) require(context_.binary(Op::Ge, size, context_.integer(size.type(), 1)));
  const Expr limit = context_.literal(Value::real(Type::Float64, kInt32Max));
  for (const Magnitude& test : tests_) require(context_.binary(Op::Le, as_float(test), limit));
  return all;
}

}  // namespace tc::cuda
