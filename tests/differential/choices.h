#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace tc::differential {

/// SplitMix64. It is cheap to seed, and a seed means the same under every standard library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next();
  std::int64_t below(std::uint64_t count) { return static_cast<std::int64_t>(next() % count); }

 private:
  std::uint64_t state_;
};

/// The decisions of a generator, drawn from a seed or replayed. A 0, and a missing choice, picks the simplest form, so
/// shrinking the list shrinks the text.
class Choices {
 public:
  /// The choices that made one expression or statement.
  struct Span {
    std::size_t begin;
    std::size_t end;
  };

  explicit Choices(std::uint64_t seed) : random_(seed) {}
  explicit Choices(std::vector<std::uint8_t> script) : script_(std::move(script)) {}

  std::size_t below(std::size_t count);
  bool one_in(std::size_t count) { return below(count) == count - 1; }
  std::string one_of(std::initializer_list<const char*> texts) { return texts.begin()[below(texts.size())]; }
  /// Favours the last items, which are those of the nearest scope.
  template <class Item>
  Item recent(const std::vector<Item>& items) {
    const std::size_t reach = one_in(2) ? items.size() : std::min<std::size_t>(items.size(), 3);
    return items[items.size() - 1 - below(reach)];
  }

  /// Marks what `make` chooses as a span.
  template <class Make>
  std::string part(const Make& make) {
    const std::size_t position = spans_.size();
    spans_.push_back({made_.size(), 0});
    std::string text = make();
    spans_[position].end = made_.size();
    return text;
  }

  const std::vector<std::uint8_t>& made() const { return made_; }
  /// Outer ones come before those inside them.
  const std::vector<Span>& spans() const { return spans_; }

 private:
  std::optional<Random> random_;
  std::vector<std::uint8_t> script_;
  std::vector<std::uint8_t> made_;
  std::vector<Span> spans_;
};

/// Calls `fails` on simpler choices, so the last call to return true has the simplest found. `generate` must have run
/// on `failing` already.
void shrink(Choices failing, const std::function<void(Choices&)>& generate, const std::function<bool(Choices)>& fails);

/// Braces fix the order in which the parts are made, so that a seed means the same under every compiler.
std::string join(std::initializer_list<std::string> parts);

}  // namespace tc::differential
