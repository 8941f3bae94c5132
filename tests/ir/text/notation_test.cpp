// What people type or paste, beyond what CINN prints.
#include <gmock/gmock.h>

#include <string>
#include <unordered_set>

#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/ir/transform/copier.h>

namespace tc {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Notation : public testing::Test {
 protected:
  Expr read(const std::string& text) {
    return parse_expr(context_, {"e", text}, {{"f", {Type::Float32}}, {"p", {Type::Bool}}, {"q", {Type::Bool}}});
  }

  /// Also checks that the print reads back.
  std::string expr(const std::string& text) {
    std::string printed = to_string(read(text));
    EXPECT_EQ(read(printed), read(text)) << text;
    return printed;
  }

  std::string program(const std::string& text) {
    std::string printed = to_string(parse_program(context_, {"p", text}));
    EXPECT_EQ(to_string(parse_program(context_, {"p", printed})), printed);
    return printed;
  }

  void expect_bad_expr(const std::string& text, const std::string& cause) {
    EXPECT_THAT([&] { read(text); }, ThrowsMessage<Error>(HasSubstr(cause))) << text;
  }

  void expect_bad_program(const std::string& text, const std::string& cause) {
    EXPECT_THAT([&] { program(text); }, ThrowsMessage<Error>(HasSubstr(cause))) << text;
  }

  Context context_;
};

TEST_F(Notation, TwoSlashesAreNoDivision) {
  expect_bad_expr("(i * 8 + j) // 8", "e:1:13: error: '//' does not divide; write floordiv");
  expect_bad_expr("min(i // 8,\n j)", "floordiv");
  expect_bad_program("A[i // 8] = 1\nB[0] = 2", "p:1:5: error: '//' does not divide");
  expect_bad_program("A[i] //= 2", "floordiv");
  Declarations names;
  EXPECT_THAT([&] { parse_declaration(context_, {"d", "A=int32[n] // 2"}, names); },
              ThrowsMessage<Error>(HasSubstr("floordiv")));
  EXPECT_EQ(program("A[i] = i  // 8 at most"), "A[i] = i  // 8 at most\n");
}

TEST_F(Notation, PythonsFormsHaveTheirMeaning) {
  EXPECT_EQ(expr("0 <= i < n"), "((0 <= i) and (i < n))");
  EXPECT_EQ(expr("a > b + 1 >= c > d or p"), "((((a > (b + 1)) and ((b + 1) >= c)) and (c > d)) or p)");
  EXPECT_EQ(expr("(0 <= i) < n"), "((0 <= i) < n)");
  EXPECT_EQ(expr("not i < 3 and not (p)"), "(!(i < 3) and !p)");
  EXPECT_EQ(expr("True or False"), "(true or false)");
  EXPECT_EQ(expr("+a--b"), "(a - -(b))");
  EXPECT_EQ(expr("a < b & c < d"), "bitwise_and((a < b), (c < d))");
}

TEST_F(Notation, WhatCAndPythonReadDifferentlyIsRefused) {
  expect_bad_expr("x ** 2", "pow(a, b)");
  for (const char* text : {"x--", "x-- - 1"}) expect_bad_expr(text, "'--' is not an operator");
  for (const char* text : {"++x", "x++", "x++ + 1"}) expect_bad_expr(text, "'++' is not an operator");
  for (const char* text : {"a == b == c", "a < b > c"}) expect_bad_expr(text, "differs between C and Python");
  for (const char* text : {"x & 1 == 0", "0 < x | y"}) expect_bad_expr(text, "add parentheses");
  expect_bad_expr("0 < g(i) < 4", "would repeat");
  expect_bad_expr("010", "octal");
  EXPECT_EQ(expr("-(-x) - -5 + 0 + 0x010"), "(((-(-(x)) - -5) + 0) + 0x010)");
}

TEST_F(Notation, AFileKeepsThePrecedenceOfC) {
  EXPECT_EQ(program("A[010] = x & 1 == 0"), program("A[010] = x & (1 == 0)"));
  EXPECT_EQ(program("A[0] = a == b == c"), program("A[0] = (a == b) == c"));
  EXPECT_EQ(expr("--x"), expr("-(-x)"));
}

TEST_F(Notation, ReadsTheCastsOfC) {
  EXPECT_EQ(expr("(int)-x + x"), "(int32(-(x)) + x)");
  const std::vector<std::pair<std::string, std::string>> spellings = {
      {"float", "float32"},          {"double", "float64"},     {"half", "float16"},
      {"__nv_bfloat16", "bfloat16"}, {"bool", "bool"},          {"signed char", "int8"},
      {"unsigned char", "uint8"},    {"short", "int16"},        {"unsigned", "uint32"},
      {"unsigned int", "uint32"},    {"long", "int64"},         {"long long", "int64"},
      {"size_t", "uint64"},          {"std::int64_t", "int64"}, {"const int", "int32"},
      {"float32", "float32"},        {"uint16_t", "uint16"},    {"unsigned long long int", "uint64"}};
  for (const auto& [c, own] : spellings) {
    for (const std::string& text : {'(' + c + ")x", '(' + c + ")(x)", "static_cast<" + c + ">(x)"}) {
      EXPECT_EQ(expr(text + " * 2"), '(' + own + "(x) * 2)");
    }
  }
  EXPECT_EQ(expr("int(f) + float(1)"), "(int32(f) + float32(1))");
  EXPECT_EQ(expr("((float*)a)[0]"), "float32*(a)[0]");
  EXPECT_EQ(program("function f (float x[4], long long n) { const unsigned k = n }"),
            "function f (float32 x[4], int64 n)\n{\n  const uint32 k = n\n}\n");
  expect_bad_expr("(long double)x", "no type 'long double'");
}

TEST_F(Notation, ATypeIsNoVariable) {
  for (const char* text : {"int", "float + 1", "x * size_t", "int64_t", "welford_fp32"}) {
    expect_bad_expr(text, "found the type");
  }
  expect_bad_program("for (double, 0, 4) {}", "cannot be used as a name");
  EXPECT_EQ(expr("-half - half * 2"), "(-(half) - (half * 2))");
  for (const std::string name : {"half", "ulong", "ushort", "uchar", "half2", "index_t", "at::Half", "__fp16"}) {
    expect_bad_expr('(' + name + ")-x + x", "may be a type or a variable");
    expect_bad_program("A[0] = (" + name + ")+x", "may be a type or a variable");
  }
  EXPECT_EQ(expr("(phi::dtype::float16)-f"), "float16(-(f))");
  EXPECT_EQ(expr("(ushort)x + ulong(x)"), "(uint16(x) + uint64(x))");
  EXPECT_EQ(expr("(a)-x - -ulong - x_t"), "(((a - x) - -(ulong)) - x_t)");
}

TEST_F(Notation, ALineThatStartsWithAnOperatorContinues) {
  for (const std::string symbol : {"+", "-", "*", "/", "%", "<", ">=", "==", "!=", "&", "|", "^", "<<", "&&", "or"}) {
    EXPECT_EQ(program("Y[0] = a\n  " + symbol + " b"), program("Y[0] = a " + symbol + " b"));
  }
  EXPECT_EQ(program("int32 y = a\n-1 * b"), "int32 y = (a - (1 * b))\n");
  EXPECT_EQ(program("Y[0] = a\n(-b)"), "Y[0] = a\n(-(b))\n");
}

TEST_F(Notation, ArithmeticOnBoolsIsInt32) {
  for (const char* text : {"p + q", "p - q", "p * q", "p / q", "p % q", "-p", "p << q", "floordiv(p, q)", "abs(p)",
                           "pow(p, q)", "popc(p)", "p + (uint8_t)255"}) {
    EXPECT_EQ(read(text).type(), Type::Int32) << text;
  }
  EXPECT_EQ(expr("p + q"), "(int32(p) + int32(q))");
  EXPECT_EQ(context_.binary(Op::Add, read("p"), read("q")), read("int32(p) + int32(q)"));
  for (const char* text : {"p & q", "p | q", "p ^ q", "~p", "max(p, q)", "cinn_nvgpu_bitwise_not_bool(p)"}) {
    EXPECT_EQ(read(text).type(), Type::Bool) << text;
  }
}

TEST_F(Notation, CompoundAssignments) {
  for (const std::string symbol : {"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"}) {
    EXPECT_EQ(program("A[i] " + symbol + "= b - 1"), program("A[i] = A[i] " + symbol + " (b - 1)"));
  }
  expect_bad_program("A[g()] += 1", "would repeat the unknown call");
  for (const std::string update : {"sum += 1", "sum = sum + 1"}) {
    expect_bad_program("float64 sum = 0\n" + update,
                       "declare 'float64 sum[1]' and write 'sum[0] = 0' and 'sum[0] += x'");
  }
}

TEST_F(Notation, Semicolons) {
  EXPECT_EQ(program("if (a) A[0] = 1; else { A[0] = 2; A[1] = 3; };  // c\nint32 n;"),
            program("if (a) A[0] = 1 else { A[0] = 2\n A[1] = 3 }  // c\nint32 n"));
  EXPECT_EQ(expr("a + 1;"), "(a + 1)");
}

TEST_F(Notation, ADumpFromAComment) {
  const std::string plain = program("for (i, 0, 4) {\n  A[i] = a * b\n}");
  for (const std::string start : {" * ", "/*\n * ", "/**\n *\n * "}) {
    EXPECT_EQ(program(start + "for (i, 0, 4) {\n *   A[i] = a\n *     * b\n * }\n */\n"), plain) << start;
  }
  EXPECT_EQ(program(" * A[0] = 1\n * A[1] = 2"), "A[0] = 1\nA[1] = 2\n");
  EXPECT_EQ(program(" * A[0] = a  // c\n\n ** b */"), program("A[0] = a  // c\n * b"));
}

TEST_F(Notation, CommentedOutCodeIsNeverRead) {
  expect_bad_program("{\n A[0] = 1\n /*\n  * if (x > 0) {\n  *   A[0] = 2\n  * }\n  */\n}",
                     "p:3:2: error: a '/*' comment");
  for (const char* text :
       {"/* A[0] = 2\n */\nA[1] = 1", "/*\n */\nY[0] = a\n * b", "/* A[0] = 2 */", "A[0] = 1 /* + 2 */",
        "/*\n * A[0] = 2\n */\nA[1] = 1", "// Off.\n/*\n * A[0] = 2\n */", "/*\nA[0] = 2\n*/"}) {
    expect_bad_program(text, "a '/*' comment cannot be read");
  }
  expect_bad_program("A[0] = 1\n * if (x > 0) {\n *   A[0] = 2\n * }", "error");
}

TEST_F(Notation, ABindingIsNotUsedAfterABlockWithoutBraces) {
  const std::string block = "ScheduleBlock(a)\ni0 = axis.bind(i)\nB[i0] = 1\n";
  expect_bad_program("for (i, 0, 4) {\n" + block + "C[i0] = 2\n}", "p:5:3: error: 'i0' is bound by a schedule block");
  for (const std::string& text :
       {block + "\tC[i0] = 2", block + "C[0] = 2\nif (x) { C[i0] = 2 }", "for (i, 0, 4)\n" + block + "C[i0] = 2",
        "int32 i0 = 1\n" + block + "C[i0] = 2", "ScheduleBlock(root)\n" + block + "C[i0] = 2"}) {
    expect_bad_program(text, "put braces around");
  }
  const std::string braced = "ScheduleBlock(a) {\ni0 = axis.bind(i)\nB[i0] = 1\n}\n";
  EXPECT_EQ(program(block + block + "for (i0, 0, 4) C[i0] = 2"), program(braced + braced + "for (i0, 0, 4) C[i0] = 2"));
  EXPECT_EQ(program("{\n" + block + "}\nC[i0] = 2"), program("{\n" + braced + "}\nC[i0] = 2"));
  EXPECT_THAT(program("ScheduleBlock(a)\ni = axis.bind(i)\nB[i] = 1\nC[i] = 2"), HasSubstr("}\nC[i] = 2"));
}

TEST_F(Notation, ScheduleBlocks) {
  const std::string plain =
      "ScheduleBlock(B)\n{\n  v = axis.bind(i)\n  write_buffers(_B[v(0:4), j(0:4)])\n  B[v] = 1\n}\nC[0] = 2\n";
  for (const std::string hint : {"write_buffers(_B[v(0:4),\n    j(0:4)])\n", "write_buffers(\n_B[v(0:4), j(0:4)\n])\n",
                                 "write_buffers(_B[v(0:4), j(0:4)]);\n", "write_buffers(_B[v(0:4), j(0:4)]) "}) {
    EXPECT_EQ(program("ScheduleBlock(B) {\nv = axis.bind(i);\n" + hint + "B[v] = 1\n}\nC[0] = 2"), plain);
    EXPECT_EQ(program("ScheduleBlock(B)\nv = axis.bind(i)\n" + hint + "B[v] = 1\nC[0] = 2"), plain);
  }
  EXPECT_EQ(program("ScheduleBlock(B)\n  B[0] = 1\n  B[1] = 2\nC[0] = 3"),
            "ScheduleBlock(B)\n{\n  B[0] = 1\n  B[1] = 2\n}\nC[0] = 3\n");
  expect_bad_program("ScheduleBlock(B) {\nread_buffers(_B[v\nB[v] = (1 + A[v])\n}", "must end with ')'");
}

TEST_F(Notation, StructsAreCarriedThrough) {
  const std::string text = "welford_fp32 w = welford_fp32(0.0f, 0.0f, 0.0f)\nA[0] = (w + argidx_fp32_i64(x, 1ll))\n";
  EXPECT_EQ(program(text), text);
  EXPECT_EQ(expr("(welford_fp32)f"), "welford_fp32(f)");
  EXPECT_EQ(read("welford_fp32(f)").type(), Type::Opaque);
  EXPECT_EQ(read("cinn_block_reduce_sum_welford_fp32(A[0], s, false)").type(), Type::Unknown);
}

TEST_F(Notation, SpellingIsKeptAndMakesNoDifference) {
  const std::vector<std::pair<std::string, std::string>> pairs = {
      {"(f * 0.5f)", "(f * 0.50f)"},
      {"A[0x10]", "A[16]"},
      {"expf(f)", "exp(f)"},
      {"cinn_nvgpu_left_shift_int32(a, 1)", "left_shift(a, 1)"}};
  for (const auto& [one, other] : pairs) {
    std::vector<Expr> both = {read(one), read(other)};
    EXPECT_EQ(std::unordered_set<Expr>(both.begin(), both.end()).size(), 1) << one;
    Context elsewhere;
    Copier(elsewhere).copy(both);
    EXPECT_EQ(both[0], both[1]);
    EXPECT_EQ(to_string(both[0]), one);
    EXPECT_EQ(to_string(both[1]), other);
  }
  EXPECT_NE(read("0.0f"), read("-0.0f"));
  EXPECT_NE(read("cinn_nvgpu_left_shift_int32(A[0], 1)"), read("cinn_nvgpu_left_shift_int64(A[0], 1)"));
}

}  // namespace
}  // namespace tc
