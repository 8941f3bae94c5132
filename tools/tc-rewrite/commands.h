#pragma once

#include <tc/tools/tc-rewrite/request.h>

// One function for each command, each in its own file. They throw Error for input that they reject.
namespace tc::cli {

ExitStatus optimize(const Request& given);
ExitStatus simplify(const Request& given);
ExitStatus simplify_batch(const Request& given, const std::string& path);
ExitStatus prove(const Request& given);
ExitStatus equiv_expressions(const Request& given);
ExitStatus equiv(const Request& given);
ExitStatus run(const Request& given);
ExitStatus check_rules(const Request& request);

}  // namespace tc::cli
