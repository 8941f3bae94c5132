#include <tc/ir/kernel/shapes.h>

#include <fmt/format.h>

#include <unordered_map>

#include <tc/ir/kernel/range_walk.h>

namespace tc {
namespace {

/// How far the accesses to one buffer reach.
class Reach {
 public:
  Reach(RangeWalk& walk, std::string_view buffer) : walk_(&walk), buffer_(buffer) {}

  void include(Expr load, Location location) {
    const std::size_t rank = load.operands().size();
    location_ = location;
    if (rank == 1) return widen(flat_, load, 0);
    std::vector<Ends>& extents = extents_ ? *extents_ : extents_.emplace(rank);
    if (extents.size() != rank) refuse(fmt::format("it has both {} and {} indices", extents.size(), rank));
    for (std::size_t i = 0; i < rank; ++i) widen(extents[i], load, i);
  }

  std::vector<Expr> shape() const {
    BoundAlgebra& algebra = walk_->algebra();
    std::vector<Bound> extents;
    for (const Ends& ends : extents_.value_or(std::vector<Ends>{flat_})) extents.push_back(algebra.extent_over(ends));
    if (extents_ && !flat_.empty()) {
      if (extents.empty()) extents.emplace_back(1);
      Bound row = 1;
      for (std::size_t i = 1; i < extents.size(); ++i) row = row * (extents[i] = algebra.max(extents[i], 1));
      extents[0] = algebra.max(extents[0], algebra.floor_div(algebra.extent_over(flat_) + row - 1, row));
    }
    std::vector<Expr> shape;
    for (const Bound& extent : extents) {
      if (!extent.known()) refuse("it is too large");
      shape.push_back(algebra.to_expr(extent));
    }
    return shape;
  }

 private:
  /// For each access, one more than its greatest index.
  using Ends = std::vector<Bound>;

  void widen(Ends& ends, Expr load, std::size_t position) {
    const Interval range = walk_->range(load[position]);
    ends.push_back(range.high + 1);
    if (!ends.back().known() || !range.low.known()) refuse(fmt::format("index {} has no bound", position + 1));
  }

  [[noreturn]] void refuse(const std::string& why) const {
    throw Error(
        fmt::format("cannot infer the shape of `{0}`: {1}; give it with --type '{0}=TYPE[EXTENT,...]'", buffer_, why),
        location_);
  }

  RangeWalk* walk_;
  std::string_view buffer_;
  Location location_;
  /// Of the accesses with a single index, which address the flattened buffer.
  Ends flat_;
  /// Of all other accesses.
  std::optional<std::vector<Ends>> extents_;
};

}  // namespace

std::vector<std::vector<Expr>> infer_shapes(Context& context, const Kernel& kernel,
                                            const std::vector<std::string>& buffers) {
  if (buffers.empty()) return {};
  RangeWalk walk(context, kernel);
  std::unordered_map<std::string_view, Reach> reaches;
  for (const std::string& buffer : buffers) reaches.try_emplace(buffer, walk, buffer);
  walk.run({.use = [&](Expr use, const Stmt& stmt) {
    if (use.op() != Op::Load || !walk.is_free(use)) return;
    const auto found = reaches.find(use.text());
    if (found != reaches.end()) found->second.include(use, stmt.location);
  }});
  std::vector<std::vector<Expr>> shapes;
  shapes.reserve(reaches.size());
  for (const std::string& buffer : buffers) shapes.push_back(reaches.at(buffer).shape());
  return shapes;
}

}  // namespace tc
