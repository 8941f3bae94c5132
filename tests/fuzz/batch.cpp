// The reader of `simplify --batch`. The id that it hands back must be JSON, whatever else is wrong with the line.
#include <boost/json/parse.hpp>

#include <tc/ir/text/printer.h>
#include <tc/tests/fuzz/target.h>
#include <tc/tools/tc-rewrite/batch_case.h>

namespace tc::fuzz {
namespace {

void try_line(std::string_view line) {
  Context context;
  std::string id = "null";
  try {
    const cli::BatchCase query = cli::read_batch_case(context, line, {}, id);
    if (to_string(query.expr).empty()) report("an expression prints as nothing", line);
  } catch (const Error& error) {
    if (error.cause().empty()) report("a refusal gives no cause", line);
  }
  boost::json::error_code problem;
  boost::json::parse(id, problem);
  if (problem) report("the id of the reply is not JSON", id);
}

}  // namespace

void try_input(std::string_view input) {
  for (std::size_t end = 0; end != std::string_view::npos; input.remove_prefix(end + 1)) {
    end = input.find('\n');
    try_line(input.substr(0, end));
  }
}

}  // namespace tc::fuzz
