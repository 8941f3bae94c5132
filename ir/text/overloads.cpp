#include <tc/ir/text/overloads.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace tc {
namespace {

/// No variable or buffer can have this name.
std::string key_of(std::string_view function) { return std::string(function) + "()"; }

}  // namespace

void declare_function(const Definition& definition, Declarations& declarations) {
  auto& definitions = declarations[key_of(definition.name)].definitions;
  std::shared_ptr<const Definition> shared = definition.shared_from_this();
  if (std::ranges::count(definitions, shared) == 0) definitions.push_back(std::move(shared));
}

namespace text {
namespace {

/// One step at any level outweighs the steps of all arguments at the levels before it.
enum Distance : std::uint16_t { kSame = 0, kWider = 1, kReread = 4, kEitherWidth = 16, kConverted = 64, kNoFit = 256 };

const Value* reading_as(const Argument& argument, Type type) {
  const auto found = std::ranges::find(argument.readings, type, &Value::type);
  return found == argument.readings.end() ? nullptr : &*found;
}

Distance distance(const Argument& argument, Type to, bool in_rule) {
  const Type from = argument.value.type();
  if (from == to) return kSame;
  if (from == Type::Int32 && to == Type::Int64) return kWider;
  if (reading_as(argument, to) != nullptr) return kReread;
  if (in_rule) return is_index(from) && is_index(to) ? kEitherWidth : kNoFit;
  const bool keeps_value = is_float(from) == is_float(to) && bit_width(from) < bit_width(to) && from != Type::Bool &&
                           !(is_signed(from) && is_unsigned(to));
  return keeps_value ? kConverted : kNoFit;
}

Expr passed(Context& context, const Argument& argument, Type to, bool in_rule) {
  const Distance how = distance(argument, to, in_rule);
  if (how == kReread) return context.literal(*reading_as(argument, to));
  return how == kConverted ? context.cast(to, argument.value) : argument.value;
}

}  // namespace

Definitions definitions_named(const Declarations* declarations, std::string_view name) {
  if (declarations == nullptr || declarations->empty()) return {};
  const auto found = declarations->find(key_of(name));
  return found == declarations->end() ? Definitions() : found->second.definitions;
}

Expr best_call(Context& context, Definitions definitions, std::span<const Argument> arguments, bool in_rule) {
  const Definition* callee = nullptr;
  const Definition::Body* chosen = nullptr;
  int least = kNoFit;
  for (const auto& definition : definitions) {
    for (const Definition::Body& body : definition->bodies) {
      int total = 0;
      for (std::size_t i = 0; i < arguments.size(); ++i)
        total += distance(arguments[i], body.parameters[i].type(), in_rule);
      if (total >= least) continue;
      least = total;
      callee = definition.get();
      chosen = &body;
    }
  }
  if (chosen == nullptr) return {};
  std::vector<Expr> operands(arguments.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    operands[i] = passed(context, arguments[i], chosen->parameters[i].type(), in_rule);
  }
  return context.call(*callee, operands);
}

std::string why_no_call(Definitions definitions, std::span<const Argument> arguments) {
  constexpr std::size_t kMostListed = 6;
  std::vector<std::string> signatures;
  for (const auto& definition : definitions) {
    for (const Definition::Body& body : definition->bodies) {
      std::vector<std::string_view> types(body.parameters.size());
      std::ranges::transform(body.parameters, types.begin(), [](Expr e) { return type_name(e.type()); });
      signatures.push_back(fmt::format("({})", fmt::join(types, ", ")));
    }
  }
  if (signatures.size() > kMostListed) {
    signatures.resize(kMostListed);
    signatures.emplace_back("others");
  }
  std::vector<std::string_view> found(arguments.size());
  std::ranges::transform(arguments, found.begin(), [](const Argument& each) { return type_name(each.value.type()); });
  return fmt::format("'{}' takes {}, found ({}); write a cast", definitions.front()->name,
                     fmt::join(signatures, " or "), fmt::join(found, ", "));
}

bool takes_integer(Definitions definitions, std::size_t position) {
  return std::ranges::all_of(definitions, [position](const auto& definition) {
    return is_integer(definition->total.parameters[position].type());
  });
}

}  // namespace text
}  // namespace tc
