#pragma once

#include <tc/ir/transform/fresh_names.h>

// The plain form of a program is one in which statements can move without a name changing its meaning: bindings are
// lets, no two lets share a name, no name hides another, and the only blocks that stand alone declare a buffer.
namespace tc {

/// False if `program` is more than one function or a list of statements, if a form without meaning here may refer to
/// one of its names, if a binding has a type that the text leaves out, or if an outermost let, which keeps its name,
/// hides another.
bool has_plain_form(const Program& program);

/// `others` are as for NamePool.
/// Returns whether it renamed anything or dissolved a block.
bool make_plain(Context& context, Program& program, Operands others, NamePool& names);

}  // namespace tc
