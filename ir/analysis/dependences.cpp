#include <tc/ir/analysis/dependences.h>

#include <algorithm>

#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/transform/rewrite.h>

// A dependence test is a question about integers, which the engine answers. Take two trips of the loop, and give the
// later one primed copies of all names that the loop declares. Two accesses never meet if some index differs, given the
// bounds of both trips and their order. For example,
//
//   for (i, 0, n) for (k, 0, 8) y[i * 8 + k] = y[i * 8 + k] + 1
//
// carries nothing, since i < i' and 0 <= k, k' < 8 imply i * 8 + k != i' * 8 + k'. Whatever is left out only makes the
// answer more careful: guards, and any index or bound that reads memory.
//
// Products of sizes make that question hard, so an index `a * n + b` with 0 <= b < n is first taken apart into the two
// indices a and b.
namespace tc {
namespace {

/// Each pair may cost a proof.
constexpr std::size_t kMostPairs = 400;

class AccessFinder {
 public:
  explicit AccessFinder(Context& context) : context_(context) {}

  void search(std::span<const Stmt> stmts) {
    const std::size_t outer_locals = locals_.size();
    for (const Stmt& stmt : stmts) search(stmt);
    locals_.resize(outer_locals);
  }

  std::vector<Access> found;

 private:
  void search(const Stmt& stmt) {
    std::vector<Expr> read;
    const auto* store = stmt.as<Store>();
    if (store != nullptr) {
      read.assign(store->target.operands().begin(), store->target.operands().end());
      read.push_back(store->value);
    } else {
      for_each_expr(stmt, [&](Expr e) { read.push_back(e); });
    }
    for (const Expr part : parts_of(read)) add(part, false);
    if (store != nullptr) add(store->target, true);

    if (const auto* local = stmt.as<Allocate>()) locals_.emplace_back(local->buffer.name);
    const auto* let = stmt.as<Let>();
    if (let != nullptr && let->value && is_index(let->var.type()) && holds_all_of(let->var.type(), let->value.type()) &&
        !let->value.has_load()) {
      lets_[let->var] = converted(context_, substitute(context_, let->value, lets_), let->var.type());
    }
    if (const auto* loop = stmt.as<For>()) loops_.push_back(loop);
    for_each_block(stmt, [this](const Block& block) { search(block.stmts); });
    if (stmt.as<For>() != nullptr) loops_.pop_back();
  }

  void add(Expr cell, bool is_store) {
    if (cell.op() != Op::Load || std::ranges::count(locals_, cell.text()) > 0) return;
    found.push_back({lets_.empty() ? cell : substitute(context_, cell, lets_), is_store, loops_});
  }

  Context& context_;
  std::vector<std::string_view> locals_;
  std::vector<const For*> loops_;
  std::unordered_map<Expr, Expr> lets_;
};

/// Whether `index` is a multiple of `var`, plus terms that are the same in all trips.
bool tells_trips_apart(Expr index, Expr var, const NameSet& declared) {
  LinearForm form;
  return form.add(index, 1) && form.take(var) != 0 && std::ranges::none_of(form.terms, [&](const auto& term) {
           return term.first.has_load() || mentions_any(term.first, declared);
         });
}

struct SplitIndex {
  Expr high;
  Expr radix;
  Expr low;
};

/// `index` as `high * radix + low`, where the radix is the longest product of sizes that multiplies a varying term.
std::optional<SplitIndex> digits_of(Context& context, Expr index, const NameSet& declared) {
  LinearForm form;
  if (!form.add(index, 1)) return std::nullopt;
  std::optional<SplitIndex> best;
  std::size_t most_sizes = 0;
  for (const auto& [term, scale] : form.terms) {
    std::optional<Product> sizes = scale > 0 ? Product::of(term) : std::nullopt;
    if (!sizes || sizes->coefficient != 1) continue;
    Product varying;
    const auto varies = [&](Expr factor) { return mentions_any(factor, declared); };
    std::ranges::copy_if(sizes->factors, std::back_inserter(varying.factors), varies);
    std::erase_if(sizes->factors, varies);
    if (varying.factors.empty() || sizes->factors.size() <= most_sizes) continue;
    most_sizes = sizes->factors.size();
    sizes->coefficient = scale;
    LinearForm low = form;
    low.take(term);
    best = {varying.to_expr(context, Type::Int64), sizes->to_expr(context, Type::Int64),
            low.to_expr(context, Type::Int64)};
  }
  return best;
}

void add_bounds(Context& context, const For& loop, std::vector<Expr>& bounds) {
  if (!holds_its_bounds(loop)) return;
  if (!loop.begin.has_load()) bounds.push_back(context.binary(Op::Ge, loop.var, loop.begin));
  if (!loop.end.has_load()) bounds.push_back(context.binary(Op::Lt, loop.var, loop.end));
}

}  // namespace

std::vector<Access> accesses_in(Context& context, std::span<const Stmt> stmts) {
  AccessFinder finder(context);
  finder.search(stmts);
  return std::move(finder.found);
}

Expr Dependences::primed(Expr var) { return context_.var(std::string(var.text()) + '\'', var.type()); }

/// Between an earlier trip of `loop` and a later one, of which `order` holds too.
std::optional<Dependence> Dependences::find(const For& loop, std::span<const Access> earlier,
                                            std::span<const Access> later, Operands order) {
  if (!is_rearrangeable(loop.body.stmts) || !holds_its_bounds(loop)) return Dependence{};
  NameSet declared = names_declared_in(loop.body.stmts);
  declared.insert(loop.var.text());
  Rebuilder in_later_trip([&](Expr e, Operands operands) {
    return e.op() == Op::Var && declared.contains(e.text()) ? primed(e) : context_.with_operands(e, operands);
  });
  const auto bounds_of = [&](const Access& access) {
    std::vector<Expr> bounds;
    add_bounds(context_, loop, bounds);
    for (const For* inner : access.loops) add_bounds(context_, *inner, bounds);
    return bounds;
  };
  const auto are_apart = [&](const Access& a, const Access& b) {
    if (a.cell.text() != b.cell.text() || a.cell.operands().size() != b.cell.operands().size()) return false;
    std::vector<Expr> given = bounds_of(a);
    std::vector<std::pair<Expr, Expr>> indices;
    for (std::size_t axis = 0; axis < a.cell.operands().size(); ++axis)
      indices.emplace_back(a.cell[axis], b.cell[axis]);
    Expr differ;
    // An index that is taken apart adds its digits to the list.
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      const auto [x, y] = indices[axis];
      if (x.has_load() || y.has_load() || !is_index(x.type()) || !is_index(y.type())) continue;
      if (x == y && tells_trips_apart(x, loop.var, declared)) return true;
      if (const std::optional<SplitIndex> digits = x == y ? digits_of(context_, x, declared) : std::nullopt) {
        const Expr is_digit =
            context_.binary(Op::And, context_.binary(Op::Ge, digits->low, context_.integer(Type::Int64, 0)),
                            context_.binary(Op::Lt, digits->low, digits->radix));
        if (oracle_.proves(is_digit, given) && (a.loops == b.loops || oracle_.proves(is_digit, bounds_of(b)))) {
          indices.insert(indices.end(), {{digits->high, digits->high}, {digits->low, digits->low}});
          continue;
        }
      }
      const Expr here = context_.binary(Op::Ne, x, in_later_trip(y));
      differ = differ ? context_.binary(Op::Or, differ, here) : here;
    }
    for (const Expr bound : bounds_of(b)) given.push_back(in_later_trip(bound));
    given.push_back(context_.binary(Op::Lt, loop.var, primed(loop.var)));
    given.insert(given.end(), order.begin(), order.end());
    return differ && oracle_.proves(differ, given);
  };

  std::size_t pairs = 0;
  for (const Access& a : earlier) {
    for (const Access& b : later) {
      if ((!a.is_store && !b.is_store) || !oracle_.may_alias(a.cell, b.cell)) continue;
      if (++pairs > kMostPairs) return Dependence{};
      if (!are_apart(a, b)) return Dependence{a.cell, b.cell};
    }
  }
  return std::nullopt;
}

std::optional<Dependence> Dependences::carried_by(const For& loop) {
  const std::vector<Access> accesses = accesses_in(context_, loop.body.stmts);
  return find(loop, accesses, accesses, {});
}

std::optional<Dependence> Dependences::against_fission(const For& loop, std::size_t cut) {
  const std::span<const Stmt> body = loop.body.stmts;
  return find(loop, accesses_in(context_, body.subspan(cut)), accesses_in(context_, body.first(cut)), {});
}

std::optional<Dependence> Dependences::against_interchange(const For& outer) {
  const For& inner = std::get<For>(outer.body.stmts.front().node);
  if (!holds_its_bounds(inner)) return Dependence{};
  const std::vector<Access> accesses = accesses_in(context_, outer.body.stmts);
  const Expr runs_backwards = context_.binary(Op::Gt, inner.var, primed(inner.var));
  return find(outer, accesses, accesses, {&runs_backwards, 1});
}

}  // namespace tc
