#pragma once

#include <gmock/gmock.h>

#include <array>
#include <filesystem>
#include <string>

#include <tc/ir/eval/arguments.h>

namespace tc::testing {

/// The first kernel in `text`.
Kernel kernel_from(Context& context, const std::string& text);

/// A kernel whose one expression is `depth` levels deep, and as a tree would have 2 to that power of nodes.
Kernel deep_kernel(Context& context, int depth);

std::string read_file(const std::filesystem::path& path);

/// A new folder, removed with its contents at the end of the scope.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string operator/(const std::string& name) const { return path_ / name; }

  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& contents) const;

 private:
  std::filesystem::path path_;
};

/// Runs the project's C++ compiler, and says whether it succeeded.
bool compile_cxx(const std::string& arguments);

/// This machine's CPU, and the oldest of its architecture.
#ifdef __x86_64__
inline constexpr std::array kRunnableCpus = {"native", "x86-64"};
#else
inline constexpr std::array kRunnableCpus = {"native"};
#endif

inline auto throws_error(const std::string& part) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(part));
}

/// One way to run a kernel.
struct Runner {
  const char* name;
  bool (*available)();
  void (*run)(const Kernel&, std::span<Argument>);
  /// Whether it runs barriers, shared buffers and sibling thread-bound loops.
  bool has_threads;
};

/// Keeps addresses out of the names of tests.
inline void PrintTo(const Runner& runner, std::ostream* out) { *out << runner.name; }

/// The tests that compare a Runner with the interpreter.
class Agreement : public ::testing::TestWithParam<Runner> {
 protected:
  void SetUp() override;
  static void expect_agreement(const Kernel& kernel, std::vector<Argument> arguments);
  static void expect_agreement(const std::string& text, const std::vector<std::string>& assignments = {});
};

}  // namespace tc::testing
