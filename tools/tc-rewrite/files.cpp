#include <tc/tools/tc-rewrite/files.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include <tc/ir/limits.h>

namespace tc::cli {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;
constexpr int kMaxLinks = 40;

/// An open file, and the name that messages call it by.
class File {
 public:
  File(int standard_stream, std::string name) : descriptor_(standard_stream), name_(std::move(name)) {}

  File(const fs::path& path, int flags, std::string name) : name_(std::move(name)), owned_(true) {
    descriptor_ = ::open(path.c_str(), flags | O_CLOEXEC, kNewFileMode);
    check(descriptor_ >= 0, flags == O_RDONLY ? "read" : "write");
  }

  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (owned_) ::close(descriptor_);
  }

  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

  /// Appends what has arrived. False at the end of the file.
  bool read_more(std::string& text) const {
    std::array<char, 65536> chunk;
    const ssize_t count = TEMP_FAILURE_RETRY(::read(descriptor_, chunk.data(), chunk.size()));
    check(count >= 0, "read");
    text.append(chunk.data(), static_cast<std::size_t>(count));
    return count > 0;
  }

  void write(std::string_view text) const {
    while (!text.empty()) {
      const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor_, text.data(), text.size()));
      check(count >= 0, "write");
      text.remove_prefix(static_cast<std::size_t>(count));
    }
  }

  void check(bool succeeded, const char* action) const {
    if (succeeded) return;
    const std::string reason = std::generic_category().message(errno);
    throw Error(std::string("cannot ") + action + " the file: " + reason, {}, Source{name_, ""});
  }

 private:
  int descriptor_ = -1;
  std::string name_;
  bool owned_ = false;
};

File open_input(const std::string& path) {
  return path == "-" ? File(STDIN_FILENO, "<stdin>") : File(path, O_RDONLY, path);
}

/// Renaming onto a link would replace the link, and not the file that it names.
fs::path follow_links(fs::path path) {
  std::error_code not_a_link;
  for (int i = 0; i < kMaxLinks; ++i) {
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

void replace_file(const std::string& path, std::string_view contents, const struct stat* existing) {
  const fs::path target = follow_links(path);
  const fs::path draft = target.parent_path() / (".tc-rewrite-" + std::to_string(::getpid()) + ".tmp");
  const File file(draft, O_WRONLY | O_CREAT | O_EXCL, path);
  try {
    if (existing != nullptr) {
      file.check(::access(target.c_str(), W_OK) == 0, "write");
      file.check(::fchmod(file.descriptor(), existing->st_mode & ACCESSPERMS) == 0, "write");
    }
    file.write(contents);
    file.check(::fsync(file.descriptor()) == 0, "write");
    file.check(::rename(draft.c_str(), target.c_str()) == 0, "write");
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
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

Source read_source(const std::string& path) {
  const File file = open_input(path);
  Source source{file.name(), ""};
  while (file.read_more(source.text)) {
    if (source.text.size() <= kMaxSourceBytes) continue;
    throw Error("the file is longer than the limit of " + describe_bytes(kMaxSourceBytes), {}, source);
  }
  return source;
}

void read_lines(const std::string& path, const std::function<void(std::string_view)>& visit) {
  std::size_t dropped = 0;
  const File file = open_input(path);
  std::string pending;
  for (std::size_t searched = 0; file.read_more(pending); searched = pending.size()) {
    std::size_t begin = 0;
    for (auto end = pending.find('\n', searched); end != std::string::npos; end = pending.find('\n', begin)) {
      visit(std::string_view(pending).substr(begin, end - begin));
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
  if (!pending.empty()) visit(pending);
}

void write_file(const std::string& path, std::string_view contents) {
  struct stat status = {};
  if (path == "-") {
    print(contents);
  } else if (::stat(path.c_str(), &status) != 0) {
    replace_file(path, contents, nullptr);
  } else if (S_ISREG(status.st_mode)) {
    replace_file(path, contents, &status);
  } else {
    File(path, O_WRONLY, path).write(contents);  // A device or a pipe has no contents to lose.
  }
}

void print(std::string_view text) { File(STDOUT_FILENO, "<stdout>").write(text); }

}  // namespace tc::cli
