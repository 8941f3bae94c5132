#pragma once

#include <tc/tools/tc-rewrite/request.h>

// One function for each command, each in its own file. They throw Error for input that they reject.
namespace tc::cli {

ExitStatus optimize(const Request& request);
ExitStatus simplify(const Request& request);
ExitStatus simplify_batch(const Request& request);
ExitStatus prove(const Request& request);
ExitStatus equiv_expressions(const Request& request);
ExitStatus equiv(const Request& request);
ExitStatus run(const Request& request);
ExitStatus check_rules(const Request& request);
ExitStatus suggest(const Request& request);

/// Throws UsageError if `path` is, under any name, a file that the request reads. Only IR may replace its input.
/// `option` is what asks to write it.
void refuse_as_output(const Request& request, const std::string& path, const std::string& option);

}  // namespace tc::cli
