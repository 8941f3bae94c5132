#pragma once

#include <tc/ir/text/parser.h>
#include <tc/ir/text/statement_syntax.h>

namespace tc::text {

/// Checks `syntax`, whose expressions lie in `arena`, and builds its program. Throws Error.
Program type_program(Context& context, const Source& source, const ProgramSyntax& syntax, const SyntaxArena& arena,
                     const Declarations& declarations);

}  // namespace tc::text
