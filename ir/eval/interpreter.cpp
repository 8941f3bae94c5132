#include <tc/ir/eval/interpreter.h>

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/conventions.h>
#include <tc/ir/eval/lockstep.h>
#include <tc/ir/kernel/launch.h>
#include <tc/ir/support/deep_stack.h>
#include <tc/ir/support/limits.h>

namespace tc {
namespace {

using Thread = Machine::Thread;

/// Each of these has its own variables and buffers at once. CUDA allows 1,024.
constexpr std::int64_t kMostThreadsInLockstep = 65536;

class Run {
 public:
  Run(const Kernel& kernel, std::span<Argument* const> arguments, std::uint64_t most_steps)
      : kernel_(kernel), arguments_(arguments), machine_(most_steps) {
    for (const KernelParameter& parameter : kernel.parameters) {
      slots_.push_back(parameter.shape ? machine_.declare_memory(parameter.name)
                                       : machine_.declare_variable(parameter.name));
    }
    machine_.enter_statement(kernel.location);
  }

  void start() {
    const Launch& launch = kernel_.launch;
    find_sizes();
    if (blocks_ == 0 || threads_ == 0) return;
    machine_.races().start_launch(grid_, block_);
    const bool cooperate = launch.has_barrier || launch.has_reduction || any_statement(kernel_.body, is_shared_buffer);
    if (cooperate && threads_ > kMostThreadsInLockstep) {
      throw Error(fmt::format("a block has {} threads that work together, and the interpreter runs at most {}",
                              threads_, kMostThreadsInLockstep),
                  kernel_.location);
    }
    const BlockAction body = translate_body(machine_, kernel_, block_);
    const bool may_race = launch.has_threads() || any_statement(kernel_.body, is_parallel_loop);
    std::vector<Thread> threads(cooperate ? threads_ : 1, first_thread(may_race));
    std::vector<Thread*> together(threads.size());
    std::ranges::transform(threads, together.begin(), [](Thread& thread) { return &thread; });
    for (std::int64_t block = 0; block < blocks_; ++block) {
      if (launch.has_threads()) machine_.races().start_block();
      for (std::int64_t number = 0; number < threads_;) {
        for (Thread& thread : threads) place(thread, block, number++);
        body(together);
      }
    }
  }

 private:
  void place(Thread& thread, std::int64_t block, std::int64_t number) const {
    std::ranges::copy(place_in(grid_, block), thread.place.begin());
    std::ranges::copy(place_in(block_, number), thread.place.begin() + kFirstBlockAxis);
    thread.number = static_cast<std::uint32_t>(number);
  }

  void find_sizes() {
    Thread host = first_thread(false);
    machine_.switch_to(host);
    for (std::size_t axis = 0; axis < kAxisCount; ++axis) {
      const Expr extent = kernel_.launch.extents[axis];
      const std::int64_t size =
          extent ? std::max<std::int64_t>(machine_.evaluate_as(Type::Int64, machine_.resolve(extent)).as_int(), 0) : 1;
      const bool is_grid = axis < kFirstBlockAxis;
      (is_grid ? grid_ : block_)[axis % kFirstBlockAxis] = size;
      std::int64_t& count = is_grid ? blocks_ : threads_;
      if (__builtin_mul_overflow(count, size, &count) || threads_ > kLargestGrid) {
        throw Error(fmt::format("the launch is too large, with `{}` of size {}", kAxisNames[axis], size),
                    kernel_.location);
      }
    }
  }

  /// A thread that knows the arguments.
  Thread first_thread(bool watches) const {
    Thread thread = machine_.new_thread();
    std::map<const Array*, std::shared_ptr<Machine::Memory>> memories;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      auto* array = std::get_if<Array>(arguments_[i]);
      if (array == nullptr) {
        thread.variables[slots_[i]] = std::get<Value>(*arguments_[i]);
        continue;
      }
      std::shared_ptr<Machine::Memory>& memory = memories[array];
      if (!memory) memory = std::make_shared<Machine::Memory>(Machine::Memory{array});
      if (watches && kernel_.parameters[i].written) watch(*memory, kernel_.parameters[i].name);
      thread.memories[slots_[i]] = memory;
    }
    return thread;
  }

  void watch(Machine::Memory& memory, const std::string& name) const {
    const std::size_t bytes = memory.array->size() * Races::kBytesPerCell;
    if (bytes > 64 * kMebibyte && bytes > buffer_memory_limit()) {
      throw Error(fmt::format("looking for races on `{}` needs {}", name,
                              beyond_buffer_memory(static_cast<double>(bytes), buffer_memory_limit())),
                  kernel_.location);
    }
    memory.history.emplace();
  }

  const Kernel& kernel_;
  std::span<Argument* const> arguments_;
  Machine machine_;
  std::vector<Machine::Slot> slots_;
  Triple grid_{};
  Triple block_{};
  std::int64_t blocks_ = 1;
  std::int64_t threads_ = 1;
};

}  // namespace

void interpret(const Kernel& kernel, std::span<Argument> arguments, std::uint64_t most_steps) {
  std::vector<Argument*> places;
  places.reserve(arguments.size());
  for (Argument& argument : arguments) places.push_back(&argument);
  interpret(kernel, places, most_steps);
}

void interpret(const Kernel& kernel, std::span<Argument* const> arguments, std::uint64_t most_steps) {
  check_arguments(kernel, arguments);
  with_stack_for(nesting_depth(kernel.body.stmts), [&] { Run(kernel, arguments, most_steps).start(); });
}

}  // namespace tc
