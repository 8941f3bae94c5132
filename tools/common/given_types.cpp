#include <tc/tools/common/given_types.h>

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include <tc/ir/conventions.h>
#include <tc/ir/text/lexer.h>
#include <tc/ir/text/printer.h>
#include <tc/tools/common/input_names.h>

namespace tc {
namespace {

using Shape = std::optional<std::vector<Expr>>;

/// A given type without a shape says nothing about that.
bool agrees(const Declaration& given, const Parameter& parameter) {
  return spelling_of(given.type, given.shape) == spelling_of(parameter.type, given.shape ? parameter.shape : Shape());
}

}  // namespace

std::string declared_name(const std::string& text) {
  const Source source{"", text};
  return std::string(text::TokenCursor(source).peek().text);
}

Declarations read_types(Context& context, const OptionTexts& types, Declarations declarations) {
  std::map<std::string, std::string> spellings;
  for (const std::string& text : types.texts) {
    const Source source = types.source_of(text);
    parse_declaration(context, source, declarations);
    const std::string name = declared_name(text);
    const Declaration given = declarations.at(name);
    // An alias and its buffer are one memory, with one type.
    const std::string memory(conventions_of(context).memory_named(name));
    declarations[memory] = given;
    const std::string spelling = spelling_of(given.type, given.shape);
    if (const std::string& first = spellings.emplace(memory, spelling).first->second; first != spelling) {
      throw Error(fmt::format("'{}' is given two types, {} and {}", memory, first, spelling), {1, 1}, source);
    }
  }
  return declarations;
}

std::vector<std::string> without_handles(std::span<const std::string> types, std::span<const Program> programs) {
  std::vector<std::string> plain(types.begin(), types.end());
  if (std::ranges::none_of(types, [](const std::string& text) { return declared_name(text).starts_with('_'); })) {
    return plain;
  }
  InputNames names;
  for (const Program& program : programs) names.add(program);
  for (std::string& text : plain) {
    if (const std::string name = declared_name(text); names.is_handle(name)) text.erase(text.find(name), 1);
  }
  return plain;
}

void require_agreement(const Program& program, const Source& source, const OptionTexts& types,
                       const Declarations& declarations) {
  if (types.texts.empty()) return;
  const auto check_header = [&](const Stmt& stmt) {
    const auto* function = stmt.as<FunctionDef>();
    if (function == nullptr) return;
    for (const Parameter& parameter : function->parameters) {
      const auto given = declarations.find(parameter.name);
      if (given == declarations.end() || !is_known(parameter.type) || agrees(given->second, parameter)) continue;
      throw Error(fmt::format("this header declares '{}' as {}, and {} gives it {}", parameter.name,
                              spelling_of(parameter.type, parameter.shape), types.option,
                              spelling_of(given->second.type, given->second.shape)),
                  stmt.location, source);
    }
  };
  for (const Stmt& outer : program.stmts) walk(outer, check_header);
}

}  // namespace tc
