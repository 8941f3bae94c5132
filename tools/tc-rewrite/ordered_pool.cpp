#include <tc/tools/tc-rewrite/ordered_pool.h>

#include <system_error>

namespace tc::cli {

void OrderedPool::submit(Task task) {
  if (workers_ == 1) {
    deliver_(task(0));
    return;
  }
  // Enough that the others stay busy while one worker has a slow task.
  constexpr std::size_t kSlotsPerWorker = 256;
  std::unique_lock lock(mutex_);
  has_room_.wait(lock, [this] { return failure_ || slots_.size() < workers_ * kSlotsPerWorker; });
  if (failure_) std::rethrow_exception(failure_);
  slots_.push_back({std::move(task), std::nullopt});
  if (slots_.size() - started_ > idle_ && threads_.size() < workers_) add_thread();
  has_work_.notify_one();
}

void OrderedPool::finish() {
  threads_.clear();
  if (failure_) std::rethrow_exception(failure_);
}

void OrderedPool::add_thread() {
  try {
    threads_.emplace_back(std::bind_front(&OrderedPool::serve, this), threads_.size());
  } catch (const std::system_error&) {
    if (threads_.empty()) throw;  // Otherwise those that did start do all the work.
  }
}

void OrderedPool::serve(const std::stop_token& closed, std::size_t worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    ++idle_;
    has_work_.wait(lock, closed, [this] { return started_ < slots_.size(); });
    --idle_;
    if (failure_ || started_ == slots_.size()) return;
    try {
      run_next(worker, lock);
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      if (!failure_) failure_ = std::current_exception();
    }
    has_room_.notify_one();
  }
}

void OrderedPool::run_next(std::size_t worker, std::unique_lock<std::mutex>& lock) {
  Slot& slot = slots_[started_++];  // A deque's elements stay in place as its ends change.
  lock.unlock();
  std::string result = slot.task(worker);
  lock.lock();
  slot.result = std::move(result);
  while (!failure_ && !slots_.empty()) {
    const std::optional<std::string>& first = slots_.front().result;
    if (!first) break;
    deliver_(*first);
    slots_.pop_front();
    --started_;
  }
}

}  // namespace tc::cli
