// The interpreter before and after the optimizer. RC_PARAMS="seed=7 max_success=100000" runs other cases, or more.

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>
#include <iostream>

#include <tc/egraph/optimizer.h>
#include <tc/ir/eval/interpreter.h>
#include <tc/ir/text/printer.h>
#include <tc/rules/builtin.h>
#include <tc/tests/differential/generator.h>

namespace tc::differential {
namespace {

using Choices = std::vector<std::uint8_t>;

constexpr int kPointsPerCase = 40;
constexpr std::size_t kChoicesPerCase = 250;

/// Always long, so that every case is rich. Shrinking drops a tail or a short run of choices, or sets one to 0.
rc::Gen<Choices> any_choices() {
  const auto choice = rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>());
  return rc::gen::shrink(rc::gen::noShrink(rc::gen::container<Choices>(kChoicesPerCase, choice)),
                         [](const Choices& all) {
                           std::vector<Choices> smaller;
                           const auto size = static_cast<std::ptrdiff_t>(all.size());
                           for (std::ptrdiff_t cut = size; cut > 0; cut /= 2)
                             smaller.emplace_back(all.begin(), all.end() - cut);
                           for (std::ptrdiff_t run = 8; run > 0; --run) {
                             for (std::ptrdiff_t start = 0; start + run <= size; ++start) {
                               Choices& shorter = smaller.emplace_back(all);
                               shorter.erase(shorter.begin() + start, shorter.begin() + start + run);
                             }
                           }
                           for (std::size_t i = 0; i < all.size(); ++i) {
                             if (all[i] != 0) smaller.emplace_back(all)[i] = 0;
                           }
                           return rc::seq::fromContainer(std::move(smaller));
                         });
}

Valuation draw_point(std::mt19937_64& random, std::string& description) {
  Valuation point;
  for (const Variable& variable : free_variables()) {
    point[variable.name] = draw_value(variable.type, random);
    description += " " + variable.name + "=" + to_string(point[variable.name]);
  }
  return point;
}

std::vector<Argument> draw_arguments(const Kernel& kernel, std::mt19937_64& random, std::string& description) {
  const Valuation point = draw_point(random, description);
  std::vector<Argument> arguments;
  for (const KernelParameter& parameter : kernel.parameters) {
    if (!parameter.shape) {
      arguments.emplace_back(point.at(parameter.name));
      continue;
    }
    Array array(parameter.type, shape_of(parameter, point));
    description += "\n" + parameter.name + ":";
    for (std::size_t i = 0; i < array.size(); ++i) {
      array.set(i, draw_value(parameter.type, random));
      description += " " + to_string(array.get(i));
    }
    arguments.emplace_back(std::move(array));
  }
  return arguments;
}

/// Why the run is undefined, or nothing.
std::string fault_in(const Kernel& kernel, std::vector<Argument>& arguments) {
  try {
    interpret(kernel, arguments);
    return {};
  } catch (const UndefinedBehavior& fault) {
    return fault.cause();
  }
}

class Differential : public testing::TestWithParam<Effort> {
 protected:
  void check_expression(const Choices& choices) {
    Context context;
    Declarations declarations;
    for (const Variable& variable : free_variables()) declarations[variable.name] = {variable.type};
    const Expr before = parse_expr(context, {"generated", Generator(choices).expression()}, declarations);
    RC_LOG() << "before: " << to_string(before) << "\n";
    const Expr after = optimizer_.simplify(context, before, {.effort = GetParam()});
    RC_LOG() << "after: " << to_string(after) << "\n";
    RC_ASSERT(type_name(after.type()) == type_name(before.type()));
    // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must see the same cases.
    std::mt19937_64 random(1);
    int defined = 0;
    for (int i = 0; i < kPointsPerCase; ++i) {
      std::string where;
      const Valuation point = draw_point(random, where);
      const Outcome wanted = evaluate(before, point);
      if (!wanted.value) continue;
      ++defined;
      const Outcome got = evaluate(after, point);
      if (got.value != wanted.value) RC_FAIL((got.value ? to_string(*got.value) : got.reason) + " at" + where);
    }
    count(defined > 0, after != before);
  }

  void check_function(const Choices& choices) {
    Context context;
    const Program before = parse_program(context, {"generated", Generator(choices).function()});
    RC_LOG() << "before:\n" << to_string(before) << "\n";
    const std::string after = to_string(optimizer_.optimize(context, before, {.effort = GetParam()}));
    RC_LOG() << "after:\n" << after << "\n";
    const Kernel original = make_kernels(context, before).kernels.at(0);
    // Through the text, which is what a user gets.
    const Kernel optimized = make_kernels(context, parse_program(context, {"optimized", after})).kernels.at(0);
    // NOLINTNEXTLINE(bugprone-random-generator-seed): every run must see the same cases.
    std::mt19937_64 random(1);
    int defined = 0;
    for (int i = 0; i < kPointsPerCase; ++i) {
      std::string where;
      std::vector<Argument> wanted = draw_arguments(original, random, where);
      std::vector<Argument> got = wanted;
      if (!fault_in(original, wanted).empty()) continue;
      ++defined;
      const std::string fault = fault_in(optimized, got);
      if (!fault.empty() || got != wanted) RC_FAIL((fault.empty() ? "other contents" : fault) + " at" + where);
    }
    count(defined > 0, after != to_string(before));
  }

  void run(const std::function<void(const Choices&)>& check) {
    // RapidCheck reads its settings from the environment, and would otherwise take a new seed on every run.
    const char* given = std::getenv("RC_PARAMS");
    setenv("RC_PARAMS", (std::string("seed=1 max_success=400 ") + (given != nullptr ? given : "")).c_str(), 1);
    ASSERT_TRUE(rc::check([&] { check(*any_choices()); }));
    std::cout << cases_ << " cases, " << defined_ << " defined, " << changed_ << " defined and changed\n";
    EXPECT_GE(defined_ * 2, cases_);
    EXPECT_GE(changed_ * 5, cases_);
  }

 private:
  void count(bool defined, bool changed) {
    ++cases_;
    defined_ += defined ? 1 : 0;
    changed_ += defined && changed ? 1 : 0;
  }

  Optimizer optimizer_{builtin_rules()};
  int cases_ = 0;
  int defined_ = 0;
  int changed_ = 0;
};

TEST_P(Differential, ExpressionsKeepTheirValues) {
  run([this](const Choices& choices) { check_expression(choices); });
}
TEST_P(Differential, FunctionsKeepTheirEffects) {
  run([this](const Choices& choices) { check_function(choices); });
}

INSTANTIATE_TEST_SUITE_P(EachEffort, Differential, testing::Values(Effort::Fast, Effort::Default, Effort::Max));

}  // namespace
}  // namespace tc::differential
