#include <algorithm>
#include <span>
#include <unordered_set>

#include <fmt/core.h>

#include <tc/egraph/report/report.h>
#include <tc/ir/support/lines.h>

namespace tc::report {
namespace {

constexpr std::size_t kContext = 3;

struct Edit {
  /// `-`, `+` or a space.
  char mark;
  std::string_view line;
};

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) lines.push_back(take_first_line(text));
  return lines;
}

using Lines = std::span<const std::string_view>;

/// A point on a shortest edit path, halfway along it, as counts of lines of `a` and `b`. This is Myers' search, from
/// both ends at once. The texts must differ in their first lines and in their last.
std::pair<std::size_t, std::size_t> halfway(Lines a, Lines b) {
  const std::ptrdiff_t n = std::ssize(a);
  const std::ptrdiff_t m = std::ssize(b);
  // From each end: the most lines of `a` passed on each diagonal x - y, or -1 where no path has arrived.
  std::vector<std::ptrdiff_t> reaches(2 * (a.size() + b.size() + 3), -1);
  const auto reach = [&](bool back, std::ptrdiff_t k) -> std::ptrdiff_t& {
    return reaches[(2 * (k + m + 1)) + (back ? 1 : 0)];
  };
  for (std::ptrdiff_t edits = 0;; ++edits) {
    for (const bool back : {false, true}) {
      for (std::ptrdiff_t k = -edits; k <= std::min(edits, n); k += 2) {
        if (k < -m) continue;
        std::ptrdiff_t x = edits == 0 ? 0 : reach(back, k);
        if (const std::ptrdiff_t from = reach(back, k - 1); from >= 0 && from < n) x = std::max(x, from + 1);
        if (const std::ptrdiff_t from = reach(back, k + 1); from - k <= m) x = std::max(x, from);
        if (x < 0) continue;
        while (x < n && x - k < m && (back ? a[n - 1 - x] == b[m - 1 - x + k] : a[x] == b[x - k])) ++x;
        reach(back, k) = x;
        if (x + reach(!back, n - m - k) >= n) return {back ? n - x : x, back ? m - x + k : x - k};
      }
    }
  }
}

/// Adds the lines of a longest common subsequence to `common`.
void find_common(Lines a, Lines b, std::vector<std::string_view>& common) {
  const auto head = std::ranges::mismatch(a, b).in1 - a.begin();
  common.insert(common.end(), a.begin(), a.begin() + head);
  a = a.subspan(head);
  b = b.subspan(head);
  const auto tail = std::mismatch(a.rbegin(), a.rend(), b.rbegin(), b.rend()).first - a.rbegin();
  const Lines inner_a = a.first(a.size() - tail);
  const Lines inner_b = b.first(b.size() - tail);
  if (!inner_a.empty() && !inner_b.empty()) {
    const auto [x, y] = halfway(inner_a, inner_b);
    find_common(inner_a.first(x), inner_b.first(y), common);
    find_common(inner_a.subspan(x), inner_b.subspan(y), common);
  }
  common.insert(common.end(), a.end() - tail, a.end());
}

/// A rewritten line seldom occurs on the other side, so leaving those out makes the search short.
std::vector<std::string_view> also_in(Lines other, std::vector<std::string_view> lines) {
  const std::unordered_set<std::string_view> known(other.begin(), other.end());
  std::erase_if(lines, [&known](std::string_view line) { return !known.contains(line); });
  return lines;
}

std::vector<Edit> edits_between(std::string_view before, std::string_view after) {
  const std::vector<std::string_view> a = lines_of(before);
  const std::vector<std::string_view> b = lines_of(after);
  std::vector<std::string_view> common;
  find_common(also_in(b, a), also_in(a, b), common);

  std::vector<Edit> edits;
  auto old_line = a.begin();
  auto new_line = b.begin();
  for (const std::string_view line : common) {
    for (; *old_line != line; ++old_line) edits.push_back({'-', *old_line});
    for (; *new_line != line; ++new_line) edits.push_back({'+', *new_line});
    edits.push_back({' ', line});
    ++old_line;
    ++new_line;
  }
  for (; old_line != a.end(); ++old_line) edits.push_back({'-', *old_line});
  for (; new_line != b.end(); ++new_line) edits.push_back({'+', *new_line});
  return edits;
}

/// The changes with their context. Those whose contexts touch share a hunk.
std::vector<std::pair<std::size_t, std::size_t>> hunks_of(const std::vector<Edit>& edits) {
  std::vector<std::pair<std::size_t, std::size_t>> hunks;
  for (std::size_t at = 0; at < edits.size(); ++at) {
    if (edits[at].mark == ' ') continue;
    const std::size_t begin = at - std::min(at, kContext);
    if (hunks.empty() || hunks.back().second < begin) hunks.emplace_back(begin, 0);
    hunks.back().second = std::min(at + 1 + kContext, edits.size());
  }
  return hunks;
}

/// Follows one side's line numbers through the hunks.
struct Side {
  char foreign_mark;
  std::size_t lines_passed = 0;

  std::string range(std::size_t skipped, std::span<const Edit> hunk) {
    const std::size_t count =
        hunk.size() - static_cast<std::size_t>(std::ranges::count(hunk, foreign_mark, &Edit::mark));
    const std::size_t first = lines_passed + skipped + (count > 0 ? 1 : 0);
    lines_passed += skipped + count;
    return fmt::format("{},{}", first, count);
  }
};

}  // namespace

std::string unified_diff(std::string_view name, std::string_view before, std::string_view after, Colour colour) {
  std::string text;
  const auto add = [&](std::string_view code, const std::string& line) {
    text += colour == Colour::None || code.empty() ? line + '\n' : fmt::format("\x1b[{}m{}\x1b[0m\n", code, line);
  };
  const std::vector<Edit> edits = edits_between(before, after);
  Side old_side{'+'};
  Side new_side{'-'};
  std::size_t done = 0;
  for (const auto& [begin, end] : hunks_of(edits)) {
    if (text.empty()) {
      add("1", fmt::format("--- {}\t(input)", name));
      add("1", fmt::format("+++ {}\t(optimized)", name));
    }
    const std::span<const Edit> hunk = std::span(edits).subspan(begin, end - begin);
    add("36", fmt::format("@@ -{} +{} @@", old_side.range(begin - done, hunk), new_side.range(begin - done, hunk)));
    for (const auto& [mark, line] : hunk) add(mark == '-' ? "31" : mark == '+' ? "32" : "", mark + std::string(line));
    done = end;
  }
  return text;
}

}  // namespace tc::report
