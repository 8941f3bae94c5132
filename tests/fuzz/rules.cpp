// The rule parser and compiler, without proofs.
#include <tc/rules/rule.h>
#include <tc/tests/fuzz/target.h>

namespace tc::fuzz {

void try_input(std::string_view input) {
  // No `include` may find a file: an absolute path is passed over, and a relative one starts in what is no folder.
  if (input.find("\"/") != std::string_view::npos) return;
  compile_rules(parse_rules(Source{"/dev/null/input.rules", std::string(input)}));
}

}  // namespace tc::fuzz
