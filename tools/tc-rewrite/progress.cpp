#include <tc/tools/tc-rewrite/progress.h>

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include <tc/egraph/report/text.h>

namespace tc::cli {
namespace {

constexpr std::string_view kWipeLine = "\r\x1b[K";
constexpr std::size_t kUsualWidth = 80;

}  // namespace

ProgressLine::ProgressLine() {
  winsize size{};
  if (::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0) width_ = size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

void ProgressLine::show(std::string_view text) {
  if (width_ == 0) return;
  std::cerr << std::string(kWipeLine) + report::printable(text.substr(0, width_ - 1));
  is_shown_ = true;
}

void ProgressLine::clear() {
  if (std::exchange(is_shown_, false)) std::cerr << kWipeLine;
}

ProofListener ProgressLine::for_proofs() {
  return [this](const Rule& rule, std::size_t done, std::size_t total) {
    show(fmt::format("[{}/{}] proving {}", done, total, rule.name));
  };
}

}  // namespace tc::cli
