#include <tc/rules/language/includes.h>

#include <tc/ir/support/limits.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

namespace tc::rules {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kDeepestInclude = 32;

/// The texts are compared first, so that sources which never were files cause no look at the disk.
bool is_same_file(const Source& a, const Source& b) {
  std::error_code not_files;
  return a.text == b.text && (a.name == b.name || fs::equivalent(a.name, b.name, not_files));
}

Source read_file(const fs::path& path, std::size_t room, const text::TokenCursor& tokens, Location location) {
  const auto fail = [&](const std::string& reason) {
    tokens.fail("cannot include '" + path.string() + "': " + reason, location);
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) fail(error.message() + "; the path is relative to the including file");
  // A pipe or a device might never end.
  if (!fs::is_regular_file(status)) fail("it is not a regular file");
  std::ifstream stream(path, std::ios::binary);
  if (!stream) fail("it cannot be read");
  Source source{path.string(), ""};
  for (std::istreambuf_iterator<char> next(stream), end; next != end; ++next) {
    if (source.text.size() == room)
      fail("the included files together pass the limit of " + describe_bytes(kMaxSourceBytes));
    source.text += *next;
  }
  return source;
}

void find_included(Source file, Includes& includes, std::vector<std::string>& paths) {
  const std::shared_ptr<const Source> source = includes.enter(std::move(file));
  if (!source) return;
  for (text::TokenCursor tokens(*source); !tokens.at_end();) {
    if (tokens.next().text != "include" || tokens.peek().kind != text::TokenKind::String) continue;
    Source included = includes.read_included(tokens);
    paths.push_back(included.name);
    find_included(std::move(included), includes, paths);
  }
  includes.leave();
}

}  // namespace

Source Includes::read_included(text::TokenCursor& tokens) {
  if (tokens.peek().kind != text::TokenKind::String) tokens.fail_expected("a path in double quotes");
  const text::Token& path = tokens.next();
  const fs::path folder = fs::path(tokens.source().name).parent_path();
  Source source = read_file(folder / path.text.substr(1, path.text.size() - 2), kMaxSourceBytes - bytes_read_, tokens,
                            path.location);
  bytes_read_ += source.text.size();

  auto link = std::ranges::find_if(open_, [&](const Source* open) { return is_same_file(*open, source); });
  if (link != open_.end()) {
    std::string cycle;
    for (; link != open_.end(); ++link) cycle += (*link)->name + " -> ";
    tokens.fail("include cycle: " + cycle + source.name + "; remove one of these includes", path.location);
  }
  if (open_.size() > kDeepestInclude) {
    tokens.fail("includes may nest at most " + std::to_string(kDeepestInclude) + " deep", path.location);
  }
  return source;
}

std::shared_ptr<const Source> Includes::enter(Source source) {
  if (std::ranges::any_of(seen_, [&](const auto& seen) { return is_same_file(*seen, source); })) return nullptr;
  open_.push_back(seen_.emplace_back(std::make_shared<const Source>(std::move(source))).get());
  return seen_.back();
}

std::vector<std::string> included_paths(const std::vector<Source>& sources) {
  Includes includes;
  std::vector<std::string> paths;
  for (const Source& source : sources) find_included(source, includes, paths);
  return paths;
}

}  // namespace tc::rules
