#include <tc/ir/analysis/linear_form.h>

#include <algorithm>
#include <bit>
#include <limits>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {
namespace {

/// Leaves room for the callers to add and negate a few.
constexpr std::int64_t kLargestNumber = std::int64_t{1} << 56;

constexpr std::size_t kLargestTerm = 200;

bool add_product(std::int64_t& total, std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  return !__builtin_mul_overflow(a, b, &product) && !__builtin_add_overflow(total, product, &total) &&
         total > -kLargestNumber && total < kLargestNumber;
}

bool computes_on_indices(Expr e) {
  return std::ranges::all_of(e.operands(), [](Expr operand) { return is_index(operand.type()); });
}

bool add_part(LinearForm& form, Expr e, std::int64_t scale) {
  e = without_widening(e);
  if (const std::optional<std::int64_t> number = constant_in(e)) return add_product(form.constant, *number, scale);
  if (computes_on_indices(e)) {
    if (e.op() == Op::Neg) return add_part(form, e[0], -scale);
    if (e.op() == Op::Add || e.op() == Op::Sub) {
      return add_part(form, e[0], scale) && add_part(form, e[1], e.op() == Op::Add ? scale : -scale);
    }
    for (std::size_t i = 0; i < 2 && e.op() == Op::Mul; ++i) {
      std::int64_t scaled = 0;
      if (const auto number = constant_in(e[i]))
        return add_product(scaled, *number, scale) && add_part(form, e[1 - i], scaled);
    }
  }
  std::int64_t coefficient = form.take(e);
  if (!add_product(coefficient, scale, 1)) return false;
  if (coefficient != 0) form.terms.emplace_back(e, coefficient);
  return true;
}

bool multiply(Product& product, Expr e) {
  e = without_widening(e);
  if (e.op() == Op::Mul && computes_on_indices(e)) return multiply(product, e[0]) && multiply(product, e[1]);
  const std::optional<std::int64_t> number = constant_in(e);
  if (!number) product.factors.push_back(e);
  return is_index(e.type()) && !__builtin_mul_overflow(product.coefficient, number.value_or(1), &product.coefficient);
}

}  // namespace

bool LinearForm::add(Expr e, std::int64_t scale) {
  return is_index(e.type()) && printed_size(e, kLargestTerm) < kLargestTerm && add_part(*this, e, scale);
}

std::int64_t LinearForm::take(Expr term) {
  const auto found = std::ranges::find(terms, term, &std::pair<Expr, std::int64_t>::first);
  if (found == terms.end()) return 0;
  const std::int64_t coefficient = found->second;
  terms.erase(found);
  return coefficient;
}

Expr LinearForm::to_expr(Context& context, Type type) const {
  const auto is_wide = [](std::int64_t number) { return std::abs(number) > std::numeric_limits<std::int32_t>::max(); };
  const auto has_wide_part = [&](const auto& term) { return term.first.type() == Type::Int64 || is_wide(term.second); };
  if (is_wide(constant) || std::ranges::any_of(terms, has_wide_part)) type = Type::Int64;
  Expr sum = context.integer(type, constant);
  for (const auto& [term, coefficient] : terms) {
    Expr part = converted(context, term, type);
    const std::int64_t size = std::abs(coefficient);
    if (size != 1) part = context.binary(Op::Mul, part, context.integer(type, size));
    sum = context.binary(coefficient > 0 ? Op::Add : Op::Sub, sum, part);
  }
  return sum;
}

std::optional<Product> Product::of(Expr e) {
  Product product;
  if (printed_size(e, kLargestTerm) == kLargestTerm || !multiply(product, e) || product.coefficient < 1)
    return std::nullopt;
  const bool fits = e.type() == Type::Int64 || product.coefficient <= std::numeric_limits<std::int32_t>::max();
  return fits ? std::optional(std::move(product)) : std::nullopt;
}

std::optional<Product> Product::over(const Product& divisor) const {
  if (coefficient % divisor.coefficient != 0) return std::nullopt;
  Product quotient{factors, coefficient / divisor.coefficient};
  for (const Expr factor : divisor.factors) {
    const auto found = std::ranges::find(quotient.factors, factor);
    if (found == quotient.factors.end()) return std::nullopt;
    quotient.factors.erase(found);
  }
  return quotient;
}

Expr Product::to_expr(Context& context, Type type) const {
  Expr whole;
  for (const Expr factor : factors) {
    whole = whole ? context.binary(Op::Mul, whole, factor) : converted(context, factor, type);
  }
  const Expr scale = context.integer(type, coefficient);
  if (!whole) return scale;
  return coefficient == 1 ? whole : context.binary(Op::Mul, whole, scale);
}

std::optional<std::int64_t> trips_of(const For& loop) {
  LinearForm trips;
  return trips.add(loop.end, 1) && trips.add(loop.begin, -1) && trips.terms.empty() ? std::optional(trips.constant)
                                                                                    : std::nullopt;
}

Stride stride_of(Expr cell, Expr var) {
  const auto moves = [names = NameSet{var.text()}](Expr e) { return mentions_any(e, names); };
  const Operands indices = cell.operands();
  const Expr* first = std::ranges::find_if(indices, moves);
  if (first == indices.end()) return Stride::None;
  LinearForm last;
  const bool is_unit = first + 1 == indices.end() && last.add(*first, 1) && last.take(var) == 1 &&
                       std::ranges::none_of(last.terms, moves, &std::pair<Expr, std::int64_t>::first);
  return is_unit ? Stride::Unit : Stride::Other;
}

Expr divisor_of(Context& context, Expr e) {
  if (!is_index(e.type()) || e.operands().size() != 2) return {};
  if (is_division(e.op())) return e[1];
  const std::int64_t number = constant_in(e[1]).value_or(0);
  if (e.op() == Op::Shr && number > 0 && number < 31) return context.integer(Type::Int32, std::int64_t{1} << number);
  const bool is_mask = number > 0 && number < (1 << 30) && std::has_single_bit(static_cast<std::uint64_t>(number) + 1);
  return e.op() == Op::BitAnd && is_mask ? context.integer(Type::Int32, number + 1) : Expr();
}

}  // namespace tc
