#pragma once

#include <stdexcept>
#include <string>

#include <tc/ir/export.h>

namespace tc {

/// A position in a text, counted from 1. Line 0 means that there is none.
struct Location {
  int line = 0;
  int column = 0;
};

/// A text and the name that messages call it by.
struct Source {
  std::string name;
  std::string text;
};

/// Rejected input. `what()` is the whole message, ready to print.
class TC_EXPORT Error : public std::runtime_error {
 public:
  /// Reads `error: cause`. Code that has no source at hand passes the location, and its caller adds the source.
  explicit Error(const std::string& cause, Location location = {});

  /// Reads `name:line:column: error: cause`, followed by the line and a caret.
  Error(const std::string& cause, Location location, const Source& source);

  const std::string& cause() const { return cause_; }
  Location location() const { return location_; }
  bool has_source() const { return has_source_; }

 private:
  std::string cause_;
  Location location_;
  bool has_source_ = false;
};

}  // namespace tc
