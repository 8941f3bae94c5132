#include <tc/ir/eval/evaluate.h>
#include <tc/ir/eval/races.h>

#include <fmt/format.h>

#include <algorithm>

// A dynamic race detector with one logical clock. The clock ticks at each block, barrier, parallel loop and trip of
// such a loop, and each cell remembers the time and the thread of a few reads and stores. Blocks and trips run one
// after another, and a barrier orders all threads of its block, so no vector clocks are needed. An earlier access is
// apart from the present one, that is, unordered with it, if it was made in an earlier block, by another thread since
// the last barrier, or by this thread in an earlier trip of a parallel loop that is still running.
//
// Two accesses to a cell race if they are apart and one is a store. Threads and blocks have one exception, which trips
// do not: several may store the same value, and one that is itself ordered after such a store may read it, since every
// order gives the same result.
//
// For example, a block starts at time 2 and its thread 0 stores `s[0]`. If thread 1 reads that cell while the time is
// still 2, they race. A barrier between them ticks the clock to 3, and the store is then older than the last barrier,
// and so ordered before the read.
namespace tc {
namespace {

std::string place_text(const Triple& sizes, std::int64_t number) {
  if (sizes[1] == 1 && sizes[2] == 1) return std::to_string(number);
  const Triple place = place_in(sizes, number);
  return fmt::format("({}, {}, {})", place[0], place[1], place[2]);
}

}  // namespace

Triple place_in(const Triple& sizes, std::int64_t number) {
  return {number % sizes[0], number / sizes[0] % sizes[1], number / sizes[0] / sizes[1]};
}

void Races::start_launch(const Triple& grid, const Triple& block) {
  grid_ = grid;
  block_ = block;
}

void Races::start_block() {
  pass_barrier();
  block_starts_.push_back(time_);
}

void Races::pass_barrier() {
  last_barrier_ = ++time_;
  if (!more_storers_.empty()) more_storers_.clear();
}

void Races::enter_parallel_loop(std::string_view variable) { loops_.push_back({variable, ++time_, {}}); }

void Races::start_trip(Value trip) { loops_.back().trips.emplace_back(++time_, trip); }

Races::Cell& Races::cell_of(History& history, std::size_t offset) {
  const std::size_t number = offset / History::kPageCells;
  if (number >= history.pages_.size()) history.pages_.resize(number + 1);
  auto& page = history.pages_[number];
  if (!page) page = std::make_unique<std::array<Cell, History::kPageCells>>();
  return (*page)[offset % History::kPageCells];
}

/// The outermost running parallel loop that made the access in a trip before its present one, if any.
const Races::Loop* Races::loop_between(const Access& earlier) const {
  for (const Loop& loop : loops_) {
    if (!loop.trips.empty() && earlier.time > loop.start && earlier.time < loop.trips.back().first) return &loop;
  }
  return nullptr;
}

Races::Apart Races::apart(const Access& earlier) const {
  if (earlier.time == 0) return Apart::No;
  if (!block_starts_.empty() && earlier.time < block_starts_.back()) return Apart::Blocks;
  if (earlier.thread != thread_) return earlier.time < last_barrier_ ? Apart::No : Apart::Threads;
  return loop_between(earlier) != nullptr ? Apart::Trips : Apart::No;
}

/// Whether some store of the cell's present value is ordered before the present access.
bool Races::follows_store(const Cell& cell) const {
  const auto precedes = [&](const Access& store) { return store.time != 0 && apart(store) == Apart::No; };
  return std::ranges::any_of(cell.stores, precedes) ||
         (!more_storers_.empty() && more_storers_.contains({&cell, thread_}));
}

std::optional<std::string> Races::read(History& history, std::size_t offset, int line) {
  Cell& cell = cell_of(history, offset);
  Access access = now(line);
  access.follows_store = follows_store(cell) ? 1 : 0;
  for (const Access& store : cell.stores) {
    const Apart how = apart(store);
    if (how == Apart::Trips || (how != Apart::No && !access.follows_store)) return describe("reads", store, "writes");
  }
  // The first slot is overwritten only by an access that is ordered after it. The same goes for stores.
  Access& slot = cell.reads[apart(cell.reads[0]) == Apart::No ? 0 : 1];
  // A read that follows no store races with more stores, so it is the one to keep.
  const bool keeps = slot.time != 0 && slot.time >= last_barrier_ && !slot.follows_store && access.follows_store &&
                     loops_.empty() && slot.thread == thread_;
  if (!keeps) slot = access;
  return std::nullopt;
}

std::optional<std::string> Races::store(History& history, std::size_t offset, int line, bool changes_value) {
  Cell& cell = cell_of(history, offset);
  const bool repeats = !changes_value && cell.stores[0].time != 0;
  const auto races = [&](const Access& earlier, bool threads_may_repeat) {
    const Apart how = apart(earlier);
    return how == Apart::Trips || (how != Apart::No && !(repeats && threads_may_repeat));
  };
  for (const Access& store : cell.stores) {
    if (races(store, true)) return describe("writes", store, "writes");
  }
  // Repeating the present value does not excuse a race with the store of the value before it.
  if (races(cell.replaced, false)) return describe("writes", cell.replaced, "writes");
  for (const Access& read : cell.reads) {
    if (races(read, read.follows_store)) return describe("writes", read, "reads");
  }
  if (!repeats) {
    cell.replaced = cell.stores[0];
    cell.stores = {};
  }
  Access& slot = cell.stores[apart(cell.stores[0]) == Apart::No ? 0 : 1];
  if (apart(slot) == Apart::Threads) more_storers_.insert({&cell, slot.thread});
  slot = now(line);
  return std::nullopt;
}

std::string Races::thread_of(const Access& access) const {
  const std::int64_t block = std::ranges::upper_bound(block_starts_, access.time) - block_starts_.begin() - 1;
  return fmt::format("thread {} of block {}", place_text(block_, access.thread), place_text(grid_, block));
}

std::string Races::describe(std::string_view action, const Access& earlier, std::string_view earlier_action) const {
  const auto sentence = [&](const std::string& present, const std::string& other, std::string_view why) {
    return fmt::format("{} {} it here, and {} {} it on line {}{}", present, action, other, earlier_action,
                       std::uint32_t{earlier.line}, why);
  };
  const Apart how = apart(earlier);
  if (how != Apart::Trips) {
    return sentence(present_thread(), thread_of(earlier),
                    how == Apart::Blocks ? "; nothing orders two blocks" : ", with no barrier between");
  }
  const Loop& loop = *loop_between(earlier);
  const auto after = std::ranges::upper_bound(loop.trips, earlier.time, {}, &std::pair<std::uint64_t, Value>::first);
  const auto trip = [&](Value value) { return fmt::format("the trip {} = {}", loop.variable, number_text(value)); };
  return sentence(trip(loop.trips.back().second), trip(std::prev(after)->second), ", in a parallel loop");
}

}  // namespace tc
