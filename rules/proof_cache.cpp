#include <tc/rules/proof_cache.h>

#include <cstdlib>
#include <fstream>
#include <functional>

#include <tc/ir/replace_file.h>
#include <tc/rules/statement.h>

namespace tc {
namespace {

namespace fs = std::filesystem;

/// The whole contents of a rule's file. A hit compares all of it, so neither a collision of file names nor damage can
/// pass for a proof.
std::string entry_of(const Rule& rule, ProofCache::Outcome outcome) {
  const std::string verdict = outcome == ProofCache::Outcome::Proved ? "proved" : "left undecided";
  return verdict + " by tc-rewrite " TC_VERSION "\n" + rules::statement_of(rule);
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
  const fs::path path = folder_ / file_name_of(entry);
  std::error_code missing;
  if (fs::file_size(path, missing) != entry.size()) return false;
  std::string stored(entry.size(), '\0');
  std::ifstream(path, std::ios::binary).read(stored.data(), std::ssize(stored));
  return stored == entry;
}

void ProofCache::add(const Rule& rule, Outcome outcome) const {
  if (folder_.empty()) return;
  std::error_code failure;
  fs::create_directories(folder_, failure);
  const std::string entry = entry_of(rule, outcome);
  try {
    replace_file(folder_ / file_name_of(entry), entry);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the rule is proved again next time.
  }
}

}  // namespace tc
