#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include <tc/egraph/graph/node.h>
#include <tc/egraph/rule_set.h>

// A rewrite, compiled for a backtracking machine whose registers hold Forms.
namespace tc::egraph {

using Register = std::uint8_t;
inline constexpr std::size_t kRegisterCount = 96;

/// Holds the operands of the node being matched.
inline constexpr Register kRootRegister = 0;

using TemplateId = std::uint16_t;

/// One operation of an expression over a rule's variables, with its conversions made explicit.
struct Template {
  Expr expr;
  /// For sampling and constant evaluation, with the operands as written.
  Shape shape;
  std::array<TemplateId, 3> operands{};
  std::uint8_t arity = 0;
  /// For a variable.
  Register source = 0;
  /// It is integer or bool, and made of constants only.
  bool is_constant = false;
  /// Its value can be had without adding a node.
  bool is_linear = false;
};

/// A step that can succeed in several ways goes on to the next step once for each.
enum class Step : std::uint8_t {
  // Tests of `in`.
  IsConstant,
  IsZero,
  IsNotZero,
  HasTerms,
  Equals,
  /// The constant condition `value` holds.
  Guard,

  /// Each node of `shape` in the class; its operands go to `out` and the registers after it.
  EachNode,
  /// Each node of `shape` in the class; its operands go to `out` as one list.
  EachList,
  /// Each operand of a list, and the `rest` of the list.
  EachOperand,
  /// The operator `shape` on a list that is not empty.
  JoinList,

  /// Each sum of the class.
  EachSum,
  EachSign,
  /// Each term whose atom has one of `ops`: its atom, its coefficient in `other`, and the `rest`.
  EachTerm,
  /// Each factor of a term: the factor, what it multiplies in `other`, and the `rest`. With `flag`, what it multiplies
  /// is gathered from all terms.
  EachFactor,
  /// Each choice of a constant factor. With `flag`, only those that also divide `other`.
  EachCoefficient,
  /// Takes `value` away. With `flag`, it must be there.
  Subtract,
  /// What `value` divides, divided, and the `rest`.
  TakeMultiples,
  TakeConstant,
  /// The negative terms, negated, and the `rest`.
  TakeNegative,
  TakeFirstTerm,
  /// The most that `in` holds `scale` times and `other` holds `value` times.
  CommonPart,
  /// The one value that `value` seems to have, or with `flag` 0 if there is none. The rule's condition then has to
  /// confirm it.
  Solve,

  /// Ends a probe: shows it `in`, and fails.
  Report,
};

struct Instruction {
  Step step;
  Register in = 0;
  Register out = 0;
  Register other = 0;
  Register rest = 0;
  bool flag = false;
  TemplateId value = 0;
  OpMask ops = 0;
  Shape shape{};
  std::int64_t scale = 1;
};

/// When constant conditions are checked. Late is slower, but lets an observer see the matches that they reject.
enum class Guards : std::uint8_t { Early, Last };

struct MatchProgram {
  const Rewrite* rewrite = nullptr;
  Shape root;
  /// Operators that the pattern needs right below its root, looking through sums and products; those that it needs
  /// there twice; and those that it needs anywhere below.
  OpMask near = 0;
  OpMask twice = 0;
  OpMask deep = 0;
  bool sees_replaced_nodes = false;
  std::vector<std::pair<Expr, Register>> variables;
  std::vector<Instruction> instructions;
  std::vector<Template> templates;
  /// The conjuncts of the condition that no Guard checks.
  std::vector<TemplateId> conditions;
  TemplateId result = 0;
  /// Operands of a flat root that the pattern leaves over, and that go beside the result. 0 if there can be none.
  Register leftover = 0;
};

}  // namespace tc::egraph
