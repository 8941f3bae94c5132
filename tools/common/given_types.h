#pragma once

#include <span>
#include <string>
#include <vector>

#include <tc/ir/text/parser.h>
#include <tc/tools/common/option_texts.h>

// Reads the types that a user gives, each as `NAME=TYPE`. Everything here throws Error.
namespace tc {

/// The NAME of a text that `read_types` accepts.
std::string declared_name(const std::string& text);

/// `declarations` with `types` added. A name may not be given two different ones.
Declarations read_types(Context& context, const OptionTexts& types, Declarations declarations);

/// `types` with `A` for each `_A` that, as in CINN's headers, is only the handle of the buffer `A` in `programs`.
std::vector<std::string> without_handles(std::span<const std::string> types, std::span<const Program> programs);

/// Throws if a header of `program`, which was read from `source`, declares a name otherwise than `types` did in
/// `declarations`.
void require_agreement(const Program& program, const Source& source, const OptionTexts& types,
                       const Declarations& declarations);

}  // namespace tc
