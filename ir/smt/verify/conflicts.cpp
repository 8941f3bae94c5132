#include <tc/ir/smt/verify/conflicts.h>

#include <algorithm>

#include <tc/ir/smt/verify/definedness.h>
#include <tc/ir/smt/verify/names.h>
#include <tc/ir/transform/conditions.h>

namespace tc::smt {

Order::Order(const Nest& nest, std::size_t first_site, std::size_t second_site, const Variables& equal)
    : is_first_earlier(first_site < second_site), is_second_earlier(second_site < first_site) {
  const auto& around = nest.sites()[first_site].around;
  const auto& other = nest.sites()[second_site].around;
  for (std::size_t i = 0; i < std::min(around.size(), other.size()) && around[i] == other[i]; ++i) {
    const Nest::Site& site = nest.sites()[around[i].site];
    if (site.stmt->as<For>() != nullptr && !equal.contains(site.declared))
      levels.push_back({site.declared, is_parallel_loop(*site.stmt)});
  }
}

Expr Order::allows(Context& context, const Instance& first, Op op, const Instance& second) const {
  Expr holds = context.boolean(op == Op::Lt ? is_first_earlier : is_second_earlier);
  for (std::size_t i = levels.size(); i-- > 0;) {
    const Expr own = first(levels[i].counter);
    const Expr other = second(levels[i].counter);
    holds = context.binary(Op::Or, context.binary(levels[i].is_parallel ? Op::Ne : op, own, other),
                           conjoin(context, context.binary(Op::Eq, own, other), holds));
  }
  return holds;
}

Conflicts::Conflicts(Obligations& shared, const Nest& nest, std::size_t most_questions)
    : shared_(shared), context_(shared.context), nest_(nest), most_questions_(most_questions) {
  for (const Expr var : nest.variables()) primes_[var] = context_.var(std::string(var.text()) + "'", var.type());
}

Conflicts::Meeting Conflicts::meeting_of(const Use& first, const Use& second) {
  const Coordinates coordinates = coordinates_of(first, second);
  Expr holds = conjoin(context_, is_made(first), primed(is_made(second)));
  for (const auto& [own, other] : coordinates)
    holds = conjoin(context_, holds, context_.binary(Op::Eq, own, primed(other)));
  return {holds, equal_where_they_meet(coordinates)};
}

Expr Conflicts::allows(const Order& order, Op op) {
  return order.allows(context_, std::identity(), op, [this](Expr counter) { return primed(counter); });
}

/// The bound of a single index is left out: it seldom helps, and is often a product.
Expr Conflicts::is_made(const Use& use) {
  if (use.cell.operands().size() == 1) return use.domain;
  return conjoin(context_, use.domain, Definedness(context_, shared_.buffers).in_bounds(use.cell));
}

Conflicts::Coordinates Conflicts::coordinates_of(const Use& first, const Use& second) {
  const Expr a = first.cell;
  const Expr b = second.cell;
  Coordinates pairs;
  if (a.text() != b.text() || a.type() != b.type()) return pairs;
  for (const Expr counter : nest_.owners_of(a)) pairs.emplace_back(counter, counter);
  if (a.operands().size() == b.operands().size() && a.operands().size() != 1) {
    for (std::size_t i = 0; i < a.operands().size(); ++i) pairs.emplace_back(a[i], b[i]);
  } else if (const Expr left = offset_of(a), right = offset_of(b); left && right) {
    add_digits(first, left, second, right, pairs);
  }
  std::erase_if(pairs, [](const auto& pair) { return !is_index(pair.first.type()) || !is_index(pair.second.type()); });
  return pairs;
}

/// Takes two offsets apart at the symbolic extents, since Z3 is slow to see that such rows do not overlap.
void Conflicts::add_digits(const Use& first, Expr left, const Use& second, Expr right, Coordinates& pairs) {
  std::vector<Expr> extents = inner_extents_of(first.cell);
  for (Expr row; !extents.empty(); extents.pop_back()) {
    row = row ? context_.binary(Op::Mul, converted(context_, row, Type::Int64), extents.back()) : extents.back();
    const std::optional<Product> stride = Product::of(row);
    if (!stride || stride->factors.empty()) continue;
    const std::optional<Division> one = divided(first, left, *stride);
    const std::optional<Division> other = one ? divided(second, right, *stride) : std::nullopt;
    if (!other) continue;
    pairs.emplace_back(one->remainder, other->remainder);
    left = one->quotient;
    right = other->quotient;
    row = {};
  }
  pairs.emplace_back(left, right);
}

/// All but the first. Without several dimensions, they are read off the index: `m` and `n` in `(i * m + j) * n + k`.
std::vector<Expr> Conflicts::inner_extents_of(Expr cell) const {
  if (const std::span<const Expr> shape = shape_of(cell); shape.size() > 1) return {shape.begin() + 1, shape.end()};
  const auto varies = [&](Expr e) {
    return std::ranges::any_of(parts_of(e), [&](Expr part) { return primes_.contains(part); });
  };
  std::vector<Expr> extents;
  for (const Expr part : parts_of(cell)) {
    if (part.op() == Op::Mul && varies(part[0]) != varies(part[1])) extents.push_back(part[varies(part[0]) ? 1 : 0]);
  }
  return extents;
}

/// Empty if none is declared.
std::span<const Expr> Conflicts::shape_of(Expr cell) const {
  const auto buffer = shared_.buffers.find(without_version(cell.text()));
  return buffer == shared_.buffers.end() ? std::span<const Expr>() : buffer->second.shape;
}

/// `i * n + j` over `n` is `i` and `j`, if it is proved that `0 <= j < n` wherever the access is made.
std::optional<Conflicts::Division> Conflicts::divided(const Use& use, Expr offset, const Product& stride) {
  LinearForm sum;
  if (!sum.add(offset, 1)) return std::nullopt;
  LinearForm high;
  LinearForm low{.constant = sum.constant};
  for (const auto& [term, coefficient] : sum.terms) {
    const Expr scale = context_.integer(Type::Int64, std::abs(coefficient));
    std::optional<Product> part = Product::of(context_.binary(Op::Mul, term, scale));
    if (part) part = part->over(stride);
    if (!(part ? high.add(part->to_expr(context_, Type::Int64), coefficient > 0 ? 1 : -1) : low.add(term, coefficient)))
      return std::nullopt;
  }
  const Division division{high.to_expr(context_, Type::Int64), low.to_expr(context_, Type::Int64)};
  const Expr is_digit =
      is_between(context_, context_.integer(Type::Int64, 0), division.remainder, stride.to_expr(context_, Type::Int64));
  return is_impossible(conjoin(context_, is_made(use), context_.unary(Op::Not, is_digit))) ? std::optional(division)
                                                                                           : std::nullopt;
}

bool Conflicts::is_impossible(Expr question) {
  const auto [answer, is_new] = answers_.emplace(question, false);
  if (is_new && answers_.size() <= most_questions_) answer->second = shared_.is_impossible(question);
  return answer->second;
}

/// Null without a shape that fits.
Expr Conflicts::offset_of(Expr cell) const {
  if (cell.operands().size() == 1) return cell[0];
  const std::span<const Expr> shape = shape_of(cell);
  if (shape.size() != cell.operands().size()) return {};
  return flat_offset(context_, cell.operands(), {shape.data(), shape.size()});
}

/// Settles most pairs without Z3: `t * 8 + l` is the same in two instances with one `t` only if `l` is.
Variables Conflicts::equal_where_they_meet(const Coordinates& coordinates) const {
  Variables equal;
  const auto may_differ = [&](const std::pair<Expr, std::int64_t>& term) {
    return std::ranges::any_of(parts_of(term.first),
                               [&](Expr part) { return primes_.contains(part) && !equal.contains(part); });
  };
  for (const auto& [first, second] : coordinates) {
    LinearForm form;
    if (first != second || !form.add(first, 1) || std::ranges::count_if(form.terms, may_differ) != 1) continue;
    equal.insert(std::ranges::find_if(form.terms, may_differ)->first);
  }
  return equal;
}

}  // namespace tc::smt
