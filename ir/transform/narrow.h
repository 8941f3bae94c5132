#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <limits>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <tc/ir/context.h>

// Narrowing: an operation moves to 32 bits if its operands and its result fit there, and a division drops its sign if
// neither operand is negative. With `0 <= i < 1000`:
//
//   (i * 3ll + 1ll) / 7ll + n
//   int32(i) * 3 + 1                                     each step is shown to fit
//   int64(int32(uint32(int32(i) * 3 + 1) / 7)) + n       `n` has no bound, so the sum stays wide
//
// It works from the leaves up. Each part keeps its value, and keeps its type too, except that a 64-bit integer may come
// back as an int32. Whoever needs the old type casts it back.
namespace tc {

/// What fits, as a magnitude. The least int32 is left out, so that no negation or quotient of such values overflows.
inline constexpr std::int64_t kLargestNarrow = std::numeric_limits<std::int32_t>::max();

/// The rewriting. A subclass walks the statements, and says what is known where it stands.
class Narrower {
 public:
  /// A GPU pays twice or more for each operation on 64 bits. A CPU pays only for division, and addresses in 64 bits
  /// anyway.
  enum class Reach : std::uint8_t { Divisions, All };

  /// An operand is narrowed afresh under its guard, down to `most_guards` levels.
  Narrower(Context& context, Reach reach, int most_guards)
      : maker_(context), reach_(reach), guards_left_(most_guards) {}
  Narrower(const Narrower&) = delete;
  Narrower& operator=(const Narrower&) = delete;
  virtual ~Narrower() = default;

 protected:
  // Of a signed or unsigned integer that is no literal. Unknown means no.
  virtual bool is_never_negative(Expr e) = 0;
  virtual bool has_magnitude_up_to(Expr e, std::int64_t limit) = 0;

  /// Runs `work` with `condition` known to have the value `truth`.
  virtual void under_guard(Expr condition, bool truth, const std::function<void()>& work) = 0;

  /// The new form of a variable, or of a load whose indices have become `indices`.
  virtual Expr access(Expr e, Operands indices) { return maker_.with_operands(e, indices); }

  /// `e` narrowed, in its own type.
  Expr narrow(Expr e);

  /// Makes a 64-bit `var` an int32, and casts `values` to match, if all of those fit.
  bool retype(Expr& var, std::initializer_list<Expr*> values);

  /// The same value, as an int32 if it was narrowed.
  Expr narrowed(Expr e);

  /// `e` as a `type`, which its value fits.
  Expr in_type(Expr e, Type type);

  bool fits(Expr e);
  bool narrows_all() const { return reach_ == Reach::All; }

  /// How many operations have gone from 64 bits to 32.
  std::size_t narrowed_count_ = 0;

 private:
  Expr narrowed_operand(Expr e, std::size_t i);
  Expr rebuilt(Expr e, std::vector<Expr>& operands);
  Expr in_int32(Expr e, std::vector<Expr> operands);
  Expr without_sign(Expr e, const std::vector<Expr>& operands);
  bool ignores_width(Expr e, const std::vector<Expr>& operands);
  bool is_natural(Expr e);
  bool is_small(Expr e, Expr made) { return made.type() == Type::Int32 || fits(e); }

  Context& maker_;
  Reach reach_;
  int guards_left_;
  /// For the parts of one expression, under the guards that are open.
  std::unordered_map<Expr, Expr> made_;
  /// The casts around unsigned divisions, which keep the value.
  std::unordered_set<Expr> quotients_;
};

}  // namespace tc
