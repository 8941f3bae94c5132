#pragma once

#include <string_view>

#include <tc/rules/admission.h>

namespace tc::cli {

/// A line on standard error that says what is being waited for. It shows only on a terminal, and is wiped at the end.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { clear(); }

  void show(std::string_view text);
  void clear();

  /// It must not outlive this.
  ProofListener for_proofs();

 private:
  /// 0 if there is no terminal.
  std::size_t width_ = 0;
  bool is_shown_ = false;
};

}  // namespace tc::cli
