#include <tc/codegen/run/memory.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/eval/arguments.h>
#include <tc/ir/support/limits.h>

namespace tc {
namespace {

using Shape = std::vector<std::int64_t>;

class Tally {
 public:
  void add(const std::string& name, Type element, const Shape& shape, Location location) {
    if (std::ranges::any_of(shape, [](std::int64_t extent) { return extent <= 0; })) return;
    auto bytes = static_cast<double>(byte_width(element));
    for (const std::int64_t extent : shape) bytes *= static_cast<double>(extent);
    total_ += bytes;
    if (total_ <= static_cast<double>(limit_)) return;
    throw Error(fmt::format("{} {}[{}] does not fit in memory: {} {}", type_name(element), name, fmt::join(shape, ", "),
                            total_ > bytes ? "with the buffers before it, it needs" : "it needs",
                            beyond_buffer_memory(total_, limit_)),
                location);
  }

 private:
  std::size_t limit_ = buffer_memory_limit();
  double total_ = 0;
};

/// Those that the kernel is certain to make. One under a condition or in a loop may never be reached.
void add_locals(const Block& block, const Valuation& scalars, Tally& tally) {
  for (const Stmt& stmt : block.stmts) {
    if (const auto* inner = stmt.as<Block>()) add_locals(*inner, scalars, tally);
    if (const auto* inner = stmt.as<ScheduleBlock>()) add_locals(inner->body, scalars, tally);
    const auto* local = stmt.as<Allocate>();
    if (local == nullptr) continue;
    Shape shape;
    for (const Expr extent : local->buffer.shape) {
      const std::optional<Value> value = evaluate(extent, scalars).value;
      shape.push_back(value ? value->as_int() : 0);
    }
    tally.add(local->buffer.name, local->buffer.element, shape, stmt.location);
  }
}

}  // namespace

void require_memory(const Kernel& kernel, const Valuation& scalars) {
  Tally tally;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (parameter.shape) tally.add(parameter.name, parameter.type, shape_of(parameter, scalars), kernel.location);
  }
  Valuation unshadowed = scalars;
  for (const std::string_view name : names_declared_in(kernel.body.stmts)) unshadowed.erase(std::string(name));
  add_locals(kernel.body, unshadowed, tally);
}

}  // namespace tc
