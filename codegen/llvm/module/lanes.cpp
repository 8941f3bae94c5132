#include <tc/codegen/llvm/module/lanes.h>

#include <algorithm>
#include <bit>

#include <tc/codegen/llvm/module/lane_memory.h>
#include <tc/ir/eval/array.h>

// The body is emitted once for each register's worth of lanes. A value takes one of three forms, by its stride: a
// uniform one is a scalar, a linear one is a scalar for the first lane and a stride, and any other is a vector. So in
//
//   vectorize[12] for (l, 0, 12) { out[i, t * 12 + l] = a * x[l * n] }
//
// `a` is broadcast, `x` is read at addresses that are n apart, and `out` gets a store of 8 lanes and one of 4.
//
// An inactive lane computes too, and may hold poison. Only a `select` on a mask ever drops that, and it never reaches a
// divisor, a branch or an address that is used.
namespace tc::llvm_module {
namespace {

/// Shuffles within so many bytes are the cheap ones.
constexpr std::size_t kShortRowBytes = 16;

/// In int64 that may wrap, since the first lane need not be active.
struct Linear {
  llvm::Value* first = nullptr;
  llvm::Value* stride = nullptr;
};

bool is_zero(const llvm::Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(value);
  return constant != nullptr && constant->isZero();
}

class Lanes {
 public:
  Lanes(llvm::IRBuilder<>& builder, const Target& target, Expressions& expressions, const For& loop, LanePlan& plan,
        Unrolling* unrolling)
      : b_(builder), target_(target), expressions_(expressions), loop_(loop), plan_(plan), unrolling_(unrolling) {}

  /// `trips` is as in Chunk.
  void emit(llvm::Value* trips) {
    const ScopedMap<std::string_view, Variable>::Scope scope(expressions_.variables);
    for (const Stmt& stmt : loop_.body.stmts) {
      const auto* let = stmt.as<Let>();
      if (let == nullptr || !stride(let->var).is_uniform()) continue;
      expressions_.variables.add(let->var.text(), {expressions_.emit(let->value, let->var.type()), let->var.type()});
    }
    for (unsigned first = 0; first < plan_.lanes; first += plan_.lanes_in_register) {
      chunk_ = {first, std::min(plan_.lanes_in_register, plan_.lanes - first), trips};
      if (trips != nullptr) {
        llvm::Value* count = splat(b_.CreateTrunc(trips, b_.getInt32Ty()));
        chunk_.mask = b_.CreateICmpSLT(lane_numbers(b_.getInt32Ty(), chunk_), count);
      }
      emit_chunk();
    }
  }

 private:
  using Values = ScopedMap<Expr, llvm::Value*>;
  using Linears = ScopedMap<Expr, Linear>;

  Stride stride(Expr e) { return plan_.strides.of(e); }
  Scalars vectors() { return {b_, target_, chunk_.width}; }
  llvm::Value* splat(llvm::Value* scalar) { return b_.CreateVectorSplat(chunk_.width, scalar); }

  void emit_chunk() {
    linear_lets_[loop_.var.text()] = {b_.getInt64(0), b_.getInt64(1)};
    for (const Stmt& stmt : loop_.body.stmts) {
      const Values::Scope scope(varying_);
      if (const auto* store = stmt.as<Store>()) {
        emit_store(*store);
        continue;
      }
      const Let& let = *stmt.as<Let>();
      if (stride(let.var).is_linear()) {
        linear_lets_[let.var.text()] = linear(let.value, let.var.type());
      } else if (!stride(let.var).is_uniform()) {
        vector_lets_[let.var.text()] = {vector(let.value, let.var.type()), let.var.type()};
      }
    }
  }

  void emit_store(const Store& store) {
    const Type type = store.target.type();
    llvm::Value* value = vectors().to_memory(vector(store.value, type), type);
    Cells cells = cells_of(store.target);
    const Memory& memory = expressions_.memory_of(store.target);
    // Another thread may own the rest of a parameter's row.
    cells.is_whole_row = cells.is_whole_row && memory.is_local();
    const bool fills_row = cells.is_whole_row && memory.has_spare_lanes;
    store_lanes(b_, cells, fills_row ? Chunk{chunk_.first, chunk_.width} : chunk_, value);
  }

  /// The value of a uniform `e`, converted to `type`.
  llvm::Value* scalar(Expr e, Type type) {
    if (uniform_.find(e) == nullptr) {
      const bool is_guarded = chunk_.is_conditional && needs_guard(e);
      uniform_.add(e, is_guarded ? if_any_lane(e) : expressions_.emit(e, e.type()));
    }
    return Scalars(b_, target_).convert(*uniform_.find(e), e.type(), type);
  }

  llvm::Value* if_any_lane(Expr e) {
    return emit_choice(b_, b_.CreateOrReduce(chunk_.mask), [&](bool any) {
      return any ? expressions_.emit(e, e.type()) : Scalars(b_, target_).constant({e.type(), 0});
    });
  }

  llvm::Value* plus(llvm::Value* x, llvm::Value* y) {
    if (is_zero(x)) return y;
    return is_zero(y) ? x : b_.CreateAdd(x, y);
  }

  llvm::Value* times(llvm::Value* x, llvm::Value* y) {
    return is_zero(x) || is_zero(y) ? b_.getInt64(0) : b_.CreateMul(x, y);
  }

  Linear plus(Linear x, Linear y) { return {plus(x.first, y.first), plus(x.stride, y.stride)}; }
  Linear times(Linear x, llvm::Value* factor) { return {times(x.first, factor), times(x.stride, factor)}; }

  /// A uniform or linear `e`, converted to `type`, which is int32 or int64.
  Linear linear(Expr e, Type type) {
    if (stride(e).is_uniform()) return {b_.CreateSExt(scalar(e, type), b_.getInt64Ty()), b_.getInt64(0)};
    if (e.op() == Op::Var) return linear_lets_.at(e.text());
    if (linear_.find(e) == nullptr) linear_.add(e, compute_linear(e));
    return *linear_.find(e);
  }

  Linear compute_linear(Expr e) {
    const Linear x = linear(e[0], e.type());
    if (e.op() == Op::Cast) return x;
    if (e.op() == Op::Neg) return times(x, b_.getInt64(-1));
    const Linear y = linear(e[1], e.type());
    if (e.op() == Op::Add) return plus(x, y);
    if (e.op() == Op::Sub) return plus(x, times(y, b_.getInt64(-1)));
    if (e.op() == Op::Shl) return times(x, b_.CreateShl(b_.getInt64(1), y.first));
    return stride(e[0]).is_uniform() ? times(y, x.first) : times(x, y.first);
  }

  llvm::Value* spread(Linear x, llvm::Type* type) {
    llvm::Value* steps = b_.CreateMul(splat(b_.CreateTrunc(x.stride, type)), lane_numbers(type, chunk_));
    return b_.CreateAdd(splat(b_.CreateTrunc(x.first, type)), steps);
  }

  /// The value of any `e` in each lane of the chunk, converted to `type`.
  llvm::Value* vector(Expr e, Type type) {
    if (stride(e).is_uniform()) return splat(scalar(e, type));
    if (varying_.find(e) == nullptr) varying_.add(e, compute_vector(e));
    return vectors().convert(*varying_.find(e), e.type(), type);
  }

  llvm::Value* compute_vector(Expr e) {
    if (stride(e).is_linear()) return spread(linear(e, e.type()), b_.getIntNTy(bit_width(e.type())));
    if (e.op() == Op::Var) return variable(e);
    if (e.op() == Op::Load) return vectors().from_memory(load(e), e.type());
    if (e.op() == Op::Cast) return vector(e[0], e.type());
    return is_lazy(e.op()) ? lazy(e) : operation(e);
  }

  llvm::Value* variable(Expr e) {
    if (const auto found = vector_lets_.find(e.text()); found != vector_lets_.end()) {
      return vectors().convert(found->second.value, found->second.type, e.type());
    }
    return vectors().convert(spread(linear_lets_.at(e.text()), b_.getInt64Ty()), Type::Int64, e.type());
  }

  llvm::Value* operation(Expr e) {
    const Type type = operand_type(e);
    llvm::SmallVector<llvm::Value*, 3> operands;
    for (const Expr operand : e.operands()) operands.push_back(vector(operand, type));
    if (chunk_.mask != nullptr && may_trap_on_divisor(e)) {
      operands[1] = b_.CreateSelect(chunk_.mask, operands[1], llvm::ConstantInt::get(operands[1]->getType(), 1));
    }
    return vectors().operation(e, operands);
  }

  /// The value of a `select`, `and` or `or` where its condition has the given truth.
  llvm::Value* arm(Expr e, bool truth) {
    const Values::Scope varying(varying_);
    const Values::Scope uniform(uniform_);
    const Linears::Scope linear(linear_);
    const Expr taken = lazy_operand(e, truth);
    if (!taken) return splat(b_.getInt1(truth));
    ++open_arms_;
    llvm::Value* value = vector(taken, e.type());
    --open_arms_;
    return value;
  }

  llvm::Value* lazy(Expr e) {
    if (stride(e[0]).is_uniform() && !chunk_.is_conditional) {
      return emit_choice(b_, scalar(e[0], Type::Bool), [&](bool truth) { return arm(e, truth); });
    }
    llvm::Value* condition = vector(e[0], Type::Bool);
    const Chunk outer = chunk_;
    const auto masked_arm = [&](bool truth) {
      llvm::Value* wanted = truth ? condition : b_.CreateNot(condition);
      chunk_.mask = outer.mask != nullptr ? b_.CreateLogicalAnd(outer.mask, wanted) : wanted;
      chunk_.is_conditional = true;
      return arm(e, truth);
    };
    llvm::Value* then = masked_arm(true);
    llvm::Value* otherwise = masked_arm(false);
    chunk_ = outer;
    return b_.CreateSelect(condition, then, otherwise);
  }

  Cells cells_of(Expr access) {
    const Memory& memory = expressions_.memory_of(access);
    const Operands indices = access.operands();
    Cells cells{Scalars(b_, target_).memory_type(access.type()), memory.base};
    Linear offset{b_.getInt64(0), b_.getInt64(0)};
    llvm::Value* scattered = nullptr;
    for (std::size_t axis = 0; axis < indices.size(); ++axis) {
      if (axis > 0) offset = times(offset, memory.extents[axis]);
      if (scattered != nullptr) scattered = b_.CreateMul(scattered, splat(memory.extents[axis]));
      if (stride(indices[axis]).kind != Stride::Kind::Arbitrary) {
        offset = plus(offset, linear(indices[axis], Type::Int64));
      } else {
        llvm::Value* index = vector(indices[axis], Type::Int64);
        scattered = scattered != nullptr ? b_.CreateAdd(scattered, index) : index;
      }
    }
    if (scattered != nullptr) {
      cells.offset = b_.CreateAdd(scattered, spread(offset, b_.getInt64Ty()));
      return cells;
    }
    cells.offset = offset.first;
    cells.stride = offset.stride;
    cells.is_whole_row = !chunk_.is_conditional && is_whole_row(access, memory);
    return cells;
  }

  bool is_whole_row(Expr access, const Memory& memory) {
    const Operands indices = access.operands();
    if (indices.empty()) return false;
    const std::size_t last = indices.size() - 1;
    return without_widening(indices[last]) == loop_.var && memory.constant_extent(access, last) >= plan_.lanes &&
           std::all_of(indices.begin(), indices.end() - 1, [&](Expr index) { return stride(index).is_uniform(); });
  }

  llvm::Value* load(Expr e) {
    const Cells cells = cells_of(e);
    if (llvm::Value* value = transposed(e, cells)) return value;
    llvm::Value* value = load_lanes(b_, cells, chunk_);
    const bool has_strays = chunk_.mask != nullptr && cells.is_whole_row && !expressions_.memory_of(e).has_spare_lanes;
    if (!has_strays || !is_float(e.type()) || plan_.written.contains(e.text())) return value;
    // What lies in cells that were never written is often a denormal, on which arithmetic is slow.
    return b_.CreateSelect(chunk_.mask, value, llvm::Constant::getNullValue(value->getType()));
  }

  /// Null unless it pays to load `e` for several trips of the `unroll` loop at once.
  llvm::Value* transposed(Expr e, Cells cells) {
    if (unrolling_ == nullptr || open_arms_ > 0 || !unrolling_->consecutive.at(&loop_).contains(e)) return nullptr;
    const unsigned count = std::min<std::size_t>(kShortRowBytes / byte_width(e.type()),
                                                 std::size_t{1} << std::countr_zero(unrolling_->trips));
    if (count == 1 || cells.stride == nullptr || cells.stride == b_.getInt64(1)) return nullptr;
    const unsigned column = unrolling_->trip % count;
    std::vector<llvm::Value*>& columns = unrolling_->loaded[{&loop_, e.id(), chunk_.first, unrolling_->trip - column}];
    if (columns.empty()) {
      cells.offset = b_.CreateSub(cells.offset, b_.getInt64(column));
      columns = load_transposed(b_, cells, chunk_, count);
    }
    return columns[column];
  }

  llvm::IRBuilder<>& b_;
  const Target& target_;
  Expressions& expressions_;
  const For& loop_;
  LanePlan& plan_;
  Unrolling* unrolling_;
  Chunk chunk_;
  /// How many lazy operations guard what is being emitted.
  int open_arms_ = 0;
  std::unordered_map<std::string_view, Linear> linear_lets_;
  std::unordered_map<std::string_view, Variable> vector_lets_;
  // The values that are certain to have been computed here. The first two hold for the whole loop, as they read nothing
  // that it writes, and the last for one statement of one chunk.
  Values uniform_;
  Linears linear_;
  Values varying_;
};

}  // namespace

void emit_lanes(llvm::IRBuilder<>& builder, const Target& target, Expressions& expressions, const For& loop,
                LanePlan& plan, llvm::Value* end, Unrolling* unrolling) {
  llvm::Value* trips = plan.is_masked ? builder.CreateSExt(end, builder.getInt64Ty()) : nullptr;
  Lanes(builder, target, expressions, loop, plan, unrolling).emit(trips);
}

}  // namespace tc::llvm_module
