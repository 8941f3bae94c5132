// The .npy reader. What it accepts must be written as a file that reads back the same.
#include <tc/codegen/run/npy.h>
#include <tc/ir/error.h>
#include <tc/tests/fuzz/target.h>

namespace tc::fuzz {

void try_input(std::string_view input) {
  const Array array = parse_npy(input);
  try {
    if (parse_npy(to_npy(array)) != array) report("the array reads back as another", "");
  } catch (const Error& error) {
    report("the array does not read back", error.what());
  }
}

}  // namespace tc::fuzz
