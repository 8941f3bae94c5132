#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <tc/codegen/llvm/cpu.h>
#include <tc/codegen/run/borrowed.h>
#include <tc/egraph/optimizer.h>
#include <tc/rules/builtin.h>
#include <tc/tools/common/findings.h>
#include <tc/tools/python/native/tree.h>

// The work behind the module's functions. Nothing here touches Python, so all of it runs without the GIL, and each call
// works in a context of its own.
namespace tc::python {

/// Proved and compiled rules, with the optimizers that have used them. Threads may share it.
class Rules {
 public:
  explicit Rules(const RuleChoice& choice);

  const RuleSet& rule_set() const { return rules_; }
  const Declarations& functions() const { return functions_; }

  /// Lends `work` an optimizer that no other thread has. One that has thrown is not used again.
  void with_optimizer(const std::function<void(Optimizer&)>& work);

 private:
  RuleSet rules_;
  Declarations functions_;
  std::mutex mutex_;
  std::vector<Optimizer> idle_;
};

/// The options of one call.
struct Settings {
  std::shared_ptr<Rules> rules;
  /// Without the assumptions, which have to be read in the call's context.
  Options options;
  std::vector<std::string> assumptions;
  /// More of them, for a question about one expression.
  std::vector<Node> facts;
  /// How many of the texts, at the front, an earlier optimization rests on. It may have removed their names.
  std::size_t inherited_assumptions = 0;
  /// Each `NAME=TYPE`.
  std::vector<std::string> types;
  /// For reading a text. A program keeps its own.
  Dialect dialect = Dialect::Cinn;
  bool verify = false;
};

/// A program, with what it was read from.
struct Unit {
  std::shared_ptr<const Tree> tree;
  Program program;
  /// What the statements' locations point into, even after optimization.
  std::shared_ptr<const Source> source;
  std::vector<std::string> types;
};

/// What the user should see besides a result.
using Notes = std::vector<std::string>;

struct Compiled {
  std::shared_ptr<const Tree> tree;
  std::shared_ptr<const Source> source;
  /// As written: optimizing may drop the assumptions that a call has to check.
  Kernel kernel;
  CallFacts facts;
  CpuKernel code;

  void call(std::span<const BorrowedArgument> arguments) const;
};

/// One expression: `built` if there is one, or else the text.
struct Subject {
  Source source;
  std::optional<Node> built;
};

struct CheckedRules {
  std::vector<Rule> rules;
  std::vector<RuleProof> proofs;
  /// For each rule, the condition that saves it if it is refuted. Empty if there is none.
  std::vector<std::string> repairs;
  std::vector<LintFinding> findings;
};

Node simplify(const Subject& subject, const Settings& settings, Notes& notes);
Verification prove(const Subject& subject, const Settings& settings, Notes& notes);
Unit parse(Source source, const Settings& settings);
Unit optimize(const Unit& unit, const Settings& settings, Notes& notes);
Compiled compile(const Unit& unit, Settings settings, const std::string& function, bool checked, Notes& notes);

/// Those of the files, or without any the built-in ones.
CheckedRules check_rules(const RuleChoice& choice);

}  // namespace tc::python
