#include <tc/ir/support/deep_stack.h>

#include <pthread.h>

#include <exception>
#include <new>

namespace tc {
namespace {

// Frames are several times larger with AddressSanitizer's guard zones, and without optimization.
#if defined(__SANITIZE_ADDRESS__) || !defined(NDEBUG)
constexpr std::size_t kFrameGrowth = 4;
#else
constexpr std::size_t kFrameGrowth = 1;
#endif

// Address space only: pages that the recursion never reaches cost nothing.
constexpr std::size_t kBaseBytes = std::size_t{8} << 20;
constexpr std::size_t kBytesPerLevel = kFrameGrowth * (std::size_t{6} << 10);

struct Job {
  const std::function<void()>* work;
  std::exception_ptr failure;
};

void* run_job(void* argument) {
  auto* job = static_cast<Job*>(argument);
  try {
    (*job->work)();
  } catch (...) {
    job->failure = std::current_exception();
  }
  return nullptr;
}

}  // namespace

// A thread and not a fiber, because sanitizers and debuggers follow threads unaided.
void run_on_own_stack(std::size_t depth, const std::function<void()>& work) {
  Job job{&work, nullptr};
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kBaseBytes + (depth * kBytesPerLevel));
  pthread_t thread;
  const int status = pthread_create(&thread, &attributes, run_job, &job);
  pthread_attr_destroy(&attributes);
  if (status != 0) throw std::bad_alloc();
  pthread_join(thread, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace tc
