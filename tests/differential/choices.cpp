#include <tc/tests/differential/choices.h>

#include <set>

namespace tc::differential {
namespace {

using Script = std::vector<std::uint8_t>;

class Shrinker {
 public:
  Shrinker(Choices failing, const std::function<void(Choices&)>& generate, const std::function<bool(Choices)>& fails)
      : best_(std::move(failing)), generate_(generate), fails_(fails) {}

  void run() {
    for (Script before; before != best_.made();) {
      before = best_.made();
      for (std::size_t i = 0; i < best_.spans().size();) i += shrink_span(i) ? 0 : 1;
      for (std::size_t i = 0; i < best_.made().size();) i += shrink_choice(i) ? 0 : 1;
    }
  }

 private:
  static constexpr std::size_t kMostAttempts = 4000;
  static constexpr std::size_t kLongestLeaf = 8;

  /// Drops the span, or puts a leaf or one of its own parts in its place, or keeps nothing else.
  bool shrink_span(std::size_t position) {
    const Choices::Span span = best_.spans()[position];
    for (std::size_t zeros = 0; zeros <= kLongestLeaf; ++zeros) {
      if (replace(span, Script(zeros))) return true;
      Script alone = slice(span);
      alone.insert(alone.begin(), zeros, 0);
      if (replace({0, best_.made().size()}, alone)) return true;
    }
    for (std::size_t i = position + 1; i < best_.spans().size() && best_.spans()[i].begin < span.end; ++i) {
      if (replace(span, slice(best_.spans()[i]))) return true;
    }
    return false;
  }

  bool shrink_choice(std::size_t at) {
    for (std::size_t run = 1; run <= kLongestLeaf && at + run <= best_.made().size(); ++run) {
      if (replace({at, at + run}, {})) return true;
    }
    return replace({at, at + 1}, {0});
  }

  Script slice(Choices::Span span) const { return {best_.made().data() + span.begin, best_.made().data() + span.end}; }

  bool replace(Choices::Span span, const Script& middle) {
    if (tried_.size() >= kMostAttempts) return false;
    Script script = slice({0, span.begin});
    for (const Script& rest : {middle, slice({span.end, best_.made().size()})}) {
      script.insert(script.end(), rest.begin(), rest.end());
    }
    Choices candidate(script);
    generate_(candidate);
    const Script& made = candidate.made();
    const bool is_simpler =
        made.size() != best_.made().size() ? made.size() < best_.made().size() : made < best_.made();
    if (!is_simpler || !tried_.insert(made).second || !fails_(Choices(made))) return false;
    best_ = std::move(candidate);
    return true;
  }

  Choices best_;
  const std::function<void(Choices&)>& generate_;
  const std::function<bool(Choices)>& fails_;
  std::set<Script> tried_;
};

}  // namespace

std::uint64_t Random::next() {
  std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
  mixed = (mixed ^ (mixed >> 30)) * 0xbf58476d1ce4e5b9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94d049bb133111eb;
  return mixed ^ (mixed >> 31);
}

std::size_t Choices::below(std::size_t count) {
  std::uint8_t drawn = made_.size() < script_.size() ? script_[made_.size()] : 0;
  if (random_) drawn = static_cast<std::uint8_t>(random_->below(count));
  return made_.emplace_back(static_cast<std::uint8_t>(drawn % count));
}

void shrink(Choices failing, const std::function<void(Choices&)>& generate, const std::function<bool(Choices)>& fails) {
  Shrinker(std::move(failing), generate, fails).run();
}

std::string join(std::initializer_list<std::string> parts) {
  std::string text;
  for (const std::string& part : parts) text += part;
  return text;
}

}  // namespace tc::differential
