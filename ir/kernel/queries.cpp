#include <tc/ir/kernel/queries.h>

#include <algorithm>

#include <tc/ir/analysis/measures.h>
#include <tc/ir/transform/rewrite.h>

namespace tc {

bool may_overlap(const Kernel& kernel, std::string_view a, std::string_view b, bool no_alias) {
  if (a == b || no_alias) return a == b;
  const auto first = std::ranges::find(kernel.parameters, a, &KernelParameter::name);
  const auto second = std::ranges::find(kernel.parameters, b, &KernelParameter::name);
  return first != kernel.parameters.end() && second != kernel.parameters.end() &&
         !(first->declared && second->declared);
}

Expr trip_count(Context& context, const For& loop) {
  const std::optional<std::int64_t> first = constant_in(loop.begin);
  const std::optional<std::int64_t> last = constant_in(loop.end);
  const Type type = first >= 0 ? loop.var.type() : Type::Int64;
  std::int64_t count = 0;
  if (first && last && !__builtin_sub_overflow(*last, *first, &count)) {
    return context.integer(type, std::max<std::int64_t>(count, 0));
  }
  const Expr end = context.binary(Op::Max, converted(context, loop.end, type), loop.begin);
  return first == 0 ? end : context.binary(Op::Sub, end, loop.begin);
}

}  // namespace tc
