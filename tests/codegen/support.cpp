#include <tc/tests/codegen/support.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include <tc/codegen/run/bind.h>
#include <tc/codegen/run/compare.h>
#include <tc/ir/eval/interpreter.h>

namespace tc::testing {

Kernel kernel_from(Context& context, const std::string& text) {
  return make_kernels(context, parse_program(context, {"test.ir", text})).kernels.at(0);
}

Kernel deep_kernel(Context& context, int depth) {
  Kernel kernel = kernel_from(context, "function f (int32 out[1], int32 x) {\nout[0] = x\n}");
  Expr& value = kernel.body.stmts.at(0).as<Store>()->value;
  for (int i = 0; i < depth; ++i) value = context.binary(Op::BitOr, value, value);
  return kernel;
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "tc-rewrite-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make a temporary folder");
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

bool compile_cxx(const std::string& arguments) {
  // NOLINTNEXTLINE(bugprone-command-processor): the test itself makes the command.
  return std::system(("'" TC_CXX_COMPILER "' " + arguments).c_str()) == 0;
}

void Agreement::SetUp() {
  if (!GetParam().available()) GTEST_SKIP() << "this device is not available";
}

void Agreement::expect_agreement(const Kernel& kernel, std::vector<Argument> arguments) {
  std::vector<Argument> expected = arguments;
  interpret(kernel, expected);
  ASSERT_NE(compare_results(kernel, expected, arguments, 0), std::nullopt) << "the kernel does nothing";
  GetParam().run(kernel, arguments);
  EXPECT_EQ(compare_results(kernel, expected, arguments, tolerance_for(kernel)), std::nullopt);
}

void Agreement::expect_agreement(const std::string& text, const std::vector<std::string>& assignments) {
  Context context;
  const Kernel kernel = kernel_from(context, text);
  expect_agreement(kernel, bind_arguments(kernel, assignments).arguments);
}

}  // namespace tc::testing
