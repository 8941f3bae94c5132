#include <tc/codegen/cuda/reductions.h>

#include <fmt/core.h>

#include <array>

#include <tc/ir/eval/array.h>

namespace tc::cuda {
namespace {

struct ScopeInfo {
  const char* function;
  std::int64_t scratch_cells;
};

// In the order of ReductionScope.
constexpr std::array<ScopeInfo, 5> kScopes = {{{"reduce_along_x", 64},
                                               {"reduce_along_y", 1024},
                                               {"reduce_block", 64},
                                               {"reduce_warp", 0},
                                               {"reduce_along_x_in_warp", 0}}};

const ScopeInfo& info_of(const Reduction& reduction) { return kScopes[static_cast<std::size_t>(reduction.scope)]; }

Code combined(const Reduction& reduction, Scalars& scalars, const Code& a, const Code& b) {
  const Op op = operator_of(reduction.combiner);
  const Type type = reduction.type;
  if (!is_index(type) || !can_overflow(op)) return scalars.binary(op, type, a, b);
  const Type wrapping = unsigned_of(type);
  const Code result =
      scalars.binary(op, wrapping, scalars.convert(a, type, wrapping), scalars.convert(b, type, wrapping));
  return scalars.convert(result, wrapping, type);
}

/// Combines the elements that fall to this thread, and gives the variable that holds the result.
Code write_share(const Reduction& reduction, Writer& writer, Scalars& scalars, Expressions& expressions) {
  const Type type = reduction.type;
  const Code first = expressions.cell(reduction.value);
  const Code count = expressions.code(reduction.count, Type::Int64);
  Code share{writer.declare("share")};
  writer.line(fmt::format("{} {} = {};", scalars.type(type), share.text,
                          scalars.literal(identity_of(reduction.combiner, type)).text));
  writer.scoped([&] {
    const std::string i = writer.declare("i");
    const bool is_warp = reduction.scope == ReductionScope::Warp;
    const Code element = scalars.convert({fmt::format("(&{})[{}]", first.text, i)}, reduction.value.type(), type);
    writer.braced(fmt::format("for (long long {0} = tc::{1}(); {0} < {2}; {0} += tc::{3}())", i,
                              is_warp ? "lane" : "rank", count.operand(), is_warp ? "warp_size" : "block_size"),
                  [&] { writer.line(share.text + " = " + combined(reduction, scalars, share, element).text + ';'); });
  });
  return share;
}

}  // namespace

Code write_reduction(const Reduction& reduction, Writer& writer, Scalars& scalars, Expressions& expressions) {
  scalars.require(Helper::Reductions);
  const Code share = reduction.is_over_elements() ? write_share(reduction, writer, scalars, expressions)
                                                  : expressions.code(reduction.value, reduction.type);
  return {fmt::format("tc::{0}({1}, []({2} a, {2} b) {{ return {3}; }})", info_of(reduction).function, share.text,
                      scalars.type(reduction.type), combined(reduction, scalars, {"a"}, {"b"}).text)};
}

std::int64_t scratch_bytes(const Reduction& reduction) {
  return info_of(reduction).scratch_cells * static_cast<std::int64_t>(byte_width(reduction.type));
}

}  // namespace tc::cuda
