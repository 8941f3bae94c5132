#pragma once

#include <span>
#include <string>
#include <vector>

#include <tc/tools/common/given_types.h>
#include <tc/tools/common/option_use.h>
#include <tc/tools/common/predicates.h>
#include <tc/tools/tc-rewrite/request.h>

// Turns the texts of a Request into expressions, programs and options. Everything here throws Error.
namespace tc::cli {

/// A file of IR, or with `--from-log` a log, which may be longer.
Source read_ir_source(const Request& request, const std::string& path);

/// The inputs of `simplify`, `prove` or `equiv -e`, and the options with `--assume` read over their names.
struct Expressions {
  std::vector<Source> sources;
  std::vector<Expr> exprs;
  Options options;
};

Expressions read_expressions(Context& context, const Request& request);

/// For finding out what `--type` and `--assume` apply to. `request` must outlive the result.
inline OptionUse option_use(const Request& request) { return {request.type_texts(), request.assumption_texts()}; }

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

void report_notes(const Source& source, const std::vector<std::string>& notes);

}  // namespace tc::cli
