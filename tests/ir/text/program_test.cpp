#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <tc/ir/analysis/free_names.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

constexpr const char* kEveryStatement = R"(// Above.
function f (float32 x[S0, 4], int64 S0)
{
  assume ((S0 >= 1ll))  // Beside.
  shared float32 tile[32, 32]

  thread_bind[invalid info] for (i, 0, S0) {
    Schedule (x) {
      a, b = axis.bind(i, threadIdx.x)
      read_buffers(_x[a(0:S0), $"(undefined:undefined)])
      attrs(k:a,b, url://c)
      x[a, b] = tile[0, 0]
    }
  }
  parallel poly_for (j, 0, (j <= 9), 1)
  {
    if (j) g(x) else if (true) {
      const int32 k
    }
    // Last.
  }
}
Module host {

function h (args)
launch(args)

}
Expr 0 {
{

}, {
  __builtin_assume(c)
}
}  // end Expr 0
// The end.
)";

class ProgramText : public testing::Test {
 protected:
  Program read(const std::string& text) { return parse_program(context_, {"p", text}, declarations_); }
  std::string reprint(const std::string& text) { return to_string(read(text)); }

  std::string types(const std::string& text) {
    std::string all;
    for (const auto& [name, declaration] : free_names(read(text))) {
      all.append(all.empty() ? "" : " ").append(name).append(":").append(type_name(declaration.type));
    }
    return all;
  }

  std::string error(const std::string& text) {
    try {
      read(text);
    } catch (const Error& e) {
      return std::to_string(e.location().line) + ':' + std::to_string(e.location().column) + ": " + e.cause();
    }
    return "no error";
  }

  Context context_;
  Declarations declarations_;
};

TEST_F(ProgramText, PrintsEveryStatementBack) { EXPECT_EQ(reprint(kEveryStatement), kEveryStatement); }

TEST_F(ProgramText, ReadsOrRejectsEveryTruncation) {
  const std::string whole = kEveryStatement;
  for (std::size_t length = 0; length < whole.size(); ++length) {
    const std::string text = whole.substr(0, length);
    if (const std::string message = error(text); message != "no error") {
      EXPECT_FALSE(message.starts_with("0:")) << text;
    } else {
      EXPECT_EQ(reprint(reprint(text)), reprint(text));
    }
  }
}

TEST_F(ProgramText, AcceptsOtherEditorsFiles) {
  EXPECT_EQ(reprint("\xEF\xBB\xBF// c\r\n{\r\n\tA[0] = 1\r\n}"), "// c\n{\n  A[0] = 1\n}\n");
  EXPECT_EQ(reprint(""), "");
}

TEST_F(ProgramText, ALineBreakEndsAStatement) {
  EXPECT_EQ(read("a\n!b\n(c)").stmts.size(), 3U);
  EXPECT_EQ(reprint("A[0] = (a\n + b) *\n c"), "A[0] = ((a + b) * c)\n");
}

TEST_F(ProgramText, BracesABodyThatWouldTakeTheElse) {
  Program program = read("if (a) if (b) f() else g() else h()");
  program.stmts[0].as<If>()->then.stmts[0].as<If>()->otherwise.reset();
  EXPECT_EQ(to_string(program), "if (a) {\n  if (b) f()\n} else h()\n");
}

TEST_F(ProgramText, InfersOnlyWhatADumpShows) {
  EXPECT_EQ(types("C[0] = A[0] + B[0]\nC[1] = max(A[1], 0.0f)"), "A:float32 B:unknown C:unknown");
  EXPECT_EQ(types("A[0] < float32(1e-4)\nB[0] < 0\nC[0] < inf"), "A:float32 B:unknown C:unknown");
  EXPECT_EQ(types("A[0] * 2.0f\nA[0] * (float16)2.0f"), "A:unknown");
  EXPECT_EQ(types("A[0] * 2.0f\nB[A[0]]"), "A:unknown B:unknown");
  EXPECT_EQ(types("a < b + 1\nb < c\nc % 2\nd + 1\nS1 + threadIdx.y"),
            "S1:int64 a:int32 b:int32 c:int32 d:unknown threadIdx.y:int32");
  EXPECT_EQ(types("for (i, 0, n) A[int32(s * 0.5f)] = i + k"), "A:unknown k:int32 n:int32 s:unknown");
}

TEST_F(ProgramText, InfersEachFunctionApart) {
  const Program program = read("function f (_A) A[0] + 1.0f\nfunction g (_A) A[0]");
  EXPECT_EQ(program.stmts[1].as<FunctionDef>()->body.stmts[0].as<Evaluate>()->value.type(), Type::Unknown);
}

TEST_F(ProgramText, ScopesNamesLexically) {
  const Program program = read("for (i, 0, 4ll) {\n float32 i = i\n i\n}\ni");
  const std::vector<Stmt>& body = program.stmts[0].as<For>()->body.stmts;
  EXPECT_EQ(body[0].as<Let>()->value.type(), Type::Int64);
  EXPECT_EQ(body[1].as<Evaluate>()->value.type(), Type::Float32);
  EXPECT_EQ(body[1].location.line, 3);
  EXPECT_EQ(program.stmts[1].as<Evaluate>()->value.type(), Type::Unknown);
}

TEST_F(ProgramText, MemoryBehindAPointerIsOpaque) {
  const Program program = read("float32* p = q\np[0] = 1\nint32 n = 1\nf(get_addr(n))");
  EXPECT_EQ(program.stmts[1].as<Store>()->target.op(), Op::Verbatim);
  EXPECT_EQ(program.stmts[2].as<Let>()->var.type(), Type::Opaque);
}

TEST_F(ProgramText, UsesDeclarations) {
  parse_declaration(context_, {"d", "A=float16[S0, n]"}, declarations_);
  EXPECT_EQ(types("A[0, 0]"), "A:float16");
  EXPECT_EQ(error("A[0]"), "1:1: 'A' takes 2 indices, found 1");
  EXPECT_THROW(parse_declaration(context_, {"d", "A=real"}, declarations_), Error);
}

TEST_F(ProgramText, LocatesErrors) {
  const std::string header = "function f (float32 x[4], int32 n)\n";
  EXPECT_EQ(error(header + "x[0] = y"), "2:8: 'y' is not declared");
  EXPECT_EQ(error(header + "x[0] = n[0]"), "2:8: 'n' is a scalar and cannot be indexed");
  EXPECT_EQ(error(header + "x[0] = x"), "2:8: 'x' is a buffer and needs indices");
  EXPECT_EQ(error(header + "n + 1 = 1"), "2:1: only an indexed buffer can be assigned to");
  EXPECT_EQ(error("function f (int32 n, int32 n) {}"), "1:28: 'n' is declared twice");
  EXPECT_EQ(error("for (i, 0, 1.0f) {}"), "1:12: a loop bound must be an integer, found float32");
  EXPECT_EQ(error("flaot32 a = 1"), "1:1: 'flaot32' is not a type");
  EXPECT_EQ(error("{\n{\n}"), "1:1: this '{' is never closed");
  EXPECT_EQ(error("A[0] = 1 2"), "1:10: expected the end of the line, found '2'");
  EXPECT_EQ(error(std::string(200, '{') + std::string(200, '}')), "no error");
  EXPECT_EQ(error(std::string(100'000, '{')), "1:201: statements nest more than 200 levels deep");
}

TEST_F(ProgramText, ReadsLongPrograms) {
  std::string text;
  for (int i = 0; i < 10'000; ++i) text += "int32 v" + std::to_string(i) + " = (A[n] + 1)\n";
  EXPECT_EQ(reprint(text), text);
}

TEST_F(ProgramText, PrintsTheSharedFilesBack) {
  namespace fs = std::filesystem;
  const char* chosen = std::getenv("TC_SHARED");
  const fs::path shared = chosen != nullptr ? chosen : TC_SHARED_DIR;
  if (!fs::exists(shared / "corpus")) GTEST_SKIP() << "needs the folder that TC_SHARED names";
  for (const char* folder : {"corpus/cinn-dumps", "corpus/select", "kernels"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(shared / folder)) {
      if (entry.path().extension() != ".ir") continue;
      std::ostringstream text;
      text << std::ifstream(entry.path()).rdbuf();
      EXPECT_EQ(to_string(parse_program(context_, {entry.path().string(), text.str()})), text.str()) << entry.path();
    }
  }
}

TEST(Statements, AKeywordAloneIsRefusedSinceItWouldJoinTheNextLine) {
  for (const std::string word : {"assume", "__builtin_assume", "Schedule", "Expr", "parallel", "shared", "attrs"}) {
    Context context;
    EXPECT_THROW(parse_program(context, {"test", "(" + word + ")\na + b"}), Error) << word;
    EXPECT_NO_THROW(parse_program(context, {"test", "B[0] = " + word + "\na + b"})) << word;
  }
}

TEST_F(ProgramText, ATypeThatEndsALineIsNoCastOfTheNext) {
  EXPECT_EQ(reprint("B[0] = cinn_buffer_t\n(a + b)"), "B[0] = cinn_buffer_t\n(a + b)\n");
  EXPECT_EQ(reprint("B[0] = f(cinn_buffer_t*\n(a))"), "B[0] = f(cinn_buffer_t*(a))\n");
  EXPECT_EQ(reprint("B[0] = float32\n(a)"), "B[0] = float32(a)\n");
}

TEST_F(ProgramText, ACommentIsKeptOnceWhereverItStands) {
  const std::string text = kEveryStatement;
  for (std::size_t end = text.find('\n'); end != std::string::npos; end = text.find('\n', end + 1)) {
    for (const char* comment : {"\n// marker", " // marker"}) {
      const std::string commented = std::string(text).insert(end, comment);
      // An annotation that holds `//` itself must end its line.
      if (commented.find("url://c) // marker") != std::string::npos) continue;
      const std::string printed = reprint(commented);
      EXPECT_NE(printed.find("// marker"), std::string::npos) << commented;
      EXPECT_EQ(printed.find("// marker"), printed.rfind("// marker")) << commented;
      EXPECT_EQ(reprint(printed), printed);
    }
  }
}

TEST_F(ProgramText, AStringWithAZeroByteIsRefused) {
  using namespace std::string_literals;
  EXPECT_EQ(error("f(\"a\0b\")"s), "1:3: expected an expression, found a string with the byte 0x00");
}

// The printer drops and adds parentheses, which must not make a name read as a keyword or join two statements.
TEST_F(ProgramText, AWordOfTheGrammarIsRefusedAsANameOrPrintsBack) {
  std::istringstream words(
      "if else for poly_for serial parallel vectorize function Module Expr Schedule ScheduleBlock assume "
      "__builtin_assume shared const attrs read_buffers axis.bind void string float32 cinn_buffer_t "
      "CudaVectorType::float4 Tensor Reduce Ramp Dim get_addr _Buffer_ pod_value_to_void cinn_buffer_get_data_handle "
      "half uint int not static_cast welford_fp32");
  constexpr std::array kUses = {
      "{0}",        "({0})",        "({0}(x))",      "({0}(x))[0] = 1",        "({0}[0]) = 1",
      "B[0] = {0}", "B[0] = ({0})", "B[0] = !({0})", "B[0] = ({0}) * (x + y)", "int32 v = ({0})",
      "({0}) < 4",  "({0})[0][1]"};
  constexpr std::array kPlaces = {"{0}\n{1}", "{0}, {1}", "if (c) {0} else {1}", "ScheduleBlock(s) {{\n{0}\n{1}\n}}"};
  constexpr std::array kFollowers = {
      "a + b", "(a)", "a\n{\n}", "(float32(a))", "int32 n = 1", "(-a)", "-a", "for (i, 0, 2) {}", "{}"};
  int accepted = 0;
  for (std::string word; words >> word;) {
    for (const char* use : kUses) {
      for (const char* place : kPlaces) {
        for (const char* follower : kFollowers) {
          const std::string text = fmt::format(fmt::runtime(place), fmt::format(fmt::runtime(use), word), follower);
          if (error(text) != "no error") continue;
          ++accepted;
          const std::string printed = reprint(text);
          ASSERT_EQ(error(printed), "no error") << text;
          EXPECT_EQ(reprint(printed), printed) << text;
        }
      }
    }
  }
  EXPECT_GT(accepted, 5000);
}

}  // namespace
}  // namespace tc
