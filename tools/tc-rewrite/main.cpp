#include <csignal>
#include <exception>
#include <iostream>
#include <new>

#include <tc/ir/error.h>
#include <tc/rules/language/unmatched_pattern.h>
#include <tc/tools/tc-rewrite/address_space.h>
#include <tc/tools/tc-rewrite/command_line.h>
#include <tc/tools/tc-rewrite/commands.h>

namespace tc::cli {
namespace {

ExitStatus dispatch(const Request& request) {
  switch (request.command) {
    case Command::Simplify:
      return request.batch ? simplify_batch(request, *request.batch) : simplify(request);
    case Command::Prove:
      return prove(request);
    case Command::Equiv:
      return request.compares_expressions ? equiv_expressions(request) : equiv(request);
    case Command::Run:
      return run(request);
    case Command::CheckRules:
      return check_rules(request);
    case Command::Optimize:
      break;
  }
  return optimize(request);
}

ExitStatus wrong_usage(const std::string& cause) {
  std::cerr << "tc-rewrite: error: " << cause << "\nRun with --help for the options and examples.\n";
  return ExitStatus::WrongUsage;
}

ExitStatus execute(int argc, char** argv) {
  try {
    const std::optional<Request> request = parse_command_line({argv + 1, argv + argc});
    return request ? dispatch(fit_address_space(*request)) : ExitStatus::Done;
  } catch (const UsageError& error) {
    return wrong_usage(error.what());
  } catch (const UnmatchedPattern& error) {
    return wrong_usage(error.cause());
  } catch (const Error& error) {
    std::cerr << (error.has_source() ? "" : "tc-rewrite: ") << error.what() << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "tc-rewrite: error: out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "tc-rewrite: internal error: " << error.what() << '\n';
  }
  return ExitStatus::Rejected;
}

}  // namespace
}  // namespace tc::cli

int main(int argc, char** argv) {
  // A write past `ulimit -f` then fails like one to a full disk, and does not dump core.
  std::signal(SIGXFSZ, SIG_IGN);
  return static_cast<int>(tc::cli::execute(argc, argv));
}
