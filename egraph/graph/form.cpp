#include <tc/egraph/graph/form.h>

#include <algorithm>

// The graph's sums are kept apart from ir/analysis/linear_form.h: they are over classes, sorted and pooled, since every
// node is hashed by them.
namespace tc::egraph {
namespace {

constexpr std::size_t kChunkTerms = 4096;

}  // namespace

std::int64_t Form::content() const {
  std::int64_t common = 0;
  for (const Term& term : *this) common = checked_gcd(common, term.coefficient);
  return common;
}

FormArena::FormArena() { chunks_.push_back({std::make_unique_for_overwrite<Term[]>(kChunkTerms), kChunkTerms}); }

void FormArena::start_chunk(std::size_t count) {
  top_ = {top_.chunk + 1, 0};
  if (top_.chunk == chunks_.size()) chunks_.push_back({nullptr, 0});
  if (chunks_[top_.chunk].size < count) {
    const std::size_t size = std::max(count, kChunkTerms);
    chunks_[top_.chunk] = {std::make_unique_for_overwrite<Term[]>(size), size};
  }
}

Form FormArena::copy(std::span<const Term> terms, std::int64_t constant) {
  Term* place = allocate(terms.size());
  std::copy(terms.begin(), terms.end(), place);
  return {place, static_cast<std::uint32_t>(terms.size()), kNone, constant};
}

Form FormArena::add(const Form& a, const Form& b, std::int64_t scale) {
  const std::int64_t constant = checked_add(a.constant, checked_mul(b.constant, scale));
  if (b.is_constant() || scale == 0) return a.with_constant(constant);
  if (a.is_constant() && scale == 1) return b.with_constant(constant);

  Term* const first = allocate(a.size + b.size);
  Term* out = first;
  const Term* left = a.begin();
  for (const Term& right : b) {
    while (left != a.end() && left->id < right.id) *out++ = *left++;
    std::int64_t coefficient = checked_mul(right.coefficient, scale);
    if (left != a.end() && left->id == right.id) coefficient = checked_add(coefficient, (left++)->coefficient);
    if (coefficient != 0) *out++ = {right.id, coefficient};
  }
  while (left != a.end()) *out++ = *left++;
  return {first, static_cast<std::uint32_t>(out - first), kNone, constant};
}

Form FormArena::divided(const Form& a, std::int64_t divisor) {
  if (divisor == 1 || divisor == -1) return scaled(a, divisor);
  Term* terms = allocate(a.size);
  for (std::size_t i = 0; i < a.size; ++i) terms[i] = {a[i].id, a[i].coefficient / divisor};
  return {terms, a.size, kNone, a.constant / divisor};
}

Form FormArena::collect(std::span<Term> terms, std::int64_t constant) {
  std::sort(terms.begin(), terms.end(), [](const Term& a, const Term& b) { return a.id < b.id; });
  Term* out = allocate(terms.size());
  std::uint32_t count = 0;
  for (std::size_t i = 0; i < terms.size();) {
    Term total = terms[i++];
    for (; i < terms.size() && terms[i].id == total.id; ++i) {
      total.coefficient = checked_add(total.coefficient, terms[i].coefficient);
    }
    if (total.coefficient != 0) out[count++] = total;
  }
  return {out, count, kNone, constant};
}

}  // namespace tc::egraph
