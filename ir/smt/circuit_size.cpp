#include <tc/ir/smt/circuit_size.h>

#include <bit>
#include <unordered_set>
#include <vector>

namespace tc::smt {
namespace {

std::int64_t own_size(const z3::expr& term) {
  if (term.num_args() == 0) return 0;
  const z3::expr last = term.arg(term.num_args() - 1);
  if (!last.is_bv()) return 0;
  const std::int64_t width = last.get_sort().bv_size();
  const Z3_decl_kind kind = term.decl().decl_kind();
  const bool divides = (kind >= Z3_OP_BSDIV && kind <= Z3_OP_BSMOD) || (kind >= Z3_OP_BSDIV_I && kind <= Z3_OP_BSMOD_I);
  if (std::uint64_t divisor = 0; divides && last.is_numeral() && last.is_numeral_u64(divisor)) {
    return std::has_single_bit(divisor) ? 4 * width : width * width;
  }
  if (divides) return 2 * width * width;
  if (kind == Z3_OP_BMUL) {
    // The simplifier puts a number first, and a negation is a product with -1.
    const std::int64_t products = term.num_args() - (term.arg(0).is_numeral() ? 2 : 1);
    return (products * width * width) + (width / 4);
  }
  // These come mostly from floats, where many of the bits are fixed.
  if (kind == Z3_OP_BADD) return width * (term.num_args() - 1) / 8;
  return kind == Z3_OP_BSHL || kind == Z3_OP_BLSHR || kind == Z3_OP_BASHR ? width : width / 16;
}

}  // namespace

std::int64_t circuit_size(const z3::goal& goal) {
  std::vector<z3::expr> pending;
  pending.reserve(goal.size());
  for (unsigned i = 0; i < goal.size(); ++i) pending.push_back(goal[static_cast<int>(i)]);
  std::unordered_set<unsigned> seen;
  std::int64_t size = 0;
  while (!pending.empty()) {
    const z3::expr term = pending.back();
    pending.pop_back();
    if (!term.is_app() || !seen.insert(term.id()).second) continue;
    size += own_size(term);
    for (unsigned i = 0; i < term.num_args(); ++i) pending.push_back(term.arg(i));
  }
  return size;
}

}  // namespace tc::smt
