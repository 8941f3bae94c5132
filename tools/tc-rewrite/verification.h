#pragma once

#include <string>

#include <tc/tools/common/findings.h>
#include <tc/tools/tc-rewrite/request.h>

// How `--verify`, `prove` and `equiv` word what they find.
namespace tc::cli {

/// For `--verify`: throws Error at a counterexample, and notes on standard error what is undecided in `source`.
void require_unrefuted(const Verification& verification, const Source& source);

/// For `--verify`: prints the counts to standard error.
void report_counts(const Verification& verification, std::string_view heading = "verify");

/// For a claim about expressions: prints the verdict.
ExitStatus print_verdict(const Verification& verification);

}  // namespace tc::cli
