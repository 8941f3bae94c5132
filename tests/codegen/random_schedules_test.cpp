// Schedules loop nests at random, with no regard for dependences, and then mutates them. Whatever `verify` proves must
// give the same results in the interpreter. TC_SCHEDULES=N tries N of each.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <map>
#include <random>
#include <regex>

#include <tc/codegen/run/trials.h>
#include <tc/ir/smt/verify/verify.h>

namespace tc {
namespace {

constexpr std::array kBodies = {
    "y[i, j] = y[i, j] + x[i, j]",
    "y[i + 1, j] = y[i, j + 1] * 0.5f + x[i, j]",
    "y[i + 1, j + 1] = y[i, j + 1] - y[i + 1, j]",
    "y[i, 0] = y[i, 0] * 0.5f + x[i, j]",
    "y[0, 0] = y[0, 0] * 0.5f + x[i, j]",
    "y[0, j] = x[i, j]",
    "float32 v = y[i, j]\ny[i, j] = x[i, j]\nx[i, j + 1] = v",
    "float32 v = y[i, j + 1]\nif (v > 0.0f) {\ny[i + 1, j] = v\n} else {\nx[i, j] = v * 2.0f\n}",
    "float32 s[1]\ns[0] = x[i, j]\nfor (r, 0, 2) {\ns[0] = s[0] * y[i, j + r]\n}\ny[i, j] = s[0]",
    "if (j <= i) {\ny[i, j] = y[i, j] + float32(i - j)\n}",
};

/// A perfect nest of loops from 0.
struct Nest {
  struct Loop {
    std::string var;
    std::string trips;
    bool is_parallel = false;
  };

  void replace(const std::string& var, const std::string& value) {
    body = std::regex_replace(body, std::regex("\\b" + var + "\\b"), "(" + value + ")");
  }

  std::string text() const {
    std::string text;
    for (const Loop& loop : loops)
      text += fmt::format("{}for ({}, 0, {}) {{\n", loop.is_parallel ? "parallel " : "", loop.var, loop.trips);
    text += body;
    for (std::size_t i = 0; i < loops.size(); ++i) text += "\n}";
    return text + '\n';
  }

  std::vector<Loop> loops;
  std::string body;
};

class Scheduler {
 public:
  explicit Scheduler(unsigned seed) : random_(seed) {
    nests_ = {{{{"i", below(3) == 0 ? "6" : "M"}, {"j", below(3) == 0 ? "5" : "N"}}, kBodies[below(kBodies.size())]}};
    header_ = fmt::format(
        "function f (float32 x[{0} + 1, {1} + 1], float32 y[{0} + 1, {1} + 1], int64 M, int64 N) {{\n"
        "assume (M >= 0 and N >= 0)\n",
        nests_[0].loops[0].trips, nests_[0].loops[1].trips);
  }

  std::string text() const { return header_ + statements() + "}\n"; }

  void take_steps() {
    for (std::size_t count = 1 + below(3); count > 0; --count) take_step();
  }

  /// With one number, name or operator changed.
  std::string mutant() {
    static const std::regex kToken(R"(\b[0-9]\b(?!\.)|\b[MN]\b| [<%/+] )");
    std::string text = statements();
    const std::vector<std::smatch> tokens(std::sregex_iterator(text.begin(), text.end(), kToken),
                                          std::sregex_iterator{});
    const std::smatch& token = tokens[below(tokens.size())];
    const std::map<std::string, std::string> others = {{"M", "N"},     {"N", "M"},     {" < ", " <= "},
                                                       {" % ", " / "}, {" / ", " % "}, {" + ", " - "}};
    const std::string changed = others.contains(token.str())
                                    ? others.at(token.str())
                                    : std::to_string(std::abs(std::stoi(token.str()) + (below(2) == 0 ? 1 : -1)));
    return header_ + text.replace(token.position(), token.length(), changed) + "}\n";
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::string fresh() { return "v" + std::to_string(names_++); }

  std::string statements() const {
    std::string text;
    for (const Nest& nest : nests_) text += nest.text();
    return text;
  }

  void take_step() {
    const std::size_t which = below(nests_.size());
    Nest& nest = nests_[which];
    const auto loop = nest.loops.begin() + static_cast<std::ptrdiff_t>(below(nest.loops.size()));
    const Nest::Loop old{loop->var, loop->trips};
    const std::size_t kind = below(9);
    if (kind == 0) {
      loop->is_parallel = true;
    } else if (kind <= 2) {
      std::iter_swap(loop, nest.loops.begin() + (loop == nest.loops.begin() ? std::ssize(nest.loops) - 1 : 0));
    } else if (kind <= 4 && loop + 1 != nest.loops.end()) {
      const Nest::Loop inner = std::move(loop[1]);
      *loop = {fresh(), fmt::format("({} * {})", old.trips, inner.trips)};
      nest.replace(old.var, loop->var + " / " + inner.trips);
      nest.replace(inner.var, loop->var + " % " + inner.trips);
      nest.loops.erase(loop + 1);
    } else {
      const std::size_t width = 2 + below(3);
      const bool has_tail = kind >= 7;
      Nest tail = nest;
      tail.loops[loop - nest.loops.begin()].trips = fmt::format("({} % {})", old.trips, width);
      tail.replace(old.var, fmt::format("{0} / {1} * {1} + {2}", old.trips, width, old.var));
      if (!has_tail) nest.body = fmt::format("if ({} < {}) {{\n{}\n}}", old.var, old.trips, nest.body);
      *loop = {fresh(), has_tail ? fmt::format("({} / {})", old.trips, width)
                                 : fmt::format("(({} + {}) / {})", old.trips, width - 1, width)};
      const Nest::Loop inner{fresh(), std::to_string(width)};
      nest.replace(old.var, fmt::format("{} * {} + {}", loop->var, width, inner.var));
      nest.loops.insert(loop + 1, inner);
      if (has_tail) nests_.insert(nests_.begin() + static_cast<std::ptrdiff_t>(which) + 1, tail);
    }
  }

  std::mt19937 random_;
  std::vector<Nest> nests_;
  std::string header_;
  int names_ = 0;
};

class RandomSchedules : public ::testing::Test {
 protected:
  static unsigned count() {
    const char* given = std::getenv("TC_SCHEDULES");  // NOLINT(concurrency-mt-unsafe)
    return given != nullptr ? std::stoul(given) : 40;
  }

  void check(const std::string& before, const std::string& after) {
    Context context;
    const Program first = parse_program(context, {"first", before});
    const Program second = parse_program(context, {"second", after});
    const Verification found = verify(first, second);
    const Trials trials =
        try_refinement(make_kernels(context, first).kernels[0], make_kernels(context, second).kernels[0], {});
    const bool is_proved = found.verdict() == Verdict::Proved;
    EXPECT_FALSE(is_proved && trials.failure) << before << after << trials.failure->values;
    ++(trials.failure ? wrong_ : right_);
    proved_ += is_proved ? 1 : 0;
    only_refuted_ += found.counterexample && !trials.failure ? 1 : 0;
  }

  void TearDown() override { fmt::print("{} differ when run, {} do not, {} are proved\n", wrong_, right_, proved_); }

  int right_ = 0;
  int wrong_ = 0;
  int proved_ = 0;
  int only_refuted_ = 0;
};

TEST_F(RandomSchedules, MostRightOnesAreProvedAndNoWrongOne) {
  for (unsigned seed = 0; seed < count(); ++seed) {
    Scheduler scheduler(seed);
    const std::string plain = scheduler.text();
    scheduler.take_steps();
    check(seed % 4 == 0 ? scheduler.text() : plain, seed % 4 == 0 ? plain : scheduler.text());
  }
  EXPECT_GT(wrong_, 0);
  EXPECT_EQ(only_refuted_, 0);
  EXPECT_GE(proved_ * 5, right_ * 4);
}

TEST_F(RandomSchedules, NoWrongMutantIsProved) {
  for (unsigned seed = 0; seed < count(); ++seed) {
    Scheduler scheduler(seed);
    const std::string plain = scheduler.text();
    scheduler.take_steps();
    check(plain, scheduler.mutant());
  }
  EXPECT_GT(wrong_, right_);
}

}  // namespace
}  // namespace tc
