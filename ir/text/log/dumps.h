#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tc/ir/error.h>
#include <tc/ir/text/log/prefixes.h>

namespace tc::text {

/// Some lines of a log, with blanks in place of all that is not the dump.
struct Dump {
  int first_line = 0;
  int last_line = 0;
  std::string text;
  /// CTest numbered its lines.
  bool has_test = false;
};

struct Damage {
  std::string cause;
  Location location;
};

struct LogContents {
  /// In the log's order.
  std::vector<Dump> dumps;
  /// What is wrong that parsing the dumps would not show. The search ends there.
  std::optional<Damage> damage;
  /// Some line outside the dumps could not be a mistyped statement.
  bool has_prose = false;
};

LogContents find_dumps(const std::vector<LogLine>& lines);

/// Whether `text` is a sequence of statements, whatever their types.
bool has_ir_syntax(const Source& source);

}  // namespace tc::text
