#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace tc::text {

/// One line of a log, without what the tools that it passed through have added.
struct LogLine {
  int number = 0;
  /// The width of the prefixes.
  std::size_t offset = 0;
  /// What follows them, without colour codes and trailing blanks.
  std::string text;
  /// CTest's number for the test that printed it, if any.
  std::string_view test;
  /// If it begins one of glog's messages, the file and line that logged it.
  std::string site;
  /// It has a prefix or a colour code.
  bool is_marked = false;
  /// The ` *` of a C comment has been removed from it.
  bool had_margin = false;
};

inline constexpr std::size_t kMaxLogLines = 4'000'000;

/// `log` must outlive the result, which ends one line past `kMaxLogLines`.
std::vector<LogLine> split_log(std::string_view log);

/// Where in the log's own `line` the character is that has `column` once the colour codes after `offset` are gone.
int column_with_colours(std::string_view line, std::size_t offset, int column);

}  // namespace tc::text
