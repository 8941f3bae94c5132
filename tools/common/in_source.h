#pragma once

#include <tc/ir/error.h>

namespace tc {

/// Runs `work`, and points any Error of its that has no source at `source`.
template <class Work>
auto in_source(const Source& source, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (error.has_source()) throw;
    throw Error(error.cause(), error.location(), source);
  }
}

}  // namespace tc
