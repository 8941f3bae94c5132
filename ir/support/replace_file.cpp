#include <tc/ir/support/replace_file.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <optional>
#include <system_error>
#include <tuple>

#include <tc/ir/error.h>
#include <tc/ir/support/numerals.h>

namespace tc {
namespace {

namespace fs = std::filesystem;

constexpr mode_t kNewFileMode = 0666;
constexpr int kMaxLinks = 40;

void check(bool succeeded, const std::string& name) {
  if (succeeded) return;
  const std::string reason = std::generic_category().message(errno);
  throw Error("cannot write the file: " + reason, {}, Source{name, ""});
}

struct Descriptor {
  explicit Descriptor(int opened) : number(opened) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() {
    if (number >= 0) ::close(number);
  }

  int number;
};

/// Holds back the signals that ask a process to end, until the draft is gone.
class DeferredSignals {
 public:
  DeferredSignals() {
    sigset_t ending;
    sigemptyset(&ending);
    for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ}) sigaddset(&ending, signal);
    pthread_sigmask(SIG_BLOCK, &ending, &before_);
  }
  DeferredSignals(const DeferredSignals&) = delete;
  DeferredSignals& operator=(const DeferredSignals&) = delete;
  ~DeferredSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

/// N, if `path` is `/dev/fd/N` by any name.
std::optional<int> descriptor_named(const fs::path& path) {
  std::error_code no_folder;
  if (!fs::equivalent(path.parent_path(), "/dev/fd", no_folder)) return std::nullopt;
  return parse_number<int>(path.filename().string());
}

/// Renaming onto a link would replace the link, and not the file that it names.
fs::path follow_links(fs::path path) {
  std::error_code not_a_link;
  for (int i = 0; i < kMaxLinks && !descriptor_named(path); ++i) {
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) break;
    path = path.parent_path() / target;
  }
  return path;
}

/// Sets `draft` to a name that was free. A process that was killed may have left others.
int create_draft(const fs::path& folder, fs::path& draft) {
  for (int attempt = 0;; ++attempt) {
    draft = folder / (".tc-rewrite-" + std::to_string(::getpid()) + '-' + std::to_string(attempt) + ".tmp");
    const int opened = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, kNewFileMode);
    if (opened >= 0 || errno != EEXIST) return opened;
  }
}

void rename_onto(const fs::path& target, std::string_view contents, const struct stat* existing,
                 const std::string& name) {
  const DeferredSignals deferred;
  fs::path draft;
  const Descriptor file(create_draft(target.parent_path(), draft));
  check(file.number >= 0, name);
  try {
    if (existing != nullptr) {
      check(::access(target.c_str(), W_OK) == 0, name);
      // Not everyone may give a file away.
      std::ignore = ::fchown(file.number, existing->st_uid, existing->st_gid);
      check(::fchmod(file.number, existing->st_mode & ACCESSPERMS) == 0, name);
    }
    write_all(file.number, contents, name);
    check(::fsync(file.number) == 0, name);
    check(::rename(draft.c_str(), target.c_str()) == 0, name);
  } catch (...) {
    ::unlink(draft.c_str());
    throw;
  }
}

}  // namespace

void replace_file(const std::string& path, std::string_view contents) {
  const fs::path target = follow_links(path);
  struct stat status = {};
  if (const std::optional<int> descriptor = descriptor_named(target)) {
    write_all(*descriptor, contents, path);
  } else if (::stat(path.c_str(), &status) != 0) {
    check(errno == ENOENT, path);
    rename_onto(target, contents, nullptr, path);
  } else if (S_ISREG(status.st_mode)) {
    rename_onto(target, contents, &status, path);
  } else {
    const Descriptor device(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    check(device.number >= 0, path);
    write_all(device.number, contents, path);
  }
}

void write_all(int descriptor, std::string_view text, const std::string& name) {
  while (!text.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(::write(descriptor, text.data(), text.size()));
    check(count >= 0, name);
    text.remove_prefix(static_cast<std::size_t>(count));
  }
}

}  // namespace tc
