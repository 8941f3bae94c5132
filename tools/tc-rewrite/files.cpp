#include <tc/tools/tc-rewrite/files.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include <tc/ir/support/lines.h>
#include <tc/ir/support/replace_file.h>

namespace tc::cli {
namespace {

Source unread_source(const std::string& path) { return {path == "-" ? "<stdin>" : path, ""}; }

/// Appends to `text` whatever has arrived, and calls `look` each time. A stream would wait to fill its buffer.
void read_into(std::string& text, const std::string& path, const std::function<void()>& look) {
  const auto check = [&](bool succeeded) {
    if (!succeeded)
      throw Error("cannot read the file: " + std::generic_category().message(errno), {}, unread_source(path));
  };
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(path == "-" ? nullptr : std::fopen(path.c_str(), "re"),
                                                             std::fclose);
  check(file || path == "-");
  for (std::array<char, 65536> chunk;; look()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(::read(file ? ::fileno(file.get()) : STDIN_FILENO, chunk.data(), chunk.size()));
    check(count >= 0);
    if (count == 0) return;
    text.append(chunk.data(), static_cast<std::size_t>(count));
  }
}

std::string_view without_mark(std::string_view line) {
  return line.substr(line.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
}

/// `find_first_of` makes a call for each character.
std::size_t find_line_end(std::string_view text, std::size_t from) {
  const auto* end = std::find_if(text.begin() + from, text.end(), [](char c) { return c == '\n' || c == '\r'; });
  return end == text.end() ? std::string::npos : static_cast<std::size_t>(end - text.begin());
}

/// Past this, the search for the end of a line that is too long is given up.
constexpr std::size_t kEndlessLine = 128 * kMebibyte;

/// Keeps enough of the line to show that it is too long, and returns the number of bytes that it drops.
std::size_t cut_long_line(std::string& line) {
  const std::size_t size = line.size();
  line.resize(std::min(size, kMaxSourceBytes + 16));
  return size - line.size();
}

}  // namespace

Source read_source(const std::string& path, std::size_t most_bytes) {
  Source source = unread_source(path);
  read_into(source.text, path, [&] {
    if (source.text.size() <= most_bytes) return;
    throw Error("the file is longer than the limit of " + describe_bytes(static_cast<double>(most_bytes)), {}, source);
  });
  return source;
}

std::vector<Source> read_sources(const std::vector<std::string>& paths) {
  std::vector<Source> sources;
  sources.reserve(paths.size());
  for (const std::string& path : paths) sources.push_back(read_source(path));
  return sources;
}

void read_lines(const std::string& path, const std::function<void(std::string_view)>& visit) {
  std::size_t dropped = 0;
  std::size_t searched = 0;
  std::string pending;
  bool is_start = true;
  // A line is answered at its CR, before it is known whether an LF follows.
  bool follows_cr = false;
  read_into(pending, path, [&] {
    if (std::exchange(is_start, false)) reject_wide_encoding(unread_source(path).name, pending);
    std::size_t begin = 0;
    for (auto end = find_line_end(pending, searched); end != std::string::npos; end = find_line_end(pending, begin)) {
      const bool completes_crlf = follows_cr && end == begin && pending[end] == '\n';
      if (!completes_crlf) visit(without_mark(std::string_view(pending).substr(begin, end - begin)));
      follows_cr = pending[end] == '\r';
      begin = end + 1;
    }
    pending.erase(0, begin);
    dropped = (begin == 0 ? dropped : 0) + cut_long_line(pending);
    if (dropped > kEndlessLine) {
      throw Error(
          "a line has no end in " + describe_bytes(kEndlessLine) + "; the limit is " + describe_bytes(kMaxSourceBytes),
          {}, unread_source(path));
    }
    searched = pending.size();
  });
  if (!pending.empty()) visit(without_mark(pending));
}

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "<stdout>"); }

}  // namespace tc::cli
