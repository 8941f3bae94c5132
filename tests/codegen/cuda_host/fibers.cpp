#include <tc/tests/codegen/cuda_host/fibers.h>

#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

dim3 gridDim, blockDim, blockIdx, threadIdx;

namespace cuda_host {
namespace {

using boost::context::fiber;

constexpr unsigned kWarpSize = 32;
constexpr std::size_t kStackBytes = std::size_t{256} << 10;

unsigned volume(dim3 size) { return size.x * size.y * size.z; }
dim3 index_of(unsigned rank, dim3 size) { return {rank % size.x, rank / size.x % size.y, rank / size.x / size.y}; }

/// Where some threads wait for each other.
struct Meeting {
  unsigned arrived = 0;
  unsigned round = 0;
};

/// Each thread runs until it has to wait, so one that lacks a barrier reads too early or writes too soon.
class Block {
 public:
  Block(boost::context::pooled_fixedsize_stack& stacks, void (*thread)(void*), void* state) {
    for (Thread& made : threads_) {
      made.own = fiber(std::allocator_arg, stacks, [this, thread, state](fiber&& scheduler) {
        scheduler_ = std::move(scheduler);
        thread(state);
        return std::move(scheduler_);
      });
    }
  }

  void run(bool backwards) {
    for (bool moved = true; moved;) {
      moved = false;
      for (unsigned turn = 0; turn < size_; ++turn) {
        rank_ = backwards ? size_ - 1 - turn : turn;
        Thread& thread = threads_[rank_];
        if (!thread.own || (thread.meeting != nullptr && thread.meeting->round == thread.round)) continue;
        threadIdx = index_of(rank_, blockDim);
        thread.own = std::move(thread.own).resume();
        moved = true;
      }
    }
    if (std::ranges::any_of(threads_, [](const Thread& thread) { return static_cast<bool>(thread.own); })) {
      last_launch.fault = "some threads wait at a barrier or a shuffle that the others never reach";
    }
  }

  void barrier() { meet(all_, size_); }

  unsigned shuffle(unsigned mask, unsigned value, int source) {
    const unsigned first = rank_ - (rank_ % kWarpSize);
    const unsigned lanes = std::min(kWarpSize, size_ - first);
    if (mask != ~0U >> (kWarpSize - lanes) || source < 0 || static_cast<unsigned>(source) >= lanes) {
      last_launch.fault = "a shuffle does not name exactly the lanes of its warp";
      return 0;
    }
    Meeting& warp = warps_[first / kWarpSize];
    // Two rounds' offers are kept, since a lane may make its next before the others have read this one.
    const unsigned parity = warp.round % 2;
    threads_[rank_].offers[parity] = value;
    meet(warp, lanes);
    return threads_[first + source].offers[parity];
  }

 private:
  struct Thread {
    fiber own;
    const Meeting* meeting = nullptr;
    unsigned round = 0;
    std::array<unsigned, 2> offers{};
  };

  void meet(Meeting& meeting, unsigned count) {
    threads_[rank_].meeting = &meeting;
    threads_[rank_].round = meeting.round;
    if (++meeting.arrived == count) meeting = {0, meeting.round + 1};
    scheduler_ = std::move(scheduler_).resume();
  }

  unsigned size_ = volume(blockDim);
  unsigned rank_ = 0;
  Meeting all_;
  std::array<Meeting, kWarpSize> warps_;
  fiber scheduler_;
  std::vector<Thread> threads_{size_};
};

Block* running = nullptr;

}  // namespace

Launch last_launch;
bool is_dry_run = false;

bool launch(const Launch& wanted, bool cooperate, void (*thread)(void*), void* state) {
  last_launch = wanted;
  gridDim = wanted.grid;
  blockDim = wanted.block;
  boost::context::pooled_fixedsize_stack stacks(kStackBytes);
  for (unsigned block = 0; !is_dry_run && block < volume(gridDim) && last_launch.fault == nullptr; ++block) {
    blockIdx = index_of(block, gridDim);
    if (cooperate) {
      Block threads(stacks, thread, state);
      running = &threads;
      threads.run(block % 2 == 1);
      running = nullptr;
      continue;
    }
    for (unsigned rank = 0; rank < volume(blockDim); ++rank) {
      threadIdx = index_of(rank, blockDim);
      thread(state);
    }
  }
  return last_launch.fault == nullptr;
}

void barrier() { running->barrier(); }
unsigned shuffle(unsigned mask, unsigned value, int source) { return running->shuffle(mask, value, source); }

}  // namespace cuda_host
