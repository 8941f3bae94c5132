#pragma once

#include <cstdint>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <tc/ir/context.h>

namespace tc::egraph {

/// The values of the lets that can still be put in place of their names: none of their variables has a new meaning.
class LetValues {
 public:
  /// A deeper value is not kept, so a chain of lets takes linear time.
  static constexpr std::uint32_t kDeepest = 12;

  explicit LetValues(Context& context) : context_(context) {}

  /// Call whenever `var` gets a new meaning.
  void forget(Expr var);

  /// `value` is pure, has the type of `var` and does not mention it.
  void remember(Expr var, Expr value);

  Expr put_in(Expr e) const;

 private:
  Context& context_;
  /// By name, since a new variable of another type hides the old one too.
  std::unordered_map<std::string_view, Expr> values_;
  /// For each name, the lets that may mention it.
  std::unordered_map<std::string_view, std::vector<std::string_view>> users_;
};

}  // namespace tc::egraph
