#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <tc/egraph/optimizer.h>
#include <tc/ir/text/parser.h>
#include <tc/tools/common/in_source.h>
#include <tc/tools/common/option_use.h>
#include <tc/tools/common/predicates.h>
#include <tc/tools/tc-rewrite/inspector.h>
#include <tc/tools/tc-rewrite/request.h>

// Turns the texts of a Request into rules, declarations, options and programs. Everything here throws Error.
namespace tc::cli {

std::vector<Source> read_sources(const std::vector<std::string>& paths);

RuleSet read_rules(const Request& request);

/// The same, once the request's rule files have been read.
RuleSet read_rules(const Request& request, std::vector<Source> files);

/// `request` with the functions that `rules` define and the costs of `--cost`.
Request with_definitions(Request request, const RuleSet& rules);

/// The same, for a command that applies no rule.
Request with_definitions_only(Request request);

/// A file of IR, or with `--from-log` a log, which may be longer.
Source read_ir_source(const Request& request, const std::string& path);

/// The text of an expression on the command line, or for `-` that of standard input.
Source read_expression(const std::string& input);

/// The request's functions, and what `--type` declares.
Declarations read_declarations(Context& context, const Request& request);

/// The request's options, with `--assume` read over `names`.
Options read_options(Context& context, const Request& request, const Declarations& names);

/// The same for a program that was read with `declarations`.
Options read_options(Context& context, const Request& request, const Program& program,
                     const Declarations& declarations);

/// For finding out what `--type` and `--assume` apply to. `request` must outlive the result.
OptionUse option_use(const Request& request);

/// Throws for a `--type` that applies to no input, and warns of each such `--assume`.
void report_unused_options(const OptionUse& use);

/// The dumps of several sources, and the declarations that they were read with.
struct Dumps {
  /// By source: the whole of an IR file, or with `--from-log` each dump of a log.
  std::vector<std::vector<Program>> programs;
  Declarations declarations;
};

/// The first of `sources` settles which buffer each `--type` names.
Dumps read_dumps(Context& context, const Request& request, std::span<const Source> sources);

/// One file, or one dump of a log, before and after optimization.
struct OptimizedFile {
  /// The dumps of a log share its text.
  std::shared_ptr<const Source> owner;
  const Source& source;
  Declarations declarations;
  Options options;
  Program before;
  Program after;
};

/// All the request's inputs, in order. With `--verify`, it has checked them.
std::vector<OptimizedFile> optimize_files(Context& context, Optimizer& optimizer, Inspector& inspector,
                                          const Request& request);

void report_notes(const Source& source, const std::vector<std::string>& notes);

}  // namespace tc::cli
