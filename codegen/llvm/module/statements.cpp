#include <tc/codegen/llvm/module/statements.h>

#include <llvm/Support/SaveAndRestore.h>

#include <tc/codegen/llvm/module/expressions.h>
#include <tc/codegen/llvm/module/lanes.h>
#include <tc/codegen/llvm/module/loop_hints.h>
#include <tc/codegen/llvm/module/spare_lanes.h>
#include <tc/codegen/llvm/module/team.h>
#include <tc/codegen/survey.h>
#include <tc/ir/analysis/walk.h>
#include <tc/ir/eval/array.h>
#include <tc/ir/support/limits.h>

namespace tc::llvm_module {
namespace {

/// Local buffers go on the stack until they fill this many bytes, and then on the heap.
constexpr std::int64_t kStackBytes = std::int64_t{64} * 1024;
/// Buffers up to this size have as much stack again to themselves, so that large ones cannot keep them out of
/// registers.
constexpr std::int64_t kSmallBufferBytes = 2048;
constexpr std::int64_t kCacheLineBytes = 64;
/// How many operations the `unroll` loops around lane loops may become.
constexpr std::size_t kLargestTile = 4096;

/// Each thread steps through the head of a `poly_for`, so that may not read what the body could write.
bool suits_team(const Stmt& stmt) {
  const auto* loop = stmt.as<PolyFor>();
  return is_parallel_loop(stmt) && (loop == nullptr || (!loop->condition.has_load() && !loop->step.has_load()));
}

class Statements {
 public:
  Statements(llvm::Function& function, const CpuOptions& options, const Target& target,
             std::vector<FailedCheck>* checks)
      : function_(function),
        options_(options),
        target_(target),
        b_(&function.getEntryBlock()),
        checks_(b_, checks),
        starts_teams_(checks == nullptr) {
    llvm::FastMathFlags flags;
    flags.setAllowContract(options.fast_math);
    flags.setAllowReciprocal(options.fast_math);
    b_.setFastMathFlags(flags);
  }

  void emit(const Kernel& kernel) {
    checks_.location = kernel.location;
    bind_parameters(kernel.parameters);
    with_spare_lanes_ = locals_with_spare_lanes(kernel.body);
    emit(kernel.body);
    if (checks_.enabled()) {
      b_.CreateRet(b_.getInt32(0));
    } else {
      b_.CreateRetVoid();
    }
    // A check that fails returns from the middle of a piece.
    outliner_.finish(!checks_.enabled());
  }

 private:
  using VariableScope = ScopedMap<std::string_view, Variable>::Scope;
  using BufferScope = ScopedMap<std::string_view, Memory>::Scope;

  void bind_parameters(const std::vector<KernelParameter>& parameters) {
    for (unsigned i = 0; i < parameters.size(); ++i) {
      const KernelParameter& parameter = parameters[i];
      if (parameter.shape) continue;
      llvm::Value* value = function_.getArg(i);
      if (is_half(parameter.type)) {
        llvm::Value* bits = b_.CreateBitCast(value, b_.getIntNTy(value->getType()->getScalarSizeInBits()));
        value = scalars_.from_memory(b_.CreateTrunc(bits, b_.getInt16Ty()), parameter.type);
      }
      expressions_.variables.add(parameter.name, {value, parameter.type});
    }
    for (unsigned i = 0; i < parameters.size(); ++i) {
      const KernelParameter& parameter = parameters[i];
      if (parameter.shape)
        expressions_.buffers.add(parameter.name, {function_.getArg(i), extents_of(*parameter.shape)});
    }
  }

  std::vector<llvm::Value*> extents_of(const std::vector<Expr>& shape) {
    std::vector<llvm::Value*> extents;
    extents.reserve(shape.size());
    for (const Expr extent : shape) extents.push_back(expressions_.emit(extent, Type::Int64));
    return extents;
  }

  void bind(Expr var, llvm::Value* value) {
    if (llvm::isa<llvm::Instruction>(value) && !value->hasName()) value->setName(var.text());
    expressions_.variables.add(var.text(), {value, var.type()});
  }

  void emit(const Block& block) {
    const VariableScope variables(expressions_.variables);
    const BufferScope buffers(expressions_.buffers);
    const std::size_t outer_allocations = checks_.heap.size();
    const Location outer_location = checks_.location;
    Outliner::Place start = outliner_.here();
    for (const Stmt& stmt : block.stmts) {
      checks_.location = stmt.location;
      if (starts_teams_ && suits_team(stmt)) {
        emit_in_team(stmt);
      } else {
        std::visit([this](const auto& node) { this->emit(node); }, stmt.node);
      }
      if (outliner_.end_piece(start)) start = outliner_.here();
    }
    checks_.free_heap(outer_allocations);
    checks_.heap.resize(outer_allocations);
    checks_.location = outer_location;
  }

  /// `keep_going` and `advance` emit the test and the next value, given the variable's present one. Returns the jump
  /// back to the test.
  llvm::Instruction* emit_loop(Expr var, llvm::Value* first, const auto& emit_trip, const auto& keep_going,
                               const auto& advance) {
    const VariableScope scope(expressions_.variables);
    outliner_.count_branch();
    llvm::BasicBlock* before = b_.GetInsertBlock();
    llvm::BasicBlock* test = new_block(b_, "for");
    llvm::BasicBlock* trip = new_block(b_, "for.body");
    llvm::BasicBlock* after = new_block(b_, "for.end");
    b_.CreateBr(test);

    b_.SetInsertPoint(test);
    llvm::PHINode* value = b_.CreatePHI(first->getType(), 2);
    value->addIncoming(first, before);
    bind(var, value);
    b_.CreateCondBr(keep_going(value), trip, after);

    b_.SetInsertPoint(trip);
    emit_trip();
    llvm::Value* next = advance(value);
    value->addIncoming(next, b_.GetInsertBlock());
    llvm::Instruction* back = b_.CreateBr(test);
    b_.SetInsertPoint(after);
    return back;
  }

  void emit_trips(const For& loop, llvm::Value* begin, llvm::Value* end) {
    const Type type = loop.var.type();
    const std::size_t lane_loops_before = lane_loops_;
    llvm::Instruction* back = emit_loop(
        loop.var, begin, [&] { emit(loop.body); },
        [&](llvm::Value* i) { return scalars_.binary(Op::Lt, type, i, end); },
        [&](llvm::Value* i) { return scalars_.binary(Op::Add, type, i, llvm::ConstantInt::get(i->getType(), 1)); });
    if (checks_.enabled()) return;
    back->setMetadata(llvm::LLVMContext::MD_loop, loop_hints(b_.getContext(), loop, lane_loops_ > lane_loops_before));
  }

  void emit_trips(const PolyFor& loop, llvm::Value* begin, const auto& emit_trip) {
    emit_loop(
        loop.var, begin, emit_trip, [&](llvm::Value* /*i*/) { return expressions_.emit(loop.condition, Type::Bool); },
        [&](llvm::Value* i) { return expressions_.advance({i, loop.var.type()}, loop.step); });
  }

  void emit(const For& loop) {
    const For* lanes = checks_.enabled() || lanes_have_trips_ ? nullptr : deciding_lanes(loop);
    if (lanes == nullptr) return emit_by_kind(loop);
    // One test for a whole tile, which leaves its inner loops without branches.
    llvm::Value* end = expressions_.emit(lanes->end, lanes->var.type());
    if_lanes_have_trips(llvm::isa<llvm::ConstantInt>(end) ? end : b_.CreateFreeze(end), [&] { emit_by_kind(loop); });
  }

  void if_lanes_have_trips(llvm::Value* end, llvm::function_ref<void()> emit_work) {
    const bool is_known = lanes_have_trips_;
    const llvm::SaveAndRestore inside(lanes_have_trips_, true);
    llvm::Value* has_trips = is_known ? b_.getTrue() : b_.CreateICmpSGT(end, llvm::ConstantInt::get(end->getType(), 0));
    if (has_trips == b_.getTrue()) return emit_work();
    outliner_.count_branch();
    emit_branch(b_, has_trips, [&](bool truth) {
      if (truth) emit_work();
    });
  }

  void emit_by_kind(const For& loop) {
    llvm::Value* begin = expressions_.emit(loop.begin, loop.var.type());
    llvm::Value* end = expressions_.emit(loop.end, loop.var.type());
    if (checks_.enabled() || !(emit_as_lanes(loop, end) || emit_unrolled(loop, begin, end))) {
      emit_trips(loop, begin, end);
    }
  }

  bool emit_as_lanes(const For& loop, llvm::Value* end) {
    std::optional<LanePlan> plan = plan_lanes(loop, end, expressions_, target_.model);
    if (!plan) return false;
    Unrolling* unrolling = unrolling_ != nullptr && unrolling_->consecutive.contains(&loop) ? unrolling_ : nullptr;
    if_lanes_have_trips(end, [&] { emit_lanes(b_, target_, expressions_, loop, *plan, end, unrolling); });
    ++lane_loops_;
    return true;
  }

  /// Writes out a short `unroll` loop around lane loops. Its indices into a local buffer are then constants, so LLVM
  /// keeps that buffer in registers.
  bool emit_unrolled(const For& loop, llvm::Value* begin, llvm::Value* end) {
    const auto* first = llvm::dyn_cast<llvm::ConstantInt>(begin);
    const auto* last = llvm::dyn_cast<llvm::ConstantInt>(end);
    if (loop.kind != LoopKind::Unroll || !is_index(loop.var.type()) || first == nullptr || last == nullptr)
      return false;
    if (last->getSExtValue() <= first->getSExtValue()) return false;
    const std::uint64_t trips = (last->getValue() - first->getValue()).getZExtValue();
    const std::size_t size = size_in_lanes(loop.body.stmts, target_.model, kLargestTile + 1);
    if (size == 0 || trips > kLargestTile / (size * copies_)) return false;

    Unrolling unrolling{lanes_have_trips_ ? consecutive_loads(loop, expressions_) : ConsecutiveLoads(),
                        static_cast<unsigned>(trips)};
    const llvm::SaveAndRestore current(unrolling_, &unrolling);
    const llvm::SaveAndRestore<std::size_t> copies(copies_, copies_ * trips);
    for (; unrolling.trip < trips; ++unrolling.trip) {
      const VariableScope scope(expressions_.variables);
      bind(loop.var, b_.getInt(first->getValue() + unrolling.trip));
      emit(loop.body);
    }
    return true;
  }

  void emit(const PolyFor& loop) {
    emit_trips(loop, expressions_.emit(loop.begin, loop.var.type()), [&] { emit(loop.body); });
  }

  void emit_in_team(const Stmt& stmt) {
    const auto* loop = stmt.as<For>();
    const auto* poly = stmt.as<PolyFor>();
    const Type type = (loop != nullptr ? loop->var : poly->var).type();
    std::vector<llvm::Value*> bounds = {expressions_.emit(loop != nullptr ? loop->begin : poly->begin, type)};
    if (loop != nullptr) bounds.push_back(expressions_.emit(loop->end, type));
    Team team(b_, expressions_, stmt, std::move(bounds));
    const Team::Member& member = team.member();
    Statements inner(*member.function, options_, target_, nullptr);
    inner.starts_teams_ = false;
    inner.with_spare_lanes_ = with_spare_lanes_;
    for (const auto& [name, variable] : member.variables) inner.expressions_.variables.add(name, variable);
    for (const auto& [name, memory] : member.buffers) inner.expressions_.buffers.add(name, memory);
    loop != nullptr ? inner.emit_share(*loop, member) : inner.emit_share(*poly, member);
    inner.b_.CreateRetVoid();
    inner.outliner_.finish(true);
    team.run();
  }

  /// Each thread takes one run of trips. The arithmetic is unsigned, as the count need not fit the variable's type.
  void emit_share(const For& loop, const Team::Member& member) {
    const Type type = loop.var.type();
    llvm::Value* begin = b_.CreateIntCast(member.extras[0], b_.getInt64Ty(), is_signed(type));
    llvm::Value* end = b_.CreateIntCast(member.extras[1], b_.getInt64Ty(), is_signed(type));
    llvm::Value* runs = scalars_.binary(Op::Lt, type, member.extras[0], member.extras[1]);
    llvm::Value* trips = b_.CreateSelect(runs, b_.CreateSub(end, begin), b_.getInt64(0));
    llvm::Value* each = b_.CreateUDiv(trips, member.count);
    llvm::Value* left_over = b_.CreateURem(trips, member.count);
    const auto first_of = [&](llvm::Value* thread) {
      llvm::Value* extra = b_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, thread, left_over);
      llvm::Value* before = b_.CreateAdd(b_.CreateMul(thread, each), extra);
      return b_.CreateTrunc(b_.CreateAdd(begin, before), member.extras[0]->getType());
    };
    llvm::Value* first = first_of(member.number);
    emit_trips(loop, first, first_of(b_.CreateAdd(member.number, b_.getInt64(1))));
  }

  /// The number of trips is not known ahead, so the threads take them in turn.
  void emit_share(const PolyFor& loop, const Team::Member& member) {
    llvm::Value* wait = on_stack(sizeof(std::int64_t));
    b_.CreateStore(member.number, wait);
    emit_trips(loop, member.extras[0], [&] {
      llvm::Value* left = b_.CreateLoad(b_.getInt64Ty(), wait);
      llvm::Value* is_mine = b_.CreateIsNull(left);
      b_.CreateStore(b_.CreateSub(b_.CreateSelect(is_mine, member.count, left), b_.getInt64(1)), wait);
      emit_branch(b_, is_mine, [&](bool truth) {
        if (truth) emit(loop.body);
      });
    });
  }

  void emit(const If& branch) {
    llvm::Value* condition = expressions_.emit(branch.condition, Type::Bool);
    outliner_.count_branch();
    emit_branch(b_, condition, [&](bool truth) {
      if (truth || branch.otherwise) emit(truth ? branch.then : *branch.otherwise);
    });
  }

  void emit(const Let& let) {
    const Type type = let.var.type();
    bind(let.var, let.value ? expressions_.emit(let.value, type) : scalars_.constant({type, 0}));
  }

  void emit(const Allocate& allocation) {
    const Buffer& buffer = allocation.buffer;
    Memory memory{nullptr, extents_of(buffer.shape)};
    const auto width = static_cast<std::int64_t>(byte_width(buffer.element));
    const std::int64_t bytes_each = width + (checks_.enabled() ? 1 : 0);
    const std::optional<std::int64_t> known = constant_size(buffer, checks_.location);
    llvm::Value* size = known ? b_.getInt64(*known) : element_count(buffer, memory.extents);
    if (known && takes_stack(*known * bytes_each)) {
      memory.base = on_stack(*known * bytes_each);
    } else {
      if (checks_.enabled()) {
        const std::size_t limit = buffer_memory_limit();
        checks_.require(b_.CreateICmpULE(size, b_.getInt64(limit / byte_width(buffer.element))),
                        "'" + buffer.name + "' does not fit in memory: the limit on a kernel's buffers is " +
                            describe_bytes(static_cast<double>(limit)));
      }
      memory.base = on_heap(b_.CreateMul(size, b_.getInt64(bytes_each)), buffer);
    }
    memory.base->setName(buffer.name);
    memory.has_spare_lanes = with_spare_lanes_.contains(&allocation);
    if (checks_.enabled()) {
      memory.written = b_.CreateGEP(b_.getInt8Ty(), memory.base, b_.CreateMul(size, b_.getInt64(width)));
      b_.CreateMemSet(memory.written, b_.getInt8(0), size, llvm::Align(1));
    }
    expressions_.buffers.add(buffer.name, std::move(memory));
  }

  llvm::Value* element_count(const Buffer& buffer, const std::vector<llvm::Value*>& extents) {
    llvm::Value* size = b_.getInt64(1);
    for (llvm::Value* extent : extents) {
      checks_.require(b_.CreateIsNotNeg(extent), "'" + buffer.name + "' has a negative extent");
      checks_.operation(Op::Mul, Type::Int64, size, extent);
      size = b_.CreateNSWMul(size, extent);
    }
    checks_.require(b_.CreateICmpULE(size, b_.getInt64(kMostElements)),
                    "'" + buffer.name + "' is too large for any memory");
    return size;
  }

  bool takes_stack(std::int64_t bytes) {
    std::int64_t& left = bytes <= std::min(kSmallBufferBytes, small_stack_left_) ? small_stack_left_ : stack_left_;
    if (bytes > left) return false;
    left -= bytes;
    return true;
  }

  llvm::Value* on_stack(std::int64_t bytes) {
    llvm::IRBuilder<> entry(&function_.getEntryBlock(), function_.getEntryBlock().begin());
    llvm::AllocaInst* slot = entry.CreateAlloca(llvm::ArrayType::get(b_.getInt8Ty(), bytes));
    slot->setAlignment(llvm::Align(bytes >= kCacheLineBytes ? kCacheLineBytes : 16));
    return slot;
  }

  llvm::Value* on_heap(llvm::Value* bytes, const Buffer& buffer) {
    // With room to align it, which is quicker than aligned_alloc.
    llvm::Value* asked = b_.CreateAdd(bytes, b_.getInt64(kCacheLineBytes - 1));
    llvm::Value* base = b_.CreateCall(c_function(b_, "malloc", b_.getPtrTy(), {b_.getInt64Ty()}), {asked});
    checks_.require(b_.CreateIsNotNull(base), "there is not enough memory for '" + buffer.name + "'");
    checks_.heap.push_back(base);
    llvm::Value* inside = b_.CreateConstGEP1_64(b_.getInt8Ty(), base, kCacheLineBytes - 1);
    return b_.CreateIntrinsic(llvm::Intrinsic::ptrmask, {b_.getPtrTy(), b_.getInt64Ty()},
                              {inside, b_.getInt64(-kCacheLineBytes)});
  }

  void emit(const Store& store) { expressions_.store(store.target, store.value); }

  void emit(const Evaluate& evaluate) {
    // A barrier gets here only in a kernel without threads, where there is nobody to wait for.
    if (!is_barrier(evaluate.value)) expressions_.emit(evaluate.value, evaluate.value.type());
  }

  void emit(const Assume& assume) {
    llvm::Value* condition = expressions_.emit(assume.condition, Type::Bool);
    checks_.require(condition, "the assumption does not hold");
    b_.CreateAssumption(condition);
  }

  void emit(const ScheduleBlock& block) {
    std::vector<llvm::Value*> values;
    values.reserve(block.bindings.size());
    for (const Binding& binding : block.bindings)
      values.push_back(expressions_.emit(binding.value, binding.var.type()));
    const VariableScope scope(expressions_.variables);
    for (std::size_t i = 0; i < values.size(); ++i) bind(block.bindings[i].var, values[i]);
    emit(block.body);
  }

  void emit(const auto& /*other*/) {
    throw Error("a kernel's body cannot hold a function or a module", checks_.location);
  }

  llvm::Function& function_;
  const CpuOptions& options_;
  const Target& target_;
  llvm::IRBuilder<> b_;
  Scalars scalars_{b_, target_};
  Checks checks_;
  Outliner outliner_{b_};
  Expressions expressions_{b_, scalars_, checks_, outliner_};
  /// Not in checked code, which reports the first fault in the order of the trips, nor inside another team.
  bool starts_teams_;
  std::int64_t stack_left_ = kStackBytes;
  std::int64_t small_stack_left_ = kStackBytes;
  Allocations with_spare_lanes_;
  /// Whether each lane loop that can be reached from here is known to have a trip.
  bool lanes_have_trips_ = false;
  /// How many have been emitted.
  std::size_t lane_loops_ = 0;
  /// The innermost loop that is being written out, and how often all such loops repeat what is in it.
  Unrolling* unrolling_ = nullptr;
  std::size_t copies_ = 1;
};

}  // namespace

void emit_body(const Kernel& kernel, llvm::Function& function, const CpuOptions& options, const Target& target,
               std::vector<FailedCheck>* checks) {
  Statements(function, options, target, checks).emit(kernel);
}

}  // namespace tc::llvm_module
