// Each of the analyzer's answers about random loop nests, against all the points of the nest.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

#include <tc/egraph/analyzer.h>
#include <tc/ir/eval/evaluate.h>
#include <tc/ir/expr_operators.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/rewrite.h>
#include <tc/rules/builtin.h>

namespace tc {
namespace {

constexpr int kNests = 150;

/// Loops over `i` and `j` whose ends may depend on `n` and `s`, which may be negative, and perhaps a guard.
class Nest {
 public:
  explicit Nest(int seed) : random_(seed) {
    held_.push_back(analyzer.assume(n >= 1 && n <= 4 && s >= -2 && s <= 1));
    const auto outer = pick<std::array<Expr, 2>>(
        {{number(0), number(8)}, {number(0), n}, {number(-3), n + 1}, {s, n * 2}, {number(2), number(6)}});
    const auto inner = pick<std::array<Expr, 2>>(
        {{number(0), number(4)}, {number(0), n}, {i, i + 3}, {number(0), min(4, n * 3 - i)}, {number(-2), i}});
    analyzer.bind(i, outer[0], outer[1]);
    analyzer.bind(j, inner[0], inner[1]);
    guard = below(3) > 0 ? context.boolean(true) : pick<Expr>({i + j < n + 3, ne(j, 1), eq(i % 2, 0), i * 2 >= j});
    held_.push_back(analyzer.assume(guard));
    loops = {outer, inner};
    for (int sizes = 0; sizes < 16; ++sizes) {
      Valuation point = {{"n", int32(1 + (sizes / 4))}, {"s", int32((sizes % 4) - 2)}};
      for (auto a = at(outer[0], point).value(); a < at(outer[1], point); ++a) {
        point["i"] = int32(a);
        for (auto b = at(inner[0], point).value(); b < at(inner[1], point); ++b) {
          point["j"] = int32(b);
          if (at(guard, point) == 1) points.push_back(point);
        }
      }
    }
  }

  static Value int32(std::int64_t value) { return Value::integer(Type::Int32, value); }

  static std::optional<std::int64_t> at(Expr e, const Valuation& point, Meaning meaning = Meaning::Machine) {
    const std::optional<Value> value = evaluate(e, point, meaning).value;
    return value ? std::optional(value->as_int()) : std::nullopt;
  }

  /// For an answer, which must have a value.
  static std::int64_t exactly(Expr e, const Valuation& point) { return at(e, point, Meaning::Unbounded).value(); }

  int below(int end) { return static_cast<int>(random_() % end); }
  Expr number(int value) { return context.integer(Type::Int32, value); }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  /// An int32, whose parts may wrap, overflow or divide by zero.
  Expr term(int depth) {
    if (depth == 0) return pick<Expr>({i, i, j, j, n, s, number(below(9) - 2)});
    const Expr a = term(depth - 1);
    const Expr b = term(below(depth));
    const int size = pick<int>({2, 3, 4, 8, -3});
    const auto in = [&](Type type) { return cast(Type::Int32, cast(type, a) * 50 + cast(type, b)); };
    return pick<Expr>({a + b,
                       a + b,
                       a - b,
                       a * size + b,
                       a * n + b,
                       a * b,
                       a / size,
                       a % size,
                       floordiv(a, size),
                       floormod(a, size),
                       a / b,
                       floormod(a, b),
                       floordiv(a, n),
                       min(a, b),
                       max(a, b),
                       a ^ b,
                       a & b,
                       a | b,
                       ~a,
                       a << 2,
                       a >> 1,
                       a * 400'000'000 / 1000,
                       select(b > 1, a, term(0)),
                       in(pick<Type>({Type::UInt8, Type::Int8, Type::UInt32, Type::UInt64, Type::Int64}))});
  }

  /// A chain of what schedules do to indices, with sizes that need not suit each other.
  std::vector<Expr> index_map() {
    std::vector<Expr> axes = {i, j};
    for (int steps = 1 + below(3); steps > 0; --steps) {
      std::ranges::rotate(axes, axes.begin() + below(static_cast<int>(axes.size())));
      const Expr a = axes.back();
      const Expr size = pick<Expr>({number(2), number(4), number(8), number(16), n});
      const int kind = below(5);
      if (kind == 0) {
        axes.back() = floordiv(a, size);
        axes.push_back(floormod(a, size));
      } else if (kind <= 2 && axes.size() > 1) {
        axes.pop_back();
        axes.back() = axes.back() * size + a;
      } else {
        axes.back() = pick<Expr>({a + s, size - 1 - a, a ^ floormod(axes[0], 4), a * 2, floormod(a + axes[0], size)});
      }
    }
    return axes;
  }

  Context context;
  Analyzer analyzer{context, builtin_rules()};
  Expr i = context.var("i", Type::Int32);
  Expr j = context.var("j", Type::Int32);
  Expr n = context.var("n", Type::Int32);
  Expr s = context.var("s", Type::Int32);
  std::vector<Expr> both = {i, j};
  std::array<std::array<Expr, 2>, 2> loops;
  Expr guard;
  std::vector<Valuation> points;

 private:
  std::mt19937 random_;
  std::vector<Analyzer::Assumption> held_;
};

/// `check` returns how many answers said something. An analyzer that never knew would pass all else.
int count_over_nests(const std::function<int(Nest&)>& check, int nests = kNests) {
  int count = 0;
  for (int seed = 0; seed < nests && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Nest nest(seed);
    count += check(nest);
  }
  return count;
}

int check_bounds(const Nest& nest, Expr e, const SymbolicBounds& ends, const std::vector<Expr>& variables) {
  for (Valuation point : nest.points) {
    const std::optional<std::int64_t> value = Nest::at(e, point);
    for (const Expr var : variables) point.erase(std::string(var.text()));
    if (!value) continue;
    const bool holds = (ends.min == Expr() || Nest::exactly(ends.min, point) <= *value) &&
                       (ends.max == Expr() || Nest::exactly(ends.max, point) >= *value);
    EXPECT_TRUE(holds) << to_string(e) << " at " << values_text(point);
    if (!holds) break;
  }
  return ends.min && ends.max ? 1 : 0;
}

TEST(QueryProperties, BoundsHoldAtEveryPoint) {
  const auto check = [](Nest& nest) {
    const Expr e = nest.term(1 + nest.below(3));
    const auto variables = nest.pick<std::vector<Expr>>({nest.both, nest.both, {nest.j}, {nest.i}});
    return check_bounds(nest, e, nest.analyzer.bounds_over(e, variables), variables);
  };
  EXPECT_GT(count_over_nests(check, kNests * 2), kNests * 3 / 2);
}

TEST(QueryProperties, RegionsHoldEveryAccess) {
  const auto check = [](Nest& nest) {
    const std::vector cells = {nest.term(2), nest.term(1), nest.term(1)};
    const auto cell = [&](std::size_t k) { return nest.context.load("A", Type::Int32, {&cells[k], 1}); };
    const auto block = [](auto node) { return Block{{Stmt{std::move(node)}}}; };
    const If guarded{nest.guard, block(Store{cell(0), cell(1) + cell(2)}), {}};
    const For inner{nest.j, nest.loops[1][0], nest.loops[1][1], block(guarded)};
    const BufferRegions found = nest.analyzer.regions({For{nest.i, nest.loops[0][0], nest.loops[0][1], block(inner)}});
    check_bounds(nest, cells[0], found.writes.at("A").at(0), nest.both);
    // Where one read is undefined the nest means nothing.
    std::erase_if(nest.points, [&](const Valuation& point) { return !Nest::at(cells[1] ^ cells[2], point); });
    check_bounds(nest, cells[1], found.reads.at("A").at(0), nest.both);
    return check_bounds(nest, cells[2], found.reads.at("A").at(0), nest.both);
  };
  EXPECT_GT(count_over_nests(check), kNests * 2 / 3);
}

TEST(QueryProperties, AlignmentAndBitsHoldAtEveryPoint) {
  const auto check = [](Nest& nest) {
    const Type type = nest.pick<Type>({Type::Int32, Type::Int32, Type::UInt8, Type::Int16, Type::UInt64});
    const Expr e = converted(nest.context, nest.term(1 + nest.below(3)), type) * nest.pick<int>({1, 2, 6, 12}) + 5;
    const auto [modulus, remainder] = nest.analyzer.alignment(e);
    const auto [zeros, ones] = nest.analyzer.known_bits(e);
    for (const Valuation& point : nest.points) {
      const std::optional<std::int64_t> value = Nest::at(e, point);
      if (!value) continue;
      const auto bits = static_cast<std::uint64_t>(*value);
      const __int128 excess = (type == Type::UInt64 ? static_cast<__int128>(bits) : *value) - remainder;
      EXPECT_TRUE((modulus == 0 ? excess : excess % modulus) == 0) << to_string(e);
      EXPECT_TRUE((bits & zeros) == 0 && (bits & ones) == ones) << to_string(e);
    }
    return modulus != 1 && ones != 0 ? 1 : 0;
  };
  EXPECT_GT(count_over_nests(check), kNests / 2);
}

TEST(QueryProperties, AStrideIsEveryStep) {
  const auto check = [](Nest& nest) {
    const Expr e = nest.term(1 + nest.below(2));
    const Expr var = nest.pick(nest.both);
    const Expr stride = nest.analyzer.stride(e, var);
    if (!stride) return 0;
    for (Valuation point : nest.points) {
      Valuation next = point;
      const std::string name(var.text());
      next[name] = Nest::int32(point[name].as_int() + 1);
      const auto here = Nest::at(e, point);
      const auto there = Nest::at(e, next);
      if (!here || !there || std::ranges::count(nest.points, next) == 0) continue;
      point.erase(name);
      EXPECT_EQ(Nest::exactly(stride, point), *there - *here) << to_string(e);
    }
    return 1;
  };
  EXPECT_GT(count_over_nests(check), kNests / 3);
}

TEST(QueryProperties, AnInverseGivesEveryPointBack) {
  const auto check = [](Nest& nest) {
    const std::vector<Expr> indices = nest.index_map();
    std::vector<Expr> outputs;
    while (outputs.size() < indices.size())
      outputs.push_back(nest.context.var("x" + std::to_string(outputs.size()), Type::Int32));
    const auto inverse = nest.analyzer.inverse(indices, nest.both, outputs);
    const bool is_one_to_one = nest.analyzer.is_one_to_one(indices, nest.both);
    EXPECT_TRUE(is_one_to_one || !inverse);
    std::map<std::string, int> sources;
    for (const Valuation& point : nest.points) {
      Valuation image = {{"n", point.at("n")}, {"s", point.at("s")}};
      for (std::size_t k = 0; k < indices.size(); ++k)
        image[std::string(outputs[k].text())] = Nest::int32(Nest::exactly(indices[k], point));
      EXPECT_TRUE(++sources[values_text(image)] == 1 || !is_one_to_one) << values_text(image);
      for (std::size_t k = 0; inverse && k < 2; ++k)
        EXPECT_EQ(Nest::exactly(inverse->at(k), image), Nest::exactly(nest.both[k], point));
    }
    return inverse ? 1 : 0;
  };
  EXPECT_GT(count_over_nests(check, kNests / 3), kNests / 10);
}

TEST(QueryProperties, ADecisionAgreesWithEveryPoint) {
  const auto check = [](Nest& nest) {
    // It mentions both loops, so a counterexample is a whole point.
    const Expr claim = nest.term(2) + (nest.i + nest.j) * 0 <= nest.term(1) + nest.below(20);
    const Decision decision = nest.analyzer.decide(claim);
    for (const Valuation& point : nest.points) {
      const std::optional<std::int64_t> truth = Nest::at(claim, point);
      EXPECT_TRUE(!truth || decision.truth != (*truth != 0 ? Truth::Never : Truth::Always)) << to_string(claim);
    }
    if (!decision.counterexample) return decision.truth == Truth::Always ? 1 : 0;
    Valuation found;
    for (const auto& [var, value] : *decision.counterexample) found[std::string(var.text())] = value;
    EXPECT_EQ(Nest::exactly(claim, found), 0);
    const auto extends = [&](const Valuation& point) {
      return std::ranges::all_of(found, [&](const auto& each) { return point.at(each.first) == each.second; });
    };
    EXPECT_TRUE(std::ranges::any_of(nest.points, extends)) << values_text(found);
    return 1;
  };
  EXPECT_GT(count_over_nests(check, kNests / 2), kNests * 2 / 5);
}

TEST(QueryProperties, AnExplanationEndsAtWhatSimplifyGives) {
  const auto check = [](Nest& nest) {
    const Expr e = nest.term(3);
    const Explanation explanation = nest.analyzer.explain(e);
    EXPECT_EQ(explanation.result, nest.analyzer.simplify(e));
    return explanation.steps.empty() ? 0 : 1;
  };
  EXPECT_GT(count_over_nests(check, kNests / 2), kNests / 20);
}

}  // namespace
}  // namespace tc
