#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tc {

/// What names stand for during a walk through nested scopes. An inner declaration shadows an outer one.
template <class Meaning>
class ScopedNames {
 public:
  void declare(std::string_view name, Meaning meaning) {
    std::vector<Meaning>& stack = meanings_[std::string(name)];
    stack.push_back(std::move(meaning));
    declared_.push_back(&stack);
  }

  const Meaning* find(std::string_view name) const {
    const auto found = meanings_.find(name);
    return found == meanings_.end() || found->second.empty() ? nullptr : &found->second.back();
  }

  /// Runs `work`, and then forgets what it declared.
  template <class Work>
  void in_scope(const Work& work) {
    const std::size_t outer = declared_.size();
    work();
    for (; declared_.size() > outer; declared_.pop_back()) declared_.back()->pop_back();
  }

 private:
  std::map<std::string, std::vector<Meaning>, std::less<>> meanings_;
  std::vector<std::vector<Meaning>*> declared_;
};

}  // namespace tc
