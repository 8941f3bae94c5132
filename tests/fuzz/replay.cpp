// Stands in for libFuzzer in a build without it: tries each file that the command line names.
#include <fstream>
#include <iterator>
#include <span>
#include <vector>

#include <tc/tests/fuzz/target.h>

int main(int argc, char** argv) {
  for (const char* path : std::span(argv + 1, argv + argc)) {
    std::cerr << "Running: " << path << '\n';
    std::ifstream file(path, std::ios::binary);
    if (!file) tc::fuzz::report("cannot read the input", path);
    const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
    LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
  }
  return argc > 1 ? 0 : 1;
}
