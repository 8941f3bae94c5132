#include <tc/codegen/llvm/module/vector_math.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <tc/codegen/llvm/module/scalars.h>

namespace tc::llvm_module {
namespace {

/// The attribute that marks a stand-in, and holds the name of its C function.
constexpr const char* kStandsFor = "tc-stands-for";
/// The most lanes that LLVM's loop vectorizer takes.
constexpr unsigned kMostVectorizerLanes = 64;

unsigned lanes_of(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? vector->getNumElements() : 1;
}

unsigned lanes_in_register(const Target& target, const llvm::Type* type) {
  return target.model.vector_bytes * 8 / type->getScalarSizeInBits();
}

/// As the vector function ABI spells a variant without a mask.
std::string variant_name(const std::string& isa, unsigned lanes, std::size_t arity, const std::string& name) {
  return "_ZGV" + isa + 'N' + std::to_string(lanes) + std::string(arity, 'v') + '_' + name;
}

std::string library_name(const Target& target, const std::string& name, const llvm::Type* type, std::size_t arity) {
  return variant_name({target.vector_isa}, lanes_in_register(target, type), arity, name);
}

llvm::Function* stand_in(llvm::IRBuilder<>& b, const std::string& name, llvm::Type* type, std::size_t arity) {
  const std::string suffix = type->isVectorTy() ? ".v" + std::to_string(lanes_of(type)) : "";
  llvm::Function* function = math_function(b, "tc." + name + suffix, type, arity);
  function->addFnAttr(kStandsFor, name);
  return function;
}

void offer_variants(llvm::IRBuilder<>& b, llvm::Function& scalar, const std::string& name) {
  llvm::SmallVector<llvm::GlobalValue*> variants;
  llvm::SmallVector<std::string> mappings;
  for (unsigned lanes = 2; lanes <= kMostVectorizerLanes; lanes *= 2) {
    variants.push_back(stand_in(b, name, llvm::FixedVectorType::get(scalar.getReturnType(), lanes), scalar.arg_size()));
    mappings.push_back(variant_name("_LLVM_", lanes, scalar.arg_size(), scalar.getName().str()) + '(' +
                       variants.back()->getName().str() + ')');
  }
  scalar.addFnAttr(llvm::VFABI::MappingsAttrName, llvm::join(mappings, ","));
  // Or they are gone before the vectorizer runs.
  llvm::appendToCompilerUsed(*scalar.getParent(), variants);
}

/// One register of `value`, from the lane `first` on. Spare lanes hold `filler`.
llvm::Value* register_of(llvm::IRBuilder<>& b, llvm::Value* value, unsigned first, unsigned width, double filler) {
  llvm::Type* type = value->getType();
  if (!type->isVectorTy()) {
    return b.CreateInsertElement(llvm::ConstantFP::get(llvm::FixedVectorType::get(type, width), filler), value, first);
  }
  if (lanes_of(type) == width) return value;
  llvm::SmallVector<int> picks;
  for (unsigned i = 0; i < width; ++i) picks.push_back(std::min(first + i, lanes_of(type)));
  return b.CreateShuffleVector(value, llvm::ConstantFP::get(type, filler), picks);
}

llvm::Value* call_library(llvm::CallInst& call, const Target& target, const std::string& name) {
  llvm::IRBuilder<> b(&call);
  llvm::Type* type = call.getType();
  const unsigned width = lanes_in_register(target, type);
  llvm::Function* variant = math_function(b, library_name(target, name, type, call.arg_size()),
                                          llvm::FixedVectorType::get(type->getScalarType(), width), call.arg_size());
  // The library is slow on a lane outside the function's domain.
  const double filler = name.starts_with("acosh") ? 2 : 0.5;
  llvm::SmallVector<llvm::Value*> results;
  for (unsigned first = 0; first < lanes_of(type); first += width) {
    llvm::SmallVector<llvm::Value*, 2> arguments;
    for (llvm::Value* argument : call.args()) arguments.push_back(register_of(b, argument, first, width, filler));
    results.push_back(b.CreateCall(variant, arguments));
  }
  llvm::Value* all = results.size() == 1 ? results[0] : llvm::concatenateVectors(b, results);
  if (!type->isVectorTy()) return b.CreateExtractElement(all, std::uint64_t{0});
  return all->getType() == type ? all : b.CreateShuffleVector(all, llvm::createSequentialMask(0, lanes_of(type), 0));
}

}  // namespace

llvm::Value* call_vector_math(llvm::IRBuilder<>& builder, const Target& target, const std::string& name,
                              llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Type* type = arguments[0]->getType();
  if (!target.vector_math ||
      target.vector_math->find(library_name(target, name, type, arguments.size()).c_str()) == nullptr) {
    return nullptr;
  }
  llvm::Function* function = stand_in(builder, name, type, arguments.size());
  if (!type->isVectorTy() && !function->hasFnAttribute(llvm::VFABI::MappingsAttrName)) {
    offer_variants(builder, *function, name);
  }
  return builder.CreateCall(function, arguments);
}

void lower_vector_math(llvm::Module& module, const Target& target) {
  llvm::removeFromUsedLists(module, [](llvm::Constant* /*variant*/) { return true; });
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.hasFnAttribute(kStandsFor)) continue;
    const std::string name = function.getFnAttribute(kStandsFor).getValueAsString().str();
    function.removeDeadConstantUsers();
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      call->replaceAllUsesWith(call_library(*call, target, name));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
}

}  // namespace tc::llvm_module
