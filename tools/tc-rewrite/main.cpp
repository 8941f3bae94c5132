#include <malloc.h>

#include <algorithm>
#include <csignal>
#include <exception>
#include <iostream>
#include <new>

#include <tc/egraph/costs.h>
#include <tc/egraph/functions.h>
#include <tc/egraph/match/rule_index.h>
#include <tc/rules/admission.h>
#include <tc/rules/language/unmatched_pattern.h>
#include <tc/tools/tc-rewrite/commands.h>
#include <tc/tools/tc-rewrite/files.h>
#include <tc/tools/tc-rewrite/progress.h>

namespace tc::cli {
namespace {

/// Under `ulimit -v`, keeps threads from reserving all the address space for stacks and heaps that they never fill.
/// No result depends on `jobs`. Call it before any thread starts.
void fit_address_space(int& jobs) {
  // A worker's stack and heap, and the stack that it needs for an expression of 10,000 terms.
  constexpr std::size_t kBytesPerJob = 384 * kMebibyte;
  constexpr std::size_t kManyJobs = 1024;
  const std::size_t room = address_space_limit() / kBytesPerJob;
  if (room >= kManyJobs) return;
  jobs = std::clamp(static_cast<int>(room), 1, jobs);
#ifdef M_ARENA_MAX
  ::mallopt(M_ARENA_MAX, jobs);  // Otherwise each thread reserves a heap of 64 MiB.
#endif
}

void load_definitions(Request& request) {
  const bool only_proves = request.command == Command::Prove || request.compares_expressions;
  if (only_proves && request.rule_files.empty()) return;
  const bool has_builtin = !request.no_default_rules && (request.options.level > 0 || !request.disabled_rules.empty());
  const BuiltinRules builtin = has_builtin ? BuiltinRules::Include : BuiltinRules::Exclude;
  request.rules = load_proved_rules({request.rule_sources, builtin, request.disabled_rules}, ProofCache::of_user(),
                                    ProgressLine().for_proofs());
  if (request.batch) request.rules.index().prepare_all();  // Its lines are timed.
  declare_functions(request.rules, request.functions);
  if (request.cost_file) request.options.costs = parse_costs(read_source(*request.cost_file), request.rules);
}

ExitStatus dispatch(Request& request) {
  fit_address_space(request.options.jobs);
  if (request.command == Command::CheckRules) return check_rules(request);
  request.rule_sources = read_sources(request.rule_files);
  if (request.output != "-") refuse_as_output(request, request.output, "-o");
  load_definitions(request);
  switch (request.command) {
    case Command::Simplify:
      return request.batch ? simplify_batch(request) : simplify(request);
    case Command::Prove:
      return prove(request);
    case Command::Equiv:
      return request.compares_expressions ? equiv_expressions(request) : equiv(request);
    case Command::Run:
      return run(request);
    case Command::Suggest:
      return suggest(request);
    default:
      return optimize(request);
  }
}

ExitStatus wrong_usage(const std::string& cause) {
  std::cerr << "tc-rewrite: error: " << cause << "\nRun with --help for the options and examples.\n";
  return ExitStatus::WrongUsage;
}

ExitStatus execute(int argc, char** argv) {
  try {
    std::optional<Request> request = parse_command_line({argv + 1, argv + argc});
    return request ? dispatch(*request) : ExitStatus::Done;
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
