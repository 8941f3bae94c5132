#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include <tc/egraph/graph/integer_math.h>

namespace tc::egraph {

using ClassId = std::uint32_t;
inline constexpr std::uint32_t kNone = ~std::uint32_t{0};

struct Term {
  ClassId id;
  std::int64_t coefficient;

  bool operator==(const Term&) const = default;
};

/// A constant plus multiples of classes, sorted by class, with no zero coefficient. It views terms that it does not
/// own. Every value in the engine is a Form: one that is no integer is a single term with coefficient 1.
struct Form {
  const Term* terms = nullptr;
  std::uint32_t size = 0;
  /// The class that has this value, if it is known.
  ClassId id = kNone;
  std::int64_t constant = 0;

  static Form of_constant(std::int64_t value) { return {nullptr, 0, kNone, value}; }

  const Term* begin() const { return terms; }
  const Term* end() const { return terms + size; }
  const Term& operator[](std::size_t i) const { return terms[i]; }

  bool is_constant() const { return size == 0; }
  bool is_zero() const { return size == 0 && constant == 0; }
  bool is_atom() const { return size == 1 && constant == 0 && terms->coefficient == 1; }
  Form with_constant(std::int64_t value) const { return {terms, size, value == constant ? id : kNone, value}; }

  /// 0 if there is no such term.
  std::int64_t coefficient_of(ClassId atom) const {
    const Term* found = std::partition_point(begin(), end(), [atom](const Term& term) { return term.id < atom; });
    return found != end() && found->id == atom ? found->coefficient : 0;
  }

  /// The gcd of the coefficients, without the constant.
  std::int64_t content() const;

  friend bool operator==(const Form& a, const Form& b) {
    return a.constant == b.constant && std::equal(a.begin(), a.end(), b.begin(), b.end());
  }
};

/// Holds the terms of forms, and does arithmetic on forms. Terms never move, and are freed last in, first out.
class FormArena {
 public:
  struct Mark {
    std::size_t chunk = 0;
    std::size_t used = 0;
  };

  FormArena();

  Mark mark() const { return top_; }
  void release(Mark mark) { top_ = mark; }

  Term* allocate(std::size_t count) {
    if (top_.used + count > chunks_[top_.chunk].size) start_chunk(count);
    top_.used += count;
    return chunks_[top_.chunk].terms.get() + (top_.used - count);
  }

  Form copy(std::span<const Term> terms, std::int64_t constant = 0);

  /// `a + scale * b`.
  Form add(const Form& a, const Form& b, std::int64_t scale = 1);
  Form scaled(const Form& a, std::int64_t scale) { return scale == 1 ? a : add({}, a, scale); }

  /// `divisor` must divide every coefficient and the constant.
  Form divided(const Form& a, std::int64_t divisor);

  /// Sorts `terms` and adds up those of one class.
  Form collect(std::span<Term> terms, std::int64_t constant);

  Form without(const Form& a, std::size_t index) {
    if (index == 0 || index + 1 == a.size) return {a.terms + (index == 0 ? 1 : 0), a.size - 1, kNone, a.constant};
    return filter(a, [skipped = a.terms + index](const Term& term) { return &term != skipped; })
        .with_constant(a.constant);
  }

  /// The terms that `keep` accepts, without the constant.
  template <class Keep>
  Form filter(const Form& a, Keep keep) {
    Term* kept = allocate(a.size);
    std::uint32_t count = 0;
    for (const Term& term : a) {
      if (keep(term)) kept[count++] = term;
    }
    return {kept, count, kNone, 0};
  }

 private:
  struct Chunk {
    std::unique_ptr<Term[]> terms;
    std::size_t size;
  };

  void start_chunk(std::size_t count);

  std::vector<Chunk> chunks_;
  Mark top_;
};

/// Frees, on leaving a scope, the forms that were made in it.
class ArenaScope {
 public:
  explicit ArenaScope(FormArena& arena) : arena_(arena), mark_(arena.mark()) {}
  ArenaScope(const ArenaScope&) = delete;
  ArenaScope& operator=(const ArenaScope&) = delete;
  ~ArenaScope() { arena_.release(mark_); }

 private:
  FormArena& arena_;
  FormArena::Mark mark_;
};

}  // namespace tc::egraph
