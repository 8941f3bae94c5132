#include <cmath>

#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/codegen/run/execute.h>
#include <tc/codegen/run/npy.h>
#include <tc/ir/eval/operations.h>
#include <tc/tests/codegen/support.h>

namespace tc::testing {
namespace {

using namespace std::string_literals;
using ::testing::Optional;

std::string npy(const std::string& header, const std::string& data) {
  return "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' + header + data;
}

std::string header(const std::string& type, const std::string& shape, const std::string& fortran = "False") {
  return "{'descr': " + type + ", 'fortran_order': " + fortran + ", 'shape': " + shape + ", }";
}

Array counting(Type type, const std::vector<std::int64_t>& shape) {
  Array array(type, shape);
  for (std::size_t i = 0; i < array.size(); ++i) array.set(i, convert({Type::UInt64, i}, type).value_or(Value{}));
  return array;
}

TEST(Npy, RoundTripsEveryTypeAndRank) {
  const Scratch scratch;
  for (int i = 0; is_known(static_cast<Type>(i)); ++i) {
    for (const std::vector<std::int64_t>& shape : {std::vector<std::int64_t>{}, {5}, {2, 0}, {2, 3, 4}}) {
      const Array array = counting(static_cast<Type>(i), shape);
      write_npy(scratch / "a.npy", array);
      EXPECT_TRUE(read_npy(scratch / "a.npy") == array) << type_name(array.element());
    }
  }
}

TEST(Npy, WritesNumpysLayout) {
  EXPECT_EQ(to_npy(counting(Type::Int16, {2})),
            npy(header("'<i2'", "(2,)") + std::string(60, ' ') + '\n', "\0\0\1\0"s));
}

TEST(Npy, ReadsOtherLayouts) {
  EXPECT_TRUE(parse_npy(npy(header("'>i2'", "(3,)"), "\0\0\0\1\0\2"s)) == counting(Type::Int16, {3}));
  EXPECT_TRUE(parse_npy(npy(header("'|u1'", "(2, 3)", "True"), "\0\3\1\4\2\5"s)) == counting(Type::UInt8, {2, 3}));
  const std::string reordered = R"({"shape":(2L,),"fortran_order":False,"descr":"b1"})";
  EXPECT_TRUE(parse_npy("\x93NUMPY\2\0"s + static_cast<char>(reordered.size()) + "\0\0\0"s + reordered + "\0\7"s) ==
              counting(Type::Bool, {2}));
}

TEST(Npy, RejectsMalformedFiles) {
  const std::string good = to_npy(counting(Type::Int32, {2, 2}));
  for (std::size_t size = 0; size < good.size(); ++size) EXPECT_THROW(parse_npy(good.substr(0, size)), Error) << size;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {good + 'x', "needs 16 bytes"},
      {"\x93NUMPY\x09\0\0\0"s, "version"},
      {npy(header("'<c8'", "()"), ""), "'c8' is not supported"},
      {npy(header("[('a', '<f4')]", "()"), ""), "records"},
      {npy(header("'<f4'", "(-1,)"), ""), "shape is malformed"},
      {npy(header("'<f4'", "(1 2)"), ""), "shape is malformed"},
      {npy(header("'<f4'", "(99999999999999999999,)"), ""), "shape is malformed"},
      {npy(header("'<f4'", "(4294967296, 4294967296)"), ""), "too large"},
      {npy(header("'<f4'", "(1000000000000,)"), ""), "it has 0"},
      {npy("{'descr': '<f4'}", ""), "once each"},
      {npy("{'descr", ""), "malformed"},
  };
  for (const auto& bad : cases) EXPECT_THAT([&] { parse_npy(bad.first); }, throws_error(bad.second));
  const Scratch scratch;
  EXPECT_THAT([&] { read_npy(scratch / "missing.npy"); }, throws_error("missing.npy: error: cannot read"));
  EXPECT_THAT([&] { read_npy(scratch.write("empty.npy", "")); }, throws_error("empty.npy: error: not a valid"));
  EXPECT_THAT([&] { write_npy(scratch / "no/a.npy", counting(Type::Int8, {1})); }, throws_error("cannot write"));
}

class Running : public ::testing::Test {
 protected:
  std::string saved(Type type, const std::vector<std::int64_t>& shape) {
    return scratch_.write("x.npy", to_npy(counting(type, shape)));
  }

  Scratch scratch_;
  Context context_;
  Kernel kernel_ = kernel_from(context_, R"(
function f (float32 x[S0, (S1 * 2ll + 1ll)], float32 out[S0], int64 S0, int64 S1, uint8 k) {
  assume (S0 >= 10ll)
  for (i, 0ll, S0) {
    out[i] = x[i, S1] + float32(k)
  }
})");
};

TEST_F(Running, InfersSizesAndSavesOutputs) {
  BoundArguments bound = bind_arguments(kernel_, {"x=" + saved(Type::Float32, {11, 7}), "k=100"});
  EXPECT_THAT(bound.notes, ::testing::IsEmpty());
  EXPECT_EQ(std::get<Value>(bound.arguments[3]).as_int(), 3);
  execute(kernel_, bound.arguments, {Device::Interpreter});
  ASSERT_THAT(write_outputs(kernel_, bound.arguments, scratch_ / "results"), ::testing::SizeIs(1));
  EXPECT_EQ(read_npy(scratch_ / "results/out.npy").get(10).as_double(), 173);
}

TEST_F(Running, FillsWhatIsMissingFromTheSeed) {
  const BoundArguments bound = bind_arguments(kernel_, {});
  EXPECT_THAT(bound.notes, ::testing::Contains("S0 is not given; using 10"));
  EXPECT_TRUE(bound.arguments == bind_arguments(kernel_, {}).arguments);
  EXPECT_FALSE(bound.arguments == bind_arguments(kernel_, {}, 1).arguments);
}

TEST_F(Running, RejectsArgumentsThatDoNotFit) {
  const auto bind = [&](const std::vector<std::string>& assignments) {
    return [this, assignments] { bind_arguments(kernel_, assignments); };
  };
  EXPECT_THAT(bind({"S0"}), throws_error("NAME=NUMBER"));
  EXPECT_THAT(bind({"y=1"}), throws_error("no parameter 'y'; it has x, out"));
  EXPECT_THAT(bind({"k=1", "k=2"}), throws_error("twice"));
  EXPECT_THAT(bind({"k=256"}), throws_error("uint8"));
  EXPECT_THAT(bind({"S0=1.5"}), throws_error("int64"));
  EXPECT_THAT(bind({"x=3"}), throws_error(".npy"));
  EXPECT_THAT(bind({"S0=9"}), throws_error("assumption"));
  EXPECT_THAT(bind({"x=" + saved(Type::Float64, {11, 7})}), throws_error("float64"));
  EXPECT_THAT(bind({"x=" + saved(Type::Float32, {11, 6})}), throws_error("not float32[11, 6]"));
  EXPECT_THAT(bind({"x=" + saved(Type::Float32, {11, 7}), "S0=12"}), throws_error("must be float32[12, 7]"));
}

TEST_F(Running, ComparesBitsOrWithinATolerance) {
  const auto compare = [&](float expected, float actual, double tolerance) {
    std::vector<Argument> a = bind_arguments(kernel_, {}).arguments;
    std::vector<Argument> b = a;
    std::get<Array>(a[0]).set(23, Value::real(Type::Float32, expected));
    std::get<Array>(b[0]).set(23, Value::real(Type::Float32, actual));
    return compare_results(kernel_, a, b, tolerance);
  };
  EXPECT_EQ(compare(NAN, -NAN, 0), std::nullopt);
  EXPECT_THAT(compare(0.0F, -0.0F, 0), Optional(::testing::StartsWith("x[1, 2] is -0")));
  EXPECT_EQ(compare(1000, 1000.005F, kInexactTolerance), std::nullopt);
  EXPECT_NE(compare(1000, 1000.02F, kInexactTolerance), std::nullopt);
  EXPECT_NE(compare(1, NAN, kInexactTolerance), std::nullopt);
  EXPECT_NE(compare(INFINITY, 1, kInexactTolerance), std::nullopt);
  EXPECT_EQ(tolerance_for(kernel_from(context_, "function f (float32 a[1]) {\na[0] = sqrt(a[0])\n}")), 0);
  EXPECT_EQ(tolerance_for(kernel_from(context_, "function f (float32 a[1]) {\na[0] = tanh(a[0])\n}")),
            kInexactTolerance);
}

TEST_F(Running, EveryTimedRunStartsAfresh) {
  // A second run on the first one's result would overflow.
  const Kernel kernel = kernel_from(context_, "function f (int32 a[1]) {\na[0] = a[0] + 2000000000\n}");
  const Timing timing = time_kernel(kernel, bind_arguments(kernel, {}).arguments, {Device::Interpreter});
  EXPECT_GE(timing.runs, 3);
  EXPECT_LE(timing.best_seconds, timing.median_seconds);
}

}  // namespace
}  // namespace tc::testing
