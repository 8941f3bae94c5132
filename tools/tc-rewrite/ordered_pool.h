#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace tc::cli {

/// Runs tasks on threads, and delivers their results in the order of submission. A result is delivered as soon as those
/// before it are, whatever the submitting thread is doing. With one worker there are no threads: `submit` does it all.
class OrderedPool {
 public:
  /// `worker` is below the number of workers, and no two tasks that run at one time share it.
  using Task = std::function<std::string(std::size_t worker)>;
  using Deliver = std::function<void(std::string_view)>;

  OrderedPool(std::size_t workers, Deliver deliver) : workers_(workers), deliver_(std::move(deliver)) {}

  /// Waits while too many results are outstanding. Like `finish`, throws what a task or a delivery has thrown.
  void submit(Task task);

  /// Returns once all is delivered.
  void finish();

 private:
  struct Slot {
    Task task;
    std::optional<std::string> result;
  };

  void add_thread();
  void serve(const std::stop_token& closed, std::size_t worker);
  void run_next(std::size_t worker, std::unique_lock<std::mutex>& lock);

  std::size_t workers_;
  Deliver deliver_;

  std::mutex mutex_;
  std::condition_variable_any has_work_;
  std::condition_variable has_room_;
  /// The undelivered tasks, of which the first `started_` have been taken by a worker.
  std::deque<Slot> slots_;
  std::size_t started_ = 0;
  std::size_t idle_ = 0;
  std::exception_ptr failure_;
  /// Last, so that they end before anything that they use.
  std::vector<std::jthread> threads_;
};

}  // namespace tc::cli
