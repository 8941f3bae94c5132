#pragma once

#include <optional>
#include <string>
#include <vector>

#include <tc/ir/error.h>
#include <tc/ir/text/log/prefixes.h>

namespace tc::text {

struct Damage {
  std::string cause;
  Location location;
};

/// Some lines of a log, with blanks in place of all that is not the dump.
struct Dump {
  int first_line = 0;
  int last_line = 0;
  std::string text;
  /// CTest numbered its lines.
  bool has_test = false;
  /// The offsets in `text` where a function begins or ends. Each part between them can be read without the others.
  std::vector<std::size_t> seams;
  /// The offsets in `text` where its outermost statements begin.
  std::vector<std::size_t> starts;
  /// What is wrong with the last part that parsing it would not show.
  std::optional<Damage> damage;
};

struct LogContents {
  /// In the log's order.
  std::vector<Dump> dumps;
  /// The limit that the log passes. The search ends there.
  std::optional<Damage> excess;
  /// Some line outside the dumps could not be a mistyped statement.
  bool has_prose = false;
};

LogContents find_dumps(const std::vector<LogLine>& lines);

/// Whether `text` is a sequence of statements, whatever their types.
bool has_ir_syntax(const Source& source);

}  // namespace tc::text
