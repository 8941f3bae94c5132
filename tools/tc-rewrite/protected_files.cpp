#include <filesystem>

#include <fmt/core.h>

#include <tc/rules/language/includes.h>
#include <tc/tools/tc-rewrite/commands.h>

namespace tc::cli {

void refuse_as_output(const Request& request, const std::string& path, const std::string& option) {
  namespace fs = std::filesystem;
  std::error_code no_file;
  // `new/../x.npy` is `x.npy` once the folder has been made.
  const fs::path output = fs::is_regular_file(path, no_file) ? fs::path(path) : fs::weakly_canonical(path, no_file);
  const auto protect = [&](std::string_view kind, const std::string& input) {
    if (!fs::is_regular_file(output, no_file) || !fs::equivalent(input == "-" ? "/dev/stdin" : input, output, no_file))
      return;
    throw UsageError(fmt::format("{} would replace the {} {}, which is an input; choose another place for the output",
                                 option, kind, input == "-" ? "on standard input" : "'" + input + "'"));
  };
  const bool writes_ir = request.command == Command::Optimize && request.emit == Emit::Ir;
  if (request.from_log || !writes_ir) {
    for (const std::string& input : request.inputs) protect(request.from_log ? "log" : "IR file", input);
  }
  for (const std::string& input : request.rule_files) protect("rule file", input);
  for (const std::string& input : rules::included_paths(request.rule_sources))
    protect("rule file", input == "-" ? "./-" : input);
  if (request.cost_file) protect("cost file", *request.cost_file);
  for (const std::string& given : request.arguments) protect("array", given.substr(given.find('=') + 1));
}

}  // namespace tc::cli
