#include <tc/codegen/run/trial_sizes.h>

#include <algorithm>
#include <array>
#include <set>

#include <tc/codegen/run/sizes.h>
#include <tc/ir/analysis/linear_form.h>
#include <tc/ir/analysis/measures.h>
#include <tc/ir/support/sort_by.h>

namespace tc {
namespace {

using Numbers = std::set<std::int64_t>;

/// A row gives the sizes of one trial in turn. Most differ, so that no size can stand in for another.
constexpr std::array<std::array<int, 4>, 9> kUsualSizes = {{{1, 1, 1, 1},
                                                            {2, 3, 5, 7},
                                                            {7, 5, 3, 2},
                                                            {4, 8, 2, 16},
                                                            {0, 2, 1, 3},
                                                            {33, 1, 6, 9},
                                                            {-3, 2, -1, 5},
                                                            {-2, -3, -5, -1},
                                                            {7, 7, 7, 7}}};
/// For the other sizes, while one is notable.
constexpr std::array<int, 4> kSmallSizes = {3, 2, 5, 4};

constexpr std::int64_t kLargestLiteral = std::int64_t{1} << 22;
constexpr std::size_t kMostLiterals = 32;
constexpr std::size_t kMostFactors = 4;
constexpr std::size_t kMostChoices = 400;

/// The least ones, if there are many. A shift or a mask counts as its divisor.
Numbers literals_in(const std::vector<Expr>& roots) {
  Context scratch;
  Numbers literals;
  for (const Expr part : parts_of(roots)) {
    const Expr divisor = divisor_of(scratch, part);
    const std::int64_t number = constant_in(divisor ? divisor : part).value_or(0);
    if (number > 1 && number <= kLargestLiteral) literals.insert(number);
  }
  while (literals.size() > kMostLiterals) literals.erase(std::prev(literals.end()));
  return literals;
}

/// A tile that is nearly full, full and just begun; the same for a second tile, and for a tile of tiles.
Numbers numbers_around(const Numbers& literals) {
  Numbers numbers = {0, 1};
  for (const std::int64_t size : literals) numbers.insert({size - 1, size, size + 1, 2 * size, (2 * size) + 1});
  const auto factors =
      std::vector(literals.begin(), std::next(literals.begin(), std::min(literals.size(), kMostFactors)));
  for (const std::int64_t a : factors) {
    for (const std::int64_t b : factors) numbers.insert({a * b, (a * b) + 1});
  }
  return numbers;
}

class Chooser {
 public:
  Chooser(const Kernel& kernel, Operands assumptions, const Valuation& given, Numbers literals)
      : kernel_(kernel), assumptions_(assumptions), given_(given), literals_(std::move(literals)) {
    for (const KernelParameter& parameter : kernel.parameters) {
      if (is_open_size(parameter, given)) open_.push_back(&parameter);
    }
  }

  TrialSizes choose() {
    TrialSizes sizes;
    for (const std::array<int, 4>& row : kUsualSizes)
      add({}, [&](std::size_t i) { return row[i % row.size()]; }, sizes.usual);
    // The work may run out, and a tile that is just begun shows the most mistakes.
    std::vector<std::int64_t> numbers(numbers_.begin(), numbers_.end());
    stable_sort_by(numbers, [&](std::int64_t number) { return literals_.contains(number - 1) ? number : 4 * number; });
    for (const std::int64_t number : numbers) {
      for (const KernelParameter* parameter : open_) {
        Valuation one;
        if (sizes.notable.size() < kMostChoices && set(*parameter, number, one))
          add(std::move(one), [](std::size_t i) { return kSmallSizes[i % kSmallSizes.size()]; }, sizes.notable);
      }
      if (sizes.notable.size() < kMostChoices) add({}, [&](std::size_t) { return number; }, sizes.notable);
    }
    return sizes;
  }

 private:
  /// Completes `choice` with the `wanted` values, or where an assumption forbids one, with the least that it allows.
  void add(Valuation choice, const std::function<std::int64_t(std::size_t)>& wanted, std::vector<Valuation>& choices) {
    for (std::size_t i = 0; i < open_.size(); ++i) {
      const auto is_taken = [&](std::int64_t number) { return number > 0 && set(*open_[i], number, choice); };
      if (!choice.contains(open_[i]->name) && !set(*open_[i], wanted(i), choice) &&
          std::ranges::none_of(numbers_, is_taken))
        return;
    }
    if (seen_.insert(values_text(choice)).second) choices.push_back(std::move(choice));
  }

  /// Returns false, and leaves `choice` alone, if the number does not fit or breaks an assumption.
  bool set(const KernelParameter& parameter, std::int64_t number, Valuation& choice) const {
    const std::optional<Value> value = as_scalar(Value::integer(Type::Int64, number), parameter.type);
    if (!value) return false;
    Valuation all = choice;
    all.insert(given_.begin(), given_.end());
    all.emplace(parameter.name, *value);
    if (broken_assumption(kernel_, all) != nullptr ||
        std::ranges::any_of(assumptions_, [&](Expr assumption) { return is_broken(assumption, all); })) {
      return false;
    }
    choice.emplace(parameter.name, *value);
    return true;
  }

  const Kernel& kernel_;
  Operands assumptions_;
  const Valuation& given_;
  Numbers literals_;
  Numbers numbers_ = numbers_around(literals_);
  std::vector<const KernelParameter*> open_;
  std::set<std::string> seen_;
};

}  // namespace

TrialSizes choose_trial_sizes(const Kernel& first, const Kernel& second, Operands assumptions, const Valuation& given) {
  std::vector<Expr> roots(assumptions.begin(), assumptions.end());
  for (const Kernel* kernel : {&first, &second})
    std::ranges::copy(exprs_in(kernel->body.stmts), std::back_inserter(roots));
  return Chooser(first, assumptions, given, literals_in(roots)).choose();
}

}  // namespace tc
