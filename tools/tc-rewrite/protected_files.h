#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <tc/ir/error.h>
#include <tc/tools/tc-rewrite/request.h>

namespace tc::cli {

/// The files that a request reads and that its output may not replace: all but IR, where it writes IR.
class ProtectedFiles {
 public:
  /// `rule_files` are the request's, which may include others. Throws Error if one of those cannot be read.
  ProtectedFiles(const Request& request, const std::vector<Source>& rule_files);

  /// Throws UsageError if `path` is one of them, under any name. `option` is what asks to write it.
  void refuse_as_output(const std::string& path, const std::string& option) const;

 private:
  /// A regular file's device and number there.
  using Identity = std::pair<dev_t, ino_t>;

  struct File {
    Identity identity;
    /// Such as `the log 'run.log'`.
    std::string description;
  };

  static std::optional<Identity> identity_of(const std::string& path);
  void add(const std::string& kind, const std::string& path);

  std::vector<File> files_;
};

}  // namespace tc::cli
