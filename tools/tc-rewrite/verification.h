#pragma once

#include <string>

#include <tc/ir/smt/verify/verify.h>
#include <tc/tools/tc-rewrite/request.h>

// How `--verify`, `prove` and `equiv` word what they find.
namespace tc::cli {

/// The values and the outcome, on one line.
std::string describe(const Counterexample& counterexample);

/// The two expressions, each on an indented line of its own.
std::string list_sides(const Counterexample& counterexample);

/// For `--verify`: throws Error at a counterexample, and notes on standard error what is undecided in `source`.
void require_unrefuted(const Verification& verification, const Source& source);

/// For `--verify`: prints the counts to standard error.
void report_counts(const Verification& verification);

/// For a claim about expressions: prints the verdict.
ExitStatus print_verdict(const Verification& verification);

}  // namespace tc::cli
