#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tc/ir/text/lexer.h>

namespace tc::rules {

/// The rule files read so far, and the chain of those still being read.
class Includes {
 public:
  /// Reads the quoted path after `include`, and the file that it names, relative to the cursor's own. Throws Error if
  /// that cannot be read, closes a cycle, nests too deep or is too large.
  Source read_included(text::TokenCursor& tokens);

  /// Starts on `source` and keeps it alive. Returns null, and starts nothing, if that file has been read already.
  std::shared_ptr<const Source> enter(Source source);
  void leave() { open_.pop_back(); }

 private:
  std::vector<std::shared_ptr<const Source>> seen_;
  std::vector<const Source*> open_;
  std::size_t bytes_read_ = 0;
};

/// The files that `sources` include, at any depth. Throws Error as `read_included` does.
std::vector<std::string> included_paths(const std::vector<Source>& sources);

}  // namespace tc::rules
