#include <tc/tools/tc-rewrite/files.h>

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include <tc/ir/support/lines.h>
#include <tc/ir/support/replace_file.h>

namespace tc::cli {
namespace {

/// A file that is open for reading, and the name that messages call it by.
class File {
 public:
  File(int standard_stream, std::string name) : descriptor_(standard_stream), name_(std::move(name)) {}

  explicit File(const std::string& path) : name_(path), owned_(true) {
    descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    check(descriptor_ >= 0);
  }

  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (owned_) ::close(descriptor_);
  }

  const std::string& name() const { return name_; }

  /// Appends what has arrived. False at the end of the file.
  bool read_more(std::string& text) const {
    std::array<char, 65536> chunk;
    const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, chunk.data(), chunk.size()));
    check(count >= 0);
    text.append(chunk.data(), static_cast<std::size_t>(count));
    return count > 0;
  }

  void check(bool succeeded) const {
    if (succeeded) return;
    const std::string reason = std::generic_category().message(errno);
    throw Error("cannot read the file: " + reason, {}, Source{name_, ""});
  }

 private:
  int descriptor_ = -1;
  std::string name_;
  bool owned_ = false;
};

File open_input(const std::string& path) { return path == "-" ? File(STDIN_FILENO, "<stdin>") : File(path); }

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
  const File file = open_input(path);
  Source source{file.name(), ""};
  while (file.read_more(source.text)) {
    if (source.text.size() <= most_bytes) continue;
    throw Error("the file is longer than the limit of " + describe_bytes(static_cast<double>(most_bytes)), {}, source);
  }
  return source;
}

void read_lines(const std::string& path, const std::function<void(std::string_view)>& visit) {
  std::size_t dropped = 0;
  const File file = open_input(path);
  std::string pending;
  bool is_start = true;
  // A line is answered at its CR, before it is known whether an LF follows.
  bool follows_cr = false;
  for (std::size_t searched = 0; file.read_more(pending); searched = pending.size()) {
    if (std::exchange(is_start, false)) reject_wide_encoding(file.name(), pending);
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
          {}, Source{file.name(), ""});
    }
  }
  if (!pending.empty()) visit(without_mark(pending));
}

void write_file(const std::string& path, std::string_view contents) {
  if (path == "-") {
    print(contents);
  } else {
    replace_file(path, contents);
  }
}

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "<stdout>"); }

}  // namespace tc::cli
