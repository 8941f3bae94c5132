#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <tc/tests/differential/check.h>

namespace tc::differential {

enum class Subject : std::uint8_t { Expressions, Programs, BarrierPrograms };

struct Failure {
  std::uint64_t seed = 0;
  /// Of the case after shrinking.
  std::string options;
  Verdict verdict;
};

struct Tally {
  std::int64_t cases = 0;
  /// The cases that were defined on some input, and those among them that the optimizer changed.
  std::int64_t defined = 0;
  std::int64_t changed = 0;
  /// The pairs of a case and an input on which it was defined.
  std::int64_t runs = 0;
  /// The cases that the executors were given.
  std::uint64_t compiled = 0;
  std::vector<Failure> failures;
};

/// Generates and checks one case for each seed, and shrinks those that fail.
class Campaign {
 public:
  Campaign(Subject subject, RuleSet rules, std::vector<Executor> executors);

  /// Adds to the tally.
  void run(std::uint64_t first_seed, std::uint64_t count);
  /// Compiling takes most of the time, so a long run may give the executors only one batch in `count`.
  void compile_every(std::uint64_t count) { compile_every_ = count; }

  const Tally& tally() const { return tally_; }

 private:
  Case generate(Choices& choices) const;
  std::vector<Verdict> check(std::span<const Trial> trials, std::span<const Executor> executors);
  std::vector<Verdict> check_here(std::span<const Trial> trials, std::span<const Executor> executors);
  Failure shrunk(std::uint64_t seed, const Verdict& found);

  Subject subject_;
  Optimizer optimizer_;
  std::vector<Executor> executors_;
  Tally tally_;
  std::uint64_t compile_every_ = 1;
  std::uint64_t batches_ = 0;
};

std::string describe(const Failure& failure);
std::string describe(const Tally& tally);

}  // namespace tc::differential
