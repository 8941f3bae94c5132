#include <tc/codegen/llvm/module/team.h>

#include <llvm/IR/Module.h>

#include <set>

#include <tc/codegen/survey.h>

namespace tc::llvm_module {
namespace {

llvm::Function& new_function(llvm::Function& parent, const char* suffix, llvm::ArrayRef<llvm::Type*> parameters) {
  llvm::LLVMContext& context = parent.getContext();
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(context), parameters, false);
  llvm::Function& function =
      *llvm::Function::Create(type, llvm::Function::InternalLinkage, parent.getName() + suffix, parent.getParent());
  function.setDoesNotThrow();
  function.setUWTableKind(llvm::UWTableKind::Default);
  llvm::BasicBlock::Create(context, "entry", &function);
  return function;
}

}  // namespace

Team::Team(llvm::IRBuilder<>& builder, const Expressions& outer, const Stmt& work, std::vector<llvm::Value*> extras)
    : b_(builder) {
  member_.extras = std::move(extras);
  find_uses(outer, work);
  std::vector<llvm::Type*> types = {b_.getInt64Ty(), b_.getInt64Ty()};
  for_each_value([&](llvm::Value*& value, bool /*is_unaliased*/) {
    passed_.push_back(value);
    types.push_back(value->getType());
  });
  llvm::Function& function = new_function(*b_.GetInsertBlock()->getParent(), ".share", types);
  member_.function = &function;
  member_.number = function.getArg(0);
  member_.count = function.getArg(1);
  unsigned next = 2;
  for_each_value([&](llvm::Value*& value, bool is_unaliased) {
    llvm::Argument* parameter = function.getArg(next++);
    parameter->setName(value->getName());
    if (is_unaliased) parameter->addAttr(llvm::Attribute::NoAlias);
    value = parameter;
  });
}

void Team::find_uses(const Expressions& outer, const Stmt& work) {
  std::vector<Expr> roots;
  walk(work, [&](const Stmt& stmt) { for_each_expr(stmt, [&](Expr expr) { roots.push_back(expr); }); });
  std::set<std::pair<Op, std::string_view>> seen;
  for (const Expr expr : parts_of(roots)) {
    const std::string_view name = expr.text();
    if (!seen.insert({expr.op(), name}).second) continue;
    if (const Variable* variable = expr.op() == Op::Var ? outer.variables.find(name) : nullptr) {
      member_.variables.emplace_back(name, *variable);
    }
    if (const Memory* memory = expr.op() == Op::Load ? outer.buffers.find(name) : nullptr) {
      member_.buffers.emplace_back(name, *memory);
    }
  }
}

void Team::for_each_value(const std::function<void(llvm::Value*&, bool)>& visit) {
  const auto scalar = [&](llvm::Value*& value) {
    if (!llvm::isa<llvm::Constant>(value)) visit(value, false);
  };
  for (auto& [name, variable] : member_.variables) scalar(variable.value);
  for (llvm::Value*& extra : member_.extras) scalar(extra);
  for (auto& [name, memory] : member_.buffers) {
    visit(memory.base, memory.is_unaliased());
    for (llvm::Value*& extent : memory.extents) scalar(extent);
  }
}

/// What the runtime calls, with the address of a `closure`.
llvm::Function& Team::define_start(llvm::StructType* closure) const {
  llvm::Function& start = new_function(*b_.GetInsertBlock()->getParent(), ".parallel", {b_.getPtrTy()});
  llvm::IRBuilder<> b(&start.getEntryBlock());
  std::vector<llvm::Value*> arguments;
  for (const char* question : {"omp_get_thread_num", "omp_get_num_threads"}) {
    arguments.push_back(b.CreateZExt(b.CreateCall(c_function(b, question, b.getInt32Ty(), {})), b.getInt64Ty()));
  }
  for (unsigned i = 0; i < passed_.size(); ++i) {
    arguments.push_back(b.CreateLoad(passed_[i]->getType(), b.CreateStructGEP(closure, start.getArg(0), i)));
  }
  b.CreateCall(member_.function, arguments);
  b.CreateRetVoid();
  return start;
}

void Team::run() {
  auto* closure = llvm::StructType::get(b_.getContext(), member_.function->getFunctionType()->params().drop_front(2));
  llvm::BasicBlock& entry = b_.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::Value* values = llvm::IRBuilder<>(&entry, entry.begin()).CreateAlloca(closure);
  for (unsigned i = 0; i < passed_.size(); ++i) b_.CreateStore(passed_[i], b_.CreateStructGEP(closure, values, i));
  llvm::Function* runtime =
      c_function(b_, kStartTeam, b_.getVoidTy(), {b_.getPtrTy(), b_.getPtrTy(), b_.getInt32Ty(), b_.getInt32Ty()});
  // As many threads as the runtime chooses, and no flags.
  b_.CreateCall(runtime, {&define_start(closure), values, b_.getInt32(0), b_.getInt32(0)});
}

}  // namespace tc::llvm_module
