#pragma once

#include <string>

#include <tc/ir/text/lexer.h>

// The `read_buffers`, `write_buffers` and `attrs` lines of a schedule block. CINN may print garbage in them.
namespace tc::text {

bool at_annotation(const TokenCursor& tokens, std::size_t ahead = 0);

/// Consumes the annotation at the cursor and returns it as written, on one line. Throws Error.
std::string take_annotation(TokenCursor& tokens);

}  // namespace tc::text
