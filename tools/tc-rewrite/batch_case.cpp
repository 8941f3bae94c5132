#include <tc/tools/tc-rewrite/batch_case.h>

#include <fmt/core.h>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include <tc/ir/limits.h>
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

void add_types(Context& context, const json::object& query, Declarations& names) {
  const json::value* types = field(query, "types");
  if (types == nullptr) return;
  if (!types->is_object()) throw Error("'types' must be an object that maps names to types");
  for (const auto& [key, type] : types->get_object()) {
    const std::string name(key);
    names.erase(name);  // The line's own type wins over --type.
    parse_declaration(context, {"<types>", name + '=' + text_of(&type, "each value in 'types'")}, names);
  }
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
  Declarations names = read_declarations(context, request);
  add_types(context, query, names);
  Options options = read_options(context, request, names);
  add_assumptions(context, query, names, options);
  return {std::move(options), parse_expr(context, {"<expr>", text_of(field(query, "expr"), "'expr'")}, names)};
}

}  // namespace tc::cli
