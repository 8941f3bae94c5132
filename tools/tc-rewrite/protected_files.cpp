#include <tc/tools/tc-rewrite/protected_files.h>

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include <tc/rules/language/includes.h>

namespace tc::cli {

ProtectedFiles::ProtectedFiles(const Request& request, const std::vector<Source>& rule_files) {
  const bool writes_ir = request.command == Command::Optimize && request.emit == Emit::Ir;
  if (request.from_log || !writes_ir) {
    for (const std::string& path : request.inputs) add(request.from_log ? "log" : "IR file", path);
  }
  for (const std::string& path : request.rule_files) add("rule file", path);
  for (const std::string& path : rules::included_paths(rule_files)) add("rule file", path == "-" ? "./-" : path);
  if (request.cost_file) add("cost file", *request.cost_file);
  for (const std::string& assignment : request.arguments) add("array", assignment.substr(assignment.find('=') + 1));
}

void ProtectedFiles::refuse_as_output(const std::string& path, const std::string& option) const {
  std::optional<Identity> identity = identity_of(path);
  // `new/../x.npy` is `x.npy` once the folder has been made.
  std::error_code no_path;
  if (!identity) identity = identity_of(std::filesystem::weakly_canonical(path, no_path));
  const auto found = std::ranges::find_if(files_, [&](const File& file) { return file.identity == identity; });
  if (found == files_.end()) return;
  throw UsageError(fmt::format("{} would replace {}, which is an input; choose another place for the output", option,
                               found->description));
}

std::optional<ProtectedFiles::Identity> ProtectedFiles::identity_of(const std::string& path) {
  struct stat status = {};
  if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return Identity(status.st_dev, status.st_ino);
}

void ProtectedFiles::add(const std::string& kind, const std::string& path) {
  const bool is_stream = path == "-";
  if (const std::optional<Identity> identity = identity_of(is_stream ? "/dev/stdin" : path)) {
    files_.push_back({*identity, fmt::format("the {} {}", kind, is_stream ? "on standard input" : "'" + path + "'")});
  }
}

}  // namespace tc::cli
