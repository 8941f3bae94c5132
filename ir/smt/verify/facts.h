#pragma once

#include <string_view>
#include <vector>

#include <tc/ir/smt/verify/claim.h>

namespace tc::smt {

/// The facts that hold at the current place of a walk, as a stack.
class Facts {
 public:
  /// Takes back, on leaving, what was added since it was made.
  class Nested {
   public:
    explicit Nested(Facts& facts) : facts_(facts), size_(facts.entries_.size()) {}
    Nested(const Nested&) = delete;
    Nested& operator=(const Nested&) = delete;
    ~Nested() { facts_.entries_.resize(size_); }

   private:
    Facts& facts_;
    std::size_t size_;
  };

  enum class Evaluations : std::uint8_t { Nearest, All };

  void add(Fact fact);

  /// A claim with the facts that can bear on it. There are only so many, which keeps the work linear.
  Claim claim(Expr before, Expr after, const Buffers& buffers, Evaluations evaluations = Evaluations::Nearest) const;

 private:
  struct Entry {
    Fact fact;
    /// Its variables and buffers.
    std::vector<std::string_view> names;
  };

  std::vector<Entry> entries_;
};

}  // namespace tc::smt
