// The IR parser. What it accepts must print, and that print must read back to itself.
#include <tc/ir/analysis/free_names.h>
#include <tc/ir/text/parser.h>
#include <tc/ir/text/printer.h>
#include <tc/tests/fuzz/target.h>

namespace tc::fuzz {
namespace {

std::string reprinted(std::string_view text) {
  Context context;
  const Program program = parse_program(context, {"input.ir", std::string(text)});
  free_names(program);
  return to_string(program);
}

}  // namespace

void try_input(std::string_view input) {
  const std::string printed = reprinted(input);
  try {
    require_same("the print reads back as another program", printed, reprinted(printed));
  } catch (const Error& error) {
    report("the print does not parse", printed + '\n' + error.what());
  }
}

}  // namespace tc::fuzz
