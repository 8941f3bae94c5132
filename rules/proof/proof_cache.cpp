#include <tc/rules/proof/proof_cache.h>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <functional>

#include <tc/rules/language/statement.h>
#include <tc/rules/proof/build_identity.h>

namespace tc {
namespace {

namespace fs = std::filesystem;

/// The whole contents of a rule's file. A hit compares all of it, so neither a collision of file names nor damage can
/// pass for a proof.
std::string entry_of(const Rule& rule, ProofCache::Outcome outcome) {
  std::string verdict = outcome == ProofCache::Outcome::Undecided ? "left undecided" : "proved";
  if (outcome == ProofCache::Outcome::ProvedAtFiniteWidth) verdict += " at a finite width";
  return verdict + " by " + rules::build_identity() + '\n' + rules::statement_of(rule);
}

std::string file_name_of(const std::string& entry) { return std::to_string(std::hash<std::string>()(entry)); }

/// The XDG specification has relative paths ignored.
fs::path absolute_path_in(const char* variable) {
  const char* const value = std::getenv(variable);
  return value != nullptr && value[0] == '/' ? value : "";
}

}  // namespace

ProofCache ProofCache::of_user() {
  fs::path base = absolute_path_in("XDG_CACHE_HOME");
  if (const fs::path home = absolute_path_in("HOME"); base.empty() && !home.empty()) base = home / ".cache";
  return ProofCache(base.empty() ? base : base / "tc-rewrite" / "proofs");
}

bool ProofCache::contains(const Rule& rule, Outcome outcome) const {
  if (folder_.empty()) return false;
  const std::string entry = entry_of(rule, outcome);
  std::string stored(entry.size(), '\0');
  // Only a plain file of the user's own counts. Opening a pipe must not wait for a writer.
  const int file = ::open((folder_ / file_name_of(entry)).c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
  if (file < 0) return false;
  struct stat status = {};
  const bool is_read = ::fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == ::geteuid() &&
                       status.st_size == std::ssize(entry) &&
                       ::read(file, stored.data(), stored.size()) == std::ssize(stored);
  ::close(file);
  return is_read && stored == entry;
}

// Unlike `replace_file`, this never writes through a link or into a pipe: it takes the place of whatever has the name.
void ProofCache::add(const Rule& rule, Outcome outcome) const {
  if (folder_.empty()) return;
  std::error_code failure;
  fs::create_directories(folder_, failure);
  const std::string entry = entry_of(rule, outcome);
  const fs::path path = folder_ / file_name_of(entry);
  std::string draft = path.string() + ".XXXXXX";
  const int file = ::mkostemp(draft.data(), O_CLOEXEC);
  if (file < 0) return;
  const bool is_written = ::write(file, entry.data(), entry.size()) == std::ssize(entry);
  ::close(file);
  if (!is_written || ::rename(draft.c_str(), path.c_str()) != 0) ::unlink(draft.c_str());
}

}  // namespace tc
