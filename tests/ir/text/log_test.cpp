#include <gmock/gmock.h>

#include <clocale>
#include <cstdlib>
#include <filesystem>
#include <locale>
#include <sstream>

#include <tc/ir/support/lines.h>
#include <tc/ir/text/log.h>
#include <tc/ir/text/printer.h>

namespace tc {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr const char* kFunction = R"(function f (_A, _B)
{
  serial for (i, 0, 4)
  {
    ScheduleBlock(B)
    {
      i0 = axis.bind(i)
      attrs(odd:{)
      B[i0] = (A[i0] * 0.500000000f)  // Not a }.
    }
  }
}
)";

constexpr const char* kDumps[] = {
    kFunction,
    "{\n  A[0] = 1\n}\n",
    "{\n  foo(a)\n}\n",
    "Expr 0 {\n{\n  A[0] = 1\n}\n}  // end Expr 0\n",
    "Module m {\n\nfunction host (args, n)\nlaunch(args, n)\n}\n",
    "function host (args, n)\nlaunch(args, n)\n",
    "thread_bind[threadIdx.x] for (i, 0, 4) {\n  A[i] = 1\n}\n",
    "poly_for (i, 0, (i <= 3), 1)\n{\n  A[i] = 1\n}\n",
    "if ((n < 4)) {\n  A[0] = 1\n} else {\n  A[0] = 2\n}\n",
    "ScheduleBlock(B)\n{\n  B[0] = 1\n}, ScheduleBlock(C)\n{\n  C[0] = 1\n}\n",
    "int32 n = 1\nA[n] = (2 +\n 3)\n__syncthreads()\n",
    "A[0] += a\n     - b\n * c\nwelford_fp32 w = A[0]\n",
    "serial for (i, 0, 4) {\n  A[i] = (float)i;\n};\n",
    "ScheduleBlock(B)\n  i0 = axis.bind(i)\n  write_buffers(_B[i0(0:4),\n    j(0:4)])\n  B[i0] = 1\n  C[i0] = 2\n",
    " * function f (_A)\n * {\n *   A[0] = a\n *     * b\n *\n * }\n",
    "float32 s[1];\ns[0] = 0.0f;\nfor (i, 0, 4) {\n  s[0] += B[i];\n}\nC[0] = s[0];\n",
    "if (x > 0) {\nB[0] = 2 * 1;\n}\n",
    "if (x > 0) {\n__syncthreads();\n}\n",
    "{\n  B[0] = 1;\n}\n",
    "unsigned int n = 1;\nfloat32<4>* p = q\nint64 m\nfloat t[2]\nt[n] = 1\n",
    "if (a)\n  A[0] = 1\nelse\n  A[0] = 2\n",
};

std::string glog(const std::string& message) { return "I0403 08:41:25.537708  1173 op_lowering.cc:120] " + message; }

std::string on_each_line(const std::string& before, std::string_view text, const std::string& after = "\n") {
  std::string result;
  while (!text.empty()) result.append(before).append(take_first_line(text)).append(after);
  return result;
}

std::string clean(const std::string& text) {
  Context context;
  return to_string(parse_program(context, {"log", text}));
}

std::vector<std::string> dumps_in(const std::string& log) {
  Context context;
  std::vector<std::string> dumps;
  std::vector<std::string> notes;
  for (const Program& dump : parse_log(context, {"log", log}, {}, &notes)) dumps.push_back(to_string(dump));
  return dumps;
}

std::vector<std::string> notes_on(const std::string& log) {
  Context context;
  std::vector<std::string> notes;
  parse_log(context, {"log", log}, {}, &notes);
  return notes;
}

std::string error_in(const std::string& log) {
  try {
    return "no error, but " + ::testing::PrintToString(dumps_in(log));
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(Log, EachKindOfDumpIsFoundInEachKindOfLog) {
  for (const std::string dump : kDumps) {
    const std::string plain = glog("Start\n") + glog("After lower, ir is: \n") + dump + glog("Done\n") + "PASSED\n";
    for (const std::string& log : {
             plain,
             glog("After SimplifyBlocks:") + dump,
             glog("") + dump + "[       OK ] Lower.Basic (3 ms)",
             on_each_line("67: ", plain),
             on_each_line("67:\xC2\xA0\xC2\xA0", dump),
             on_each_line(" \x1b[1m", dump),
             on_each_line("2024-04-03T08:41:25.5377081Z 67: ", plain, "\r\n"),
             on_each_line("[08:41:25]W:\t [Step 1/1] ", plain, "\r"),
             on_each_line("\x1b[0;32m", plain, "\x1b[m\n"),
             "Here is what I get:\n\n```\n" + dump + "```\nIs that right?\n",
         }) {
      EXPECT_THAT(dumps_in(log), ElementsAre(clean(dump))) << log;
      EXPECT_TRUE(looks_like_log({"log", log})) << log;
    }
    EXPECT_THAT(dumps_in(dump), ElementsAre(clean(dump)));
    EXPECT_FALSE(looks_like_log({"log", dump}));
  }
}

TEST(Log, EachLineOfADumpMayBeAMessage) {
  EXPECT_THAT(dumps_in(on_each_line(glog(""), kFunction)), ElementsAre(clean(kFunction)));
}

TEST(Log, AbsurdLogsAreRefused) {
  std::string crowded = glog("");
  for (int i = 0; i < 1000; ++i) crowded += "ir: { A[0] = 1 } ";
  EXPECT_THAT(error_in(crowded), HasSubstr("more than 100 statements"));
  std::string tall = glog("\n");
  for (int i = 0; i < 4'000'000; ++i) tall += "a\n";
  EXPECT_THAT(error_in(tall), StartsWith("log: error: the log has more than 4000000 lines"));
}

TEST(Log, ProseMayShareALineWithADump) {
  EXPECT_THAT(dumps_in(glog("Optimized from {\n  A[0] = 1\n} to: {\n  A[0] = 2\n}, which took 3 ms\n")),
              ElementsAre(clean("{\nA[0] = 1\n}"), clean("{\nA[0] = 2\n}")));
}

TEST(Log, DumpsDoNotShareNamesOrTypes) {
  Context context;
  const std::vector<Program> dumps =
      parse_log(context, {"log", glog("a: B[0] = (A[0] * 2.0f)\n") + glog("b: B[0] = (A[0] + 0)\n")});
  ASSERT_EQ(dumps.size(), 2);
  EXPECT_EQ(dumps[0].stmts[0].as<Store>()->value.type(), Type::Float32);
  EXPECT_EQ(dumps[1].stmts[0].as<Store>()->value.type(), Type::Unknown);
  EXPECT_EQ(dumps[1].stmts[0].location.line, 2);
}

TEST(Log, TestsThatRunAtOnceAreToldApart) {
  EXPECT_THAT(dumps_in("8: {\n67: {\n8:   A[0] = 1\n    Start 9: other\n67:   B[0] = 2\n67: }\n8: }\n"),
              ElementsAre(clean("{\nA[0] = 1\n}"), clean("{\nB[0] = 2\n}")));
  EXPECT_THAT(error_in("8: {\n  A[0] = 1\n8: }\n"), StartsWith("log:2:1: error: this line of a dump lacks"));
}

TEST(Log, OtherLanguagesAndLookalikesAreProse) {
  const std::string noise =
      glog("Calling function foo (3 args) now\n") + glog("waiting for (a, b) to end\n") + glog("dims[0] = 3 of 4\n") +
      glog("Module foo loaded\n") + glog("program: {\n (%0) = \"pd_op.data\" () {name:\"x\"} : () -> tensor\n}\n") +
      glog("source:\nextern \"C\" {\n__global__ void k(float* A)\n{\n  if (A[0] < 1) {\n    A[0] = 1;\n  };\n}\n}\n") +
      glog("body:\nif (x) {\n  a = 1;\n} else {\n  a = 2;\n}\n") + glog("Group 3 {\n  name: \"g\"\n}\n");
  EXPECT_THAT(dumps_in(noise + glog("ir:\n") + kFunction + noise), ElementsAre(clean(kFunction)));
  EXPECT_THAT(error_in(noise), StartsWith("log: error: the log holds no dump"));
  EXPECT_THAT(error_in("Nothing to see here.\n"), StartsWith("log: error: the log holds no dump"));
}

TEST(Log, ADumpThatIsCutOffAnywhereIsSkipped) {
  const std::string whole = kFunction;
  const std::string good = glog("ir: ") + whole;
  for (std::size_t length = whole.find('(') + 1; length + 1 < whole.size(); ++length) {
    const std::string cut = glog("ir: ") + whole.substr(0, length);
    EXPECT_THAT(error_in(cut), ::testing::ContainsRegex("^log:[0-9]+:[0-9]+: error")) << cut;
    for (const std::string& log : {good + cut, good + cut + "\nAborted\n", (cut + '\n').append(good)}) {
      EXPECT_THAT(dumps_in(log), ElementsAre(clean(whole))) << log;
      EXPECT_THAT(notes_on(log), ElementsAre(StartsWith("skipped a fragment"))) << log;
    }
  }
}

TEST(Log, ADumpWithoutItsBeginningIsSkipped) {
  const std::string whole = kFunction;
  for (std::size_t start = whole.find("  serial"); start + 1 < whole.size(); ++start) {
    // The stray brace in what is left of the attributes would pass for one of the prose.
    if (start > whole.find("attrs") && start <= whole.find("{)")) continue;
    const std::string log = whole.substr(start) + glog("ir: ") + whole;
    EXPECT_THAT(dumps_in(log), ElementsAre(clean(whole))) << log;
    EXPECT_THAT(notes_on(log), ::testing::Contains(HasSubstr("closes nothing"))) << log;
  }
  EXPECT_THAT(error_in(glog("ir:\nfnction f (_A)\n{\n  A[0] = 1\n}\n")), StartsWith("log:2:1: error"));
}

TEST(Log, AFragmentThatIsNotIrDoesNotRefuseThePage) {
  for (const std::string fragment : {"for (i, 0, 4) {\n  ...\n}\n", "function g (_A)\n{\n  A[0] = 1 +* 2\n}\n",
                                     "if (ok) {\n  x = 3\n}\n", "shape[0] = the batch size\n"}) {
    for (const std::string& page : {"Before:\n" + fragment + "After:\n" + kFunction, "See:\n" + fragment + kFunction,
                                    "See:\n" + (kFunction + fragment)}) {
      EXPECT_THAT(dumps_in(page), ElementsAre(clean(kFunction))) << page;
      EXPECT_THAT(notes_on(page), ElementsAre(StartsWith("skipped a fragment that is not IR, at line "))) << page;
    }
  }
  const std::string unclosed = std::string("```\nfor (i, 0, 4) {\n  A[i] = 1\n```\nIt becomes\n") + kFunction;
  EXPECT_THAT(dumps_in(unclosed), ElementsAre(clean(kFunction)));
  EXPECT_THAT(notes_on(unclosed), ElementsAre(HasSubstr("line 4: this text cuts off the dump that begins on line 2")));
  EXPECT_THAT(dumps_in("Result:\nA[0] = 1\n- it is wrong\n-----\n"), ElementsAre("A[0] = 1\n"));
}

TEST(Log, AListOrAQuoteAfterAStoreIsProse) {
  const std::string store = "A[0] = (x + 1)\n";
  for (const std::string mark : {"- ", "* ", "+ ", "> ", ">"}) {
    for (const std::string gap : {"\n", "\n  ", ""}) {
      const std::string page = ("The store is:\n" + store).append(gap).append(mark).append("TODO\n");
      EXPECT_THAT(dumps_in(page), ElementsAre(store)) << page;
      EXPECT_THAT(dumps_in(on_each_line("67: ", page)), ElementsAre(store)) << page;
      // Right below the store, it might have been an operand.
      EXPECT_EQ(notes_on(page).size(), gap.empty() ? 1 : 0) << page;
    }
  }
  EXPECT_THAT(dumps_in("It is:\n  " + store + "  - TODO\n"), ElementsAre(store));
  EXPECT_THAT(dumps_in("It is:\n" + store + "  - it is wrong\n"), ElementsAre(store));
  EXPECT_THAT(notes_on("It is:\n" + store + "\n  && y\n"), ElementsAre(HasSubstr("line 4: to continue")));
}

TEST(Log, AFragmentTakesNoStatementWithIt) {
  for (const std::string fragment :
       {"if (you like) { do it }\n", "if (ok) {\n  x = 3\n}\n", "C[0] = p->x;\n", "sum += 1\n"}) {
    const std::string page = "dump:\nA[0] = 1\n" + fragment + "int32 n = 2\nB[n] = 2\n";
    EXPECT_THAT(dumps_in(page), ElementsAre("A[0] = 1\n", "int32 n = 2\nB[n] = 2\n")) << page;
    EXPECT_THAT(notes_on(page), ElementsAre(StartsWith("skipped a fragment"))) << page;
  }
  EXPECT_THAT(dumps_in("dump:\n__syncthreads()\nA[0] = 1\n"), ElementsAre("__syncthreads()\nA[0] = 1\n"));
}

TEST(Log, TheStatementsOfACFunctionAreNoDumps) {
  for (const std::string code :
       {"void k(float* A) {\n  int n = 1;\n  if (n > 0) {\n    A[0] = 1;\n  }\n}\n",
        "__global__ void k(int n,\n  float* A)\n{\n  A[0] = 1;\n}\n", "for (int i = 0; i < 4; ++i)\n  A[i] = 1;\n"}) {
    EXPECT_THAT(dumps_in("In C:\n" + code + "In IR:\nB[0] = 2;\n"), ElementsAre("B[0] = 2\n")) << code;
  }
}

TEST(Log, ACommentInADumpIsNotRead) {
  const std::string page = "dump:\nA[0] = 1\n/*\n * if (x > 0) {\n *   A[0] = 2\n * }\n */\nA[1] = 3\n";
  EXPECT_THAT(dumps_in(page), ElementsAre("A[0] = 1\n\nA[1] = 3\n"));
  EXPECT_THAT(notes_on(page), ElementsAre(HasSubstr("line 3: this is a '/*' comment")));
  for (const std::string text :
       {"A[0] = 1\n\n/*\nA[0] = 2\n*/\n", "/*\nA[0] = 2\n*/\nA[0] = 1\n", "It is:\n/* Off.\nA[0] = 2 */\nA[0] = 1\n"}) {
    EXPECT_THAT(dumps_in(text), ElementsAre("A[0] = 1\n")) << text;
  }
  EXPECT_THAT(dumps_in(glog("/*\n") + glog("ir: A[0] = 1\n")), ElementsAre("A[0] = 1\n"));
  EXPECT_THAT(dumps_in("It says:\n/*\n * {\n *   A[0] = 1\n * }\n */\n"), ElementsAre(clean("{ A[0] = 1 }")));
  EXPECT_THAT(dumps_in("dump:\n{\n  A[0] = a\n  * b }\n"), ElementsAre(clean("{ A[0] = a * b }")));
}

TEST(Log, ErrorsShowTheLogsOwnLineAndColumn) {
  EXPECT_EQ(error_in("67: go\n67: {\n67:   A[0] = * 2\n67: }\n"),
            "log:3:14: error: expected an expression, found '*'\n67:   A[0] = * 2\n             ^");
  EXPECT_THAT(error_in("67: {\n67: A[0] = \x1b[1m* 2\n67: }\n"), StartsWith("log:2:16: error"));
  EXPECT_THAT(error_in(glog("ir: {\n  A[0] = 1\n") + "W0403 08:41:26.000001 9 other.cc:1] done\n}\n"),
              HasSubstr("log:3:37: error: this message cuts off the dump that begins on line 1"));
}

TEST(Log, AMistypedFileIsNoLog) {
  for (const std::string mistake : {"flot32 x = 1\n", "A[0] = * 2\n", "x + * y\n", "}\n", "foo(a b)\n", "{\n"}) {
    for (const std::string& text : {mistake + kFunction, kFunction + mistake}) {
      EXPECT_FALSE(looks_like_log({"log", text})) << text;
      EXPECT_THAT([&] { clean(text); }, ::testing::ThrowsMessage<Error>(error_in(text)));
    }
  }
}

TEST(Text, LineEndsAndBlanksChangeNothing) {
  for (const std::string ending : {"\r\n", "\r", "\r\r\n", " \t\n"}) {
    EXPECT_EQ(clean(on_each_line("\t\xC2\xA0", kFunction, ending)), clean(kFunction));
    EXPECT_THAT(
        [&] { clean(("// a" + ending).append("A[0] = *").append(ending)); },
        ::testing::ThrowsMessage<Error>(StartsWith("log:2:8: error: expected an expression, found '*'\nA[0] = *")));
  }
  const std::string marked = std::string(kByteOrderMark) + kFunction;
  EXPECT_EQ(clean(marked + marked), clean(kFunction) + clean(kFunction));
  EXPECT_THAT(error_in(std::string(kByteOrderMark) + "A[0] = *"), StartsWith("log:1:8: error"));
}

/// Builds a German locale, and makes it the process's, as a host program may.
class DecimalCommas : public ::testing::Test {
 protected:
  void SetUp() override {
    ASSERT_NE(::mkdtemp(folder_.data()), nullptr);
    const std::string command = "localedef -i de_DE -f ISO-8859-1 '" + folder_ + "/de_DE'";
    // NOLINTNEXTLINE(bugprone-command-processor)
    if (std::system(command.c_str()) != 0) GTEST_SKIP() << "needs localedef and Debian's package 'locales'";
    ::setenv("LOCPATH", folder_.c_str(), 1);
    std::locale::global(std::locale("de_DE"));
    ASSERT_STREQ(std::localeconv()->decimal_point, ",");
    ASSERT_EQ((std::ostringstream() << 1234.5).str(), "1.234,5");
  }

  void TearDown() override {
    std::locale::global(std::locale::classic());
    ::unsetenv("LOCPATH");
    std::filesystem::remove_all(folder_);
  }

  std::string folder_ = std::filesystem::temp_directory_path() / "tc-locale-XXXXXX";
};

TEST_F(DecimalCommas, NumbersAreReadAndPrintedAsEver) {
  Context context;
  EXPECT_EQ(parse_expr(context, {"e", "1234.5f"}).value(), Value::real(Type::Float32, 1234.5));
  EXPECT_EQ(parse_expr(context, {"e", "1.25e3"}).value(), Value::real(Type::Float64, 1250));
  EXPECT_EQ(to_string(Value::real(Type::Float32, 1234.5)), "1234.50000f");
  EXPECT_EQ(to_string(Value::real(Type::Float64, 0.5)), "0.50000000000000000");
}

}  // namespace
}  // namespace tc
