#pragma once

#include <cstddef>
#include <functional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <tc/ir/analysis/measures.h>

// Which expressions may change when some chosen variables do.
namespace tc::egraph {

class Varying {
 public:
  /// `test` is asked about variables and loads. An opaque leaf always varies, since it hides its variables.
  explicit Varying(std::function<bool(Expr leaf)> test) : test_(std::move(test)) {}

  bool operator()(Expr e);

  /// The variables and loads in `e` that vary, operands before their users.
  std::vector<Expr> leaves(Expr e);

  /// Whether `e` varies through none but `variables`, so that replacing those gives its value at another point.
  bool only_through(Expr e, Operands variables);

 private:
  std::function<bool(Expr)> test_;
  std::unordered_map<Expr, bool> answers_;
};

/// What each let was computed from, also where its value is too deep to keep or reads memory.
class LetSources {
 public:
  /// `value` is null for a loop's variable.
  void bind(Expr var, Expr value);

  /// Whether `var` is among `variables`, or is a let that was computed from one of them.
  bool follows(Expr var, Operands variables) const;

 private:
  struct Meaning {
    std::string_view name;
    std::vector<std::size_t> sources = {};
    bool hides_sources = false;
  };

  std::vector<Meaning> meanings_;
  std::unordered_map<std::string_view, std::size_t> current_;
};

}  // namespace tc::egraph
