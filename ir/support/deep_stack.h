#pragma once

#include <cstddef>
#include <functional>

namespace tc {

/// Nesting that any ordinary thread's stack can recurse through.
inline constexpr std::size_t kShallowDepth = 200;

void run_on_own_stack(std::size_t depth, const std::function<void()>& work);

/// Runs `work`, which recurses through `depth` levels of nesting, on a stack that is large enough for it.
template <class Work>
void with_stack_for(std::size_t depth, Work&& work) {
  if (depth <= kShallowDepth) {
    work();
  } else {
    run_on_own_stack(depth, std::ref(work));
  }
}

}  // namespace tc
