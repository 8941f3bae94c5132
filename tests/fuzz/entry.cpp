#include <tc/ir/error.h>
#include <tc/tests/fuzz/target.h>

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    tc::fuzz::try_input({reinterpret_cast<const char*>(data), size});
  } catch (const tc::Error& error) {
    if (error.cause().empty()) tc::fuzz::report("a refusal gives no cause", error.what());
  }
  return 0;
}
