#pragma once

#include <tc/ir/eval/collectives.h>

namespace tc {

/// What the threads that are given to it do on `machine`: all of a `block` if they work together, and else one at a
/// time. Each name is looked up here, once, and not on every trip. The parameters must be declared.
BlockAction translate_body(Machine& machine, const Kernel& kernel, const Triple& block);

}  // namespace tc
