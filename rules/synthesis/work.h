#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

namespace tc::synthesis {

/// The budget of a search. It counts steps and never time, so that every run gives the same answer. The unit is one
/// operation on one sample value.
class Work {
 public:
  // What other steps count as.
  static constexpr std::int64_t kPerEvaluatorStep = 2;
  static constexpr std::int64_t kPerZ3Unit = 60;
  static constexpr std::int64_t kPerGraphNode = 600;
  static constexpr std::int64_t kPerCompiledRule = 1500;

  /// Hears what is being done, and how many hundredths of the budget are gone.
  using Listener = std::function<void(std::string_view step, int percent)>;

  explicit Work(std::int64_t limit, Listener listener = {})
      : total_(limit), limit_(limit), listener_(std::move(listener)) {}

  /// While it lasts, only `most` more may be spent.
  class Allowance {
   public:
    Allowance(Work& work, std::int64_t most) : work_(work), outer_(work.limit_) {
      work.limit_ = std::min(outer_, work.spent_ + most);
    }
    Allowance(const Allowance&) = delete;
    Allowance& operator=(const Allowance&) = delete;
    ~Allowance() { work_.limit_ = outer_; }

   private:
    Work& work_;
    std::int64_t outer_;
  };

  void begin(std::string step) {
    step_ = std::move(step);
    if (listener_) listener_(step_, percent());
  }

  void charge(std::int64_t units) {
    const int before = listener_ ? percent() : 0;
    spent_ += units;
    if (listener_ && percent() != before) listener_(step_, percent());
  }

  std::int64_t left() const { return std::max<std::int64_t>(limit_ - spent_, 0); }
  bool is_spent() const { return spent_ >= limit_; }

 private:
  int percent() const { return static_cast<int>(std::min(spent_, total_) * 100 / total_); }

  std::int64_t total_;
  std::int64_t limit_;
  std::int64_t spent_ = 0;
  std::string step_;
  Listener listener_;
};

}  // namespace tc::synthesis
