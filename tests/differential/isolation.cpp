#include <tc/tests/differential/isolation.h>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <iomanip>
#include <sstream>
#include <system_error>

namespace tc::differential {
namespace {

std::string serialized(const std::vector<Verdict>& verdicts) {
  std::ostringstream text;
  for (const Verdict& v : verdicts) {
    text << v.runs << ' ' << v.is_changed << ' ' << std::quoted(v.stage) << std::quoted(v.failure)
         << std::quoted(v.input) << std::quoted(v.output);
  }
  return text.str();
}

std::vector<Verdict> parsed(const std::string& all) {
  std::istringstream text(all);
  std::vector<Verdict> verdicts;
  for (Verdict v; text >> v.runs >> v.is_changed >> std::quoted(v.stage) >> std::quoted(v.failure) >>
                  std::quoted(v.input) >> std::quoted(v.output);) {
    verdicts.push_back(v);
  }
  return verdicts;
}

/// It never returns, not even by an exception: the caller's stack belongs to the parent.
[[noreturn]] void answer(const std::function<std::vector<Verdict>()>& check, int pipe_end) {
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // On a busy machine, OpenMP threads that spin make each parallel loop take milliseconds.
  setenv("OMP_WAIT_POLICY", "passive", 0);
  try {
    const std::string text = serialized(check());
    _exit(write(pipe_end, text.data(), text.size()) == static_cast<ssize_t>(text.size()) ? 0 : 1);
  } catch (...) {
    _exit(1);
  }
}

}  // namespace

std::optional<std::vector<Verdict>> in_child_process(const std::function<std::vector<Verdict>()>& check) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) answer(check, ends[1]);
  close(ends[1]);
  std::string text;
  std::array<char, 4096> chunk{};
  for (ssize_t size = 0; (size = read(ends[0], chunk.data(), chunk.size())) > 0;) text.append(chunk.data(), size);
  close(ends[0]);
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0) return std::nullopt;
  return parsed(text);
}

}  // namespace tc::differential
