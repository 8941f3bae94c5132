#pragma once

#include <span>

#include <tc/ir/stmt.h>

namespace tc::cli {

struct ChosenStatement {
  /// Which of the dumps has it.
  std::size_t dump = 0;
  int first_line = 0;
};

/// The statement that `--at line` means, among the `dumps` that were read from `source`. The lines of a statement are
/// those of its own text, without the statements in its body. Throws Error, naming the nearest, if there is none.
ChosenStatement statement_at(int line, const Source& source, std::span<const Program* const> dumps);

}  // namespace tc::cli
