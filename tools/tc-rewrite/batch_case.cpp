#include <tc/tools/tc-rewrite/batch_case.h>

#include <fmt/core.h>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <tc/ir/support/limits.h>
#include <tc/ir/support/suggestion.h>
#include <tc/tools/tc-rewrite/inputs.h>

namespace tc::cli {
namespace {

namespace json = boost::json;

json::object parse_query(std::string_view line) {
  if (line.size() > kMaxSourceBytes)
    throw Error("the line is longer than the limit of " + describe_bytes(kMaxSourceBytes));
  json::error_code problem;
  json::value query = json::parse(line, problem);
  if (problem == json::error::too_deep) {
    throw Error(fmt::format("the JSON nests more than {} levels deep", json::parse_options().max_depth));
  }
  if (problem) throw Error("the line is not JSON: " + problem.message());
  if (!query.is_object()) throw Error("the line is not a JSON object");
  return std::move(query.get_object());
}

/// Null stands for a field that is left out, too.
const json::value* field(const json::object& query, std::string_view name) {
  const json::value* value = query.if_contains(name);
  return value == nullptr || value->is_null() ? nullptr : value;
}

/// The field that an unknown `key` was meant to be, or nothing. Beside that field, only a value of the same form shows
/// a slip: a line may well have an `expr` and an `exp` for the expected result.
std::string_view intended_field(const json::object& query, std::string_view key, const json::value& value) {
  const auto lacks = [&](std::string_view name) { return !query.contains(name); };
  if (are_equal_but_for_case(key, "id") && lacks("id")) return "id";
  if ((is_slip_for(key, "expr") || is_slip_for(key, "expression")) && lacks("expr")) return "expr";
  if ((is_slip_for(key, "types") || key == "dtype") && (lacks("types") || value.is_object())) return "types";
  const bool is_like_assume = is_slip_for(key, "assume") || is_slip_for(key, "assumptions") || key == "assuming";
  return is_like_assume && (lacks("assume") || value.is_array()) ? "assume" : "";
}

void reject_misspelled_fields(const json::object& query) {
  for (const auto& [key, value] : query) {
    if (key == "id" || key == "expr" || key == "types" || key == "assume") continue;
    if (const std::string_view intended = intended_field(query, key, value); !intended.empty()) {
      throw Error(fmt::format("there is no field '{}'; did you mean '{}'?", std::string_view(key), intended));
    }
  }
}

std::string text_of(const json::value* value, std::string_view what) {
  if (value == nullptr || !value->is_string()) throw Error(fmt::format("{} must be a string", what));
  return std::string(value->get_string());
}

/// `1e999` is read as an infinity, which JSON cannot spell.
std::string id_text(const json::value& id) {
  std::string text = json::serialize(id);
  json::error_code problem;
  json::parse(text, problem);
  if (problem) throw Error("'id' holds a number that is too large");
  return text;
}

/// Returns each as `NAME=TYPE`.
std::vector<std::string> add_types(Context& context, const json::object& query, Declarations& names) {
  std::vector<std::string> texts;
  const json::value* types = field(query, "types");
  if (types == nullptr) return texts;
  if (!types->is_object()) throw Error("'types' must be an object that maps names to types");
  for (const auto& [key, type] : types->get_object()) {
    const std::string name(key);
    names.erase(name);  // The line's own type wins over --type.
    texts.push_back(name + '=' + text_of(&type, "each value in 'types'"));
    parse_declaration(context, {"<types>", texts.back()}, names);
  }
  return texts;
}

void add_assumptions(Context& context, const json::object& query, const Declarations& names, Options& options) {
  const json::value* assumptions = field(query, "assume");
  if (assumptions == nullptr) return;
  if (!assumptions->is_array()) throw Error("'assume' must be an array of predicates");
  for (const json::value& text : assumptions->get_array()) {
    options.assumptions.push_back(read_assumption(context, {"<assume>", text_of(&text, "each 'assume'")}, names));
  }
}

}  // namespace

BatchCase read_batch_case(Context& context, std::string_view line, const Request& request, std::string& id) {
  const json::object query = parse_query(line);
  if (const json::value* given = field(query, "id")) id = id_text(*given);
  reject_misspelled_fields(query);
  Declarations names = read_types(context, request.type_texts(), request.functions);
  const std::vector<std::string> types = add_types(context, query, names);
  Options options = with_assumptions(context, request.options, request.assumption_texts(), names);
  add_assumptions(context, query, names, options);
  const Expr expr = parse_expr(context, {"<expr>", text_of(field(query, "expr"), "'expr'")}, names);
  OptionUse use({"types", types}, {});
  use.add(expr, names, options.assumptions);
  use.reject_misspelled_types();
  return {std::move(options), expr, std::move(names)};
}

}  // namespace tc::cli
