#include <tc/codegen/run/sizes.h>

#include <limits>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/operations.h>

namespace tc {
namespace {

constexpr std::int64_t kUsualSize = 7;
constexpr std::int64_t kLargestChosenSize = 4096;

/// The only variable of `extent` that has no value; null if there are none or several.
Expr only_unknown(Expr extent, const Valuation& scalars) {
  std::vector<Expr> unknown = parts_of(extent);
  std::erase_if(unknown, [&](Expr e) { return e.op() != Op::Var || scalars.contains(e.text()); });
  return unknown.size() == 1 ? unknown.front() : Expr();
}

/// The least value of `unknown` that makes `extent` equal `wanted`, found by bisection: extents grow with their sizes.
std::optional<Value> solve(Expr extent, Expr unknown, std::int64_t wanted, Valuation scalars) {
  const auto extent_at = [&](std::int64_t size) {
    scalars[std::string(unknown.text())] = Value::integer(Type::Int64, size);
    const std::optional<Value> value = evaluate(extent, scalars).value;
    return value ? value->as_int() : std::numeric_limits<std::int64_t>::max();
  };
  const int value_bits = std::min(bit_width(unknown.type()) - (is_signed(unknown.type()) ? 1 : 0), 40);
  if (extent == unknown && wanted >> value_bits == 0) return Value::integer(unknown.type(), wanted);
  std::int64_t low = wanted > 0 && extent_at(1) <= wanted ? 1 : 0;
  for (std::int64_t high = (std::int64_t{1} << value_bits) - 1; low < high;) {
    const std::int64_t middle = low + ((high - low) / 2);
    if (extent_at(middle) < wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return extent_at(low) == wanted ? std::optional(Value::integer(unknown.type(), low)) : std::nullopt;
}

/// Learns one size, from an extent that is just a variable if `bare_only`.
bool infer_one(const Kernel& kernel, const GivenShapes& given, bool bare_only, Valuation& scalars) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::optional<std::vector<Expr>>& shape = kernel.parameters[i].shape;
    if (given[i] == nullptr || !shape || given[i]->size() != shape->size()) continue;
    for (std::size_t axis = 0; axis < shape->size(); ++axis) {
      const Expr extent = (*shape)[axis];
      const Expr unknown = only_unknown(extent, scalars);
      if (!unknown || !is_integer(unknown.type()) || (bare_only && unknown != extent)) continue;
      if (const std::optional<Value> size = solve(extent, unknown, (*given[i])[axis], scalars)) {
        scalars.emplace(unknown.text(), *size);
        return true;
      }
    }
  }
  return false;
}

Valuation with_sizes(const Kernel& kernel, Valuation scalars, std::int64_t size) {
  for (const KernelParameter& parameter : kernel.parameters) {
    if (!is_open_size(parameter, scalars)) continue;
    if (const std::optional<Value> value = convert(Value::integer(Type::Int64, size), parameter.type)) {
      scalars.emplace(parameter.name, *value);
    }
  }
  return scalars;
}

}  // namespace

std::optional<Value> as_scalar(Value given, Type type) {
  const std::optional<Value> value = convert(given, type);
  const bool keeps_sign = is_signed(given.type) == is_signed(type) || given.as_int() >= 0;
  const bool is_kept = value && !is_float(given.type) && value->bits == given.bits && keeps_sign;
  return is_kept || is_float(type) ? value : std::nullopt;
}

void infer_sizes(const Kernel& kernel, const GivenShapes& given, Valuation& scalars) {
  while (infer_one(kernel, given, true, scalars) || infer_one(kernel, given, false, scalars)) {
  }
}

void choose_sizes(const Kernel& kernel, Valuation& scalars) {
  // From the usual size up, and then the few below it.
  for (std::int64_t step = 0; step < kLargestChosenSize; ++step) {
    Valuation tried = with_sizes(kernel, scalars, ((kUsualSize - 1 + step) % kLargestChosenSize) + 1);
    if (tried.size() == scalars.size() || broken_assumption(kernel, tried) == nullptr) {
      scalars = std::move(tried);
      return;
    }
  }
  scalars = with_sizes(kernel, scalars, kUsualSize);
}

bool is_broken(Expr condition, const Valuation& scalars, const ReadCell& read) {
  const std::optional<Value> value = evaluate(condition, scalars, Meaning::Machine, read).value;
  return value && convert(*value, Type::Bool) == Value::boolean(false);
}

const Stmt* broken_assumption(const Kernel& kernel, const Valuation& scalars) {
  Valuation visible = scalars;
  for (const Stmt& stmt : kernel.body.stmts) {
    if (const auto* let = stmt.as<Let>()) visible.erase(std::string(let->var.text()));
    const auto* assume = stmt.as<Assume>();
    if (assume != nullptr && is_broken(assume->condition, visible)) return &stmt;
  }
  return nullptr;
}

}  // namespace tc
