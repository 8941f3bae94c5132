#pragma once

#include <deque>
#include <functional>
#include <vector>

#include <tc/egraph/match/assembler.h>
#include <tc/egraph/match/summands.h>

namespace tc::egraph {

/// Compiles the sums of one pattern. They are planned together, the most selective step first, because a variable that
/// one sum binds decides how another splits.
class SumPlanner {
 public:
  enum class Role : std::uint8_t {
    Operand,
    /// The pattern's root, which may leave terms over.
    Root,
    /// What a comparison tests. Its variables may be 0, and its literals need not be there.
    Tested,
  };

  using MatchPattern = std::function<void(Register, Expr)>;

  SumPlanner(Assembler& assembler, MatchPattern match) : assembler_(assembler), match_(std::move(match)) {}

  /// `is_near`: the sum is the root or one of its operands.
  void add(Register source, std::vector<Summand> summands, Role role, bool is_near, bool either_sign = false);

  /// Emits all the sums, those that matching their terms adds included.
  void plan();

 private:
  struct Sum {
    /// What is left of the sum.
    Register source;
    std::vector<Summand> summands;
    Role role;
    bool either_sign;
    bool is_open = false;
    /// Whether a term that is not constant has been matched, after which the rest may be 0.
    bool has_matched_term = false;
    std::size_t written_size = 0;
    /// Whether a plain variable has taken a term, after which the rest may be a constant.
    bool is_split = false;
    bool is_near = false;
  };

  /// A summand's factors by how they are matched.
  struct Factors {
    std::vector<Expr> structures;
    std::vector<Expr> variables;
    std::vector<Expr> constants;
    std::vector<Expr> known;
    /// It holds a computed constant whose variables are not bound yet.
    bool must_wait = false;

    bool is_known() const { return structures.empty() && variables.empty() && constants.empty() && !must_wait; }
  };

  using Tactic = bool (SumPlanner::*)(Sum&, std::size_t);

  bool try_everywhere(Tactic tactic);
  bool take_known(Sum& sum, std::size_t index);
  bool take_structure(Sum& sum, std::size_t index);
  bool take_constant(Sum& sum, std::size_t index);
  bool take_multiples(Sum& sum, std::size_t index);
  bool take_common_part(Sum& sum, std::size_t index);
  bool choose_coefficient(Sum& sum, std::size_t index);
  bool take_factor(Sum& sum, std::size_t index);
  bool take_part(Sum& sum, std::size_t index);

  void take_term(Sum& sum, std::size_t index, Expr factor, Instruction instruction);
  Sum* other_sum_with(const Sum& sum, Expr factor, const std::function<bool(const Sum&, const Summand&)>& accept);
  Factors classify(const Summand& summand) const;
  bool is_plain(const Summand& summand) const;
  Expr product_of(std::int64_t coefficient, const std::vector<Expr>& factors);
  void demand(const Sum& sum, OpMask terms);
  Register open(Sum& sum);
  Register advance(Sum& sum, Instruction instruction);
  Register divide_exactly(Register dividend, Expr divisor);
  void close(Sum& sum, std::size_t index);

  Assembler& assembler_;
  MatchPattern match_;
  std::deque<Sum> sums_;
};

}  // namespace tc::egraph
