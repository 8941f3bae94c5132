#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include <tc/codegen/run/execute.h>
#include <tc/egraph/options.h>
#include <tc/egraph/rule_set.h>
#include <tc/ir/text/parser.h>
#include <tc/tools/common/option_texts.h>

namespace tc::cli {

enum class ExitStatus : std::uint8_t { Done = 0, Rejected = 1, WrongUsage = 2, Undecided = 3 };

/// A command line that makes no sense, whatever the files hold.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class Command : std::uint8_t { Optimize, Simplify, Prove, Equiv, Run, CheckRules, Suggest };
enum class Emit : std::uint8_t { Ir, Dot, EgraphJson, Llvm, Asm, Object, Header, Cuda, Ptx };
enum class Stage : std::uint8_t { Parse, Saturate, Optimize, Kernel, All };
enum class StatsFormat : std::uint8_t { None, Text, Json };

/// What the command line asks for. No IR has been parsed yet.
struct Request {
  Command command = Command::Optimize;
  /// Files, or for `simplify` the expression.
  std::vector<std::string> inputs;
  /// The files are logs that hold dumps.
  bool from_log = false;

  /// Without the assumptions, which have to be read anew for each input.
  Options options;
  std::vector<std::string> assumptions;
  std::vector<std::string> types;
  std::vector<std::string> rule_files;
  std::optional<std::string> cost_file;
  bool no_default_rules = false;
  std::vector<std::string> disabled_rules;

  // What the rule files hold. Like `options.costs`, these are filled in just before a command starts.
  std::vector<Source> rule_sources;
  RuleSet rules;
  Declarations functions;

  bool verify = false;
  /// Empty for this machine's.
  std::string cpu;
  bool prints_schedule = false;

  // What to show.
  StatsFormat stats = StatsFormat::None;
  bool explain = false;
  bool diff = false;
  std::optional<std::string> why_not;
  /// The line of the one statement to show.
  std::optional<int> at_line;
  std::set<Stage> dumps;
  std::set<std::string> dumped_passes;

  // The default command.
  std::string output = "-";
  Emit emit = Emit::Ir;

  // `simplify` and `suggest`.
  std::optional<std::string> batch;

  // `suggest`.
  std::optional<std::string> target;

  // `equiv`.
  bool compares_expressions = false;

  // `check-rules`.
  bool list_rules = false;

  // `run` and `equiv`.
  std::vector<std::string> arguments;

  // `run`.
  Device device = Device::Cpu;
  std::optional<std::string> output_folder;
  std::optional<std::string> function;
  bool compare = false;
  bool time = false;

  bool is_for_cuda() const { return emit == Emit::Cuda || emit == Emit::Ptx || device == Device::Cuda; }
  bool schedules() const {
    const bool compiles = emit == Emit::Llvm || emit == Emit::Asm || emit == Emit::Object;
    return options.level >= 2 && (prints_schedule || compiles || (command == Command::Run && device == Device::Cpu));
  }
  /// Whether a CUDA kernel gets its 32-bit form.
  bool narrows() const { return options.level >= 2 && std::ranges::count(options.disabled_passes, "narrow") == 0; }
  OptionTexts type_texts() const { return {"--type", types}; }
  OptionTexts assumption_texts() const { return {"--assume", assumptions}; }
  bool emits_graphs() const { return emit == Emit::Dot || emit == Emit::EgraphJson; }
  bool prints_diff_for_ir() const { return diff && emit == Emit::Ir && output == "-"; }
};

/// Reads the words after the program's name. Returns nothing if they ask for help, which it prints. Throws UsageError.
std::optional<Request> parse_command_line(const std::vector<std::string>& words);

}  // namespace tc::cli
