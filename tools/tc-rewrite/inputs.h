#pragma once

#include <memory>
#include <string>
#include <vector>

#include <tc/egraph/optimizer.h>
#include <tc/ir/text/parser.h>
#include <tc/tools/frontend/in_source.h>
#include <tc/tools/frontend/predicates.h>
#include <tc/tools/tc-rewrite/inspector.h>
#include <tc/tools/tc-rewrite/request.h>

// Turns the texts of a Request into rules, declarations, options and programs. Everything here throws Error.
namespace tc::cli {

std::vector<Source> read_sources(const std::vector<std::string>& paths);

RuleSet read_rules(const Request& request);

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

/// Reads an IR file, or with `--from-log` the dumps in a log, one after the other.
Program read_program(Context& context, const Request& request, const Source& source, const Declarations& declarations);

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

}  // namespace tc::cli
