#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include <tc/codegen/c_names.h>
#include <tc/ir/support/scoped_map.h>

namespace tc::cuda {

/// The lines of one function, and the names that they declare.
class Writer {
 public:
  void line(const std::string& text) {
    // Deeper nesting is not shown, so that the text stays linear in the input.
    constexpr std::size_t kMostIndented = 40;
    text_.append(2 * std::min(depth_, kMostIndented), ' ').append(text).append("\n");
  }

  /// The names that `contents` declares are free again afterwards.
  template <class Contents>
  void scoped(const Contents& contents) {
    const ScopedMap<std::string, int>::Scope scope(taken_);
    contents();
  }

  /// Writes `heading {`, what `contents` writes, and `}`.
  template <class Contents>
  void braced(const std::string& heading, const Contents& contents) {
    line(heading.empty() ? "{" : heading + " {");
    ++depth_;
    scoped(contents);
    --depth_;
    line("}");
  }

  /// A safe name like `wanted` that hides no other: in C++, unlike the IR, an initializer sees the name it declares.
  std::string declare(std::string_view wanted) {
    const std::string stem = variable_name(wanted);
    const int* last = taken_.find(stem);
    int number = last != nullptr ? *last : 0;
    std::string name = stem;
    while (taken_.find(name) != nullptr) name = numbered_name(stem, ++number);
    taken_.add(name, 0);
    taken_.add(stem, number);
    return name;
  }

  /// Notes a name that is declared elsewhere.
  void take(const std::string& name) { taken_.add(name, 0); }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
  std::size_t depth_ = 0;
  /// With each name, the last number that was appended to it.
  ScopedMap<std::string, int> taken_;
};

}  // namespace tc::cuda
