#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <tc/ir/value.h>

namespace tc {

/// The sizes, or a place, along x, y and z.
using Triple = std::array<std::int64_t, 3>;

/// The place that comes `number`th, with x fastest.
Triple place_in(const Triple& sizes, std::int64_t number);

/// Finds accesses that nothing orders, while threads and the trips of parallel loops are run in turn. Blocks must run
/// one after another, and a parallel loop without a switch of threads.
class Races {
  struct Access {
    /// 0 for none.
    std::uint64_t time = 0;
    std::uint32_t thread = 0;
    std::uint32_t line : 31 = 0;
    /// A read of what its thread is certain to find stored.
    std::uint32_t follows_store : 1 = 0;
  };

  /// Two accesses by different threads are enough: any third thread differs from one of them.
  using Accesses = std::array<Access, 2>;

  struct Cell {
    Accesses reads;
    /// Of the value that the cell holds now.
    Accesses stores;
    /// A store of the value before that.
    Access replaced;
  };

 public:
  /// What has been done to the cells of one buffer.
  class History {
    friend class Races;
    static constexpr std::size_t kPageCells = 32;
    std::vector<std::unique_ptr<std::array<Cell, kPageCells>>> pages_;
  };

  static constexpr std::size_t kBytesPerCell = sizeof(Cell);

  /// Whether anything runs beside the present access.
  bool are_possible() const { return !block_starts_.empty() || !loops_.empty(); }

  void start_launch(const Triple& grid, const Triple& block);
  void start_block();
  void pass_barrier();
  void switch_to(std::uint32_t thread) { thread_ = thread; }

  void enter_parallel_loop(std::string_view variable);
  void start_trip(Value trip);
  void leave_parallel_loop() { loops_.pop_back(); }

  // Each notes an access, and describes the race that it completes, if any.
  std::optional<std::string> read(History& history, std::size_t offset, int line);
  std::optional<std::string> store(History& history, std::size_t offset, int line, bool changes_value);

  /// Such as `thread 3 of block 0`. Empty outside a launch.
  std::string present_thread() const { return block_starts_.empty() ? "" : thread_of(now(0)); }
  std::string thread_named(std::uint32_t thread) const { return thread_of({time_, thread}); }

 private:
  enum class Apart : std::uint8_t { No, Blocks, Threads, Trips };

  struct Loop {
    std::string_view variable;
    std::uint64_t start;
    std::vector<std::pair<std::uint64_t, Value>> trips;
  };

  using Storer = std::pair<const Cell*, std::uint32_t>;
  struct HashStorer {
    std::size_t operator()(const Storer& storer) const {
      return (std::hash<const Cell*>()(storer.first) * 1031) + storer.second;
    }
  };

  static Cell& cell_of(History& history, std::size_t offset);
  Access now(int line) const { return {time_, thread_, static_cast<std::uint32_t>(line)}; }
  Apart apart(const Access& earlier) const;
  const Loop* loop_between(const Access& earlier) const;
  bool follows_store(const Cell& cell) const;
  std::string thread_of(const Access& access) const;
  std::string describe(std::string_view action, const Access& earlier, std::string_view earlier_action) const;

  Triple grid_{};
  Triple block_{};
  std::uint64_t time_ = 1;
  std::uint64_t last_barrier_ = 0;
  std::uint32_t thread_ = 0;
  std::vector<std::uint64_t> block_starts_;
  std::vector<Loop> loops_;
  /// The threads that stored a cell's value since the last barrier, and for which the cell has no room.
  std::unordered_set<Storer, HashStorer> more_storers_;
};

}  // namespace tc
