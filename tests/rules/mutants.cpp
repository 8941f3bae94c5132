#include <tc/tests/rules/mutants.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <sstream>
#include <string_view>

namespace tc {
namespace {

struct Token {
  std::size_t start;
  std::string text;
  /// The number of open parentheses around it.
  int depth;
};

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.'; }

std::size_t token_length(std::string_view rest) {
  if (is_in_word(rest[0])) return static_cast<std::size_t>(std::ranges::find_if_not(rest, is_in_word) - rest.begin());
  for (const std::string_view symbol : {"<=>", "=>", "<=", ">=", "==", "!=", "<<", ">>"}) {
    if (rest.starts_with(symbol)) return symbol.size();
  }
  return 1;
}

/// From the opening parenthesis of the variables on, so operator lists are included.
std::vector<Token> tokens_of(const std::string& statement) {
  std::vector<Token> tokens;
  int depth = 0;
  for (std::size_t at = statement.find('('); at < statement.size();) {
    const std::string text = statement.substr(at, token_length(std::string_view(statement).substr(at)));
    if (text == ")") --depth;
    if (text != " ") tokens.push_back({at, text, depth});
    if (text == "(") ++depth;
    at += text.size();
  }
  return tokens;
}

/// Close relatives, since a distant one is easy to refute.
std::vector<std::string> replacements_for(const std::string& token) {
  static const std::map<std::string, std::vector<std::string>> kRelatives = {{"+", {"-"}},
                                                                             {"-", {"+", ""}},
                                                                             {"*", {"+"}},
                                                                             {"/", {"%", "*"}},
                                                                             {"%", {"/"}},
                                                                             {"floordiv", {"floormod"}},
                                                                             {"floormod", {"floordiv"}},
                                                                             {"min", {"max"}},
                                                                             {"max", {"min"}},
                                                                             {"<", {"<="}},
                                                                             {"<=", {"<"}},
                                                                             {">", {">="}},
                                                                             {">=", {">"}},
                                                                             {"==", {"<=", "!="}},
                                                                             {"!=", {">=", "=="}},
                                                                             {"and", {"or"}},
                                                                             {"or", {"and"}},
                                                                             {"!", {""}},
                                                                             {"~", {"-"}},
                                                                             {"&", {"|"}},
                                                                             {"|", {"^"}},
                                                                             {"^", {"|"}},
                                                                             {"<<", {">>"}},
                                                                             {">>", {"<<"}},
                                                                             {"abs", {"-"}},
                                                                             {"true", {"false"}},
                                                                             {"false", {"true"}}};
  if (const auto found = kRelatives.find(token); found != kRelatives.end()) return found->second;
  if (std::isdigit(static_cast<unsigned char>(token[0])) == 0) return {};
  const std::string fraction = token.find('.') == std::string::npos ? "" : ".0";
  const long long number = std::stoll(token);
  return {std::to_string(number + 1) + fraction, std::to_string(number - 1) + fraction};
}

/// The same, for a name that is applied to arguments: the replacement takes in the opening parenthesis.
std::vector<std::string> replacements_for_call(const std::string& name) {
  if (name == "select") return {"select(!"};
  if (name == "int32" || name == "int64") return {"int16(", name + "(-", name + "(!"};
  if (name == "float32" || name == "float64") return {"float16("};
  return {};
}

/// `floordiv(a, b)` as `((a) / (b))`, and `floormod` likewise.
std::string truncating(std::string statement, const std::vector<Token>& tokens, std::size_t call) {
  const int depth = tokens[call].depth;
  const auto next = [&](std::string_view text, int at_depth) {
    return std::find_if(tokens.begin() + static_cast<std::ptrdiff_t>(call), tokens.end(),
                        [&](const Token& token) { return token.text == text && token.depth == at_depth; })
        ->start;
  };
  statement.insert(next(")", depth), ")");
  statement.replace(next(",", depth + 1), 1, tokens[call].text == "floordiv" ? ") / (" : ") % (");
  return statement.replace(tokens[call].start, tokens[call].text.size(), "(");
}

void add_dropped_conditions(const std::string& statement, const std::vector<Token>& tokens,
                            std::vector<std::string>& mutants) {
  const auto condition = std::ranges::find(tokens, "if", &Token::text);
  std::vector<Token> joints;
  std::copy_if(condition, tokens.end(), std::back_inserter(joints),
               [](const Token& token) { return token.text == "if" || (token.text == "and" && token.depth == 0); });
  for (std::size_t i = 0; i < joints.size(); ++i) {
    const bool is_last = i + 1 == joints.size();
    const std::string rest = is_last ? "" : joints[i].text + statement.substr(joints[i + 1].start + 3);
    mutants.push_back(statement.substr(0, joints[i].start) + rest);
  }
}

}  // namespace

std::vector<RuleText> split_rules(const Source& file) {
  std::vector<RuleText> rules;
  std::istringstream lines(file.text);
  bool in_statement = false;
  for (std::string line; std::getline(lines, line);) {
    line = line.substr(0, line.find("//"));
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent == std::string::npos) continue;
    line.erase(0, indent);
    if (indent == 0) rules.emplace_back();
    in_statement = indent == 0 || (in_statement && !line.starts_with("example ") && !line.starts_with("have "));
    if (in_statement) rules.back().statement += line + ' ';
    if (line.starts_with("have ")) rules.back().lemmas += line + ' ';
  }
  return rules;
}

std::vector<std::string> mutants_of(const std::string& statement) {
  const std::vector<Token> tokens = tokens_of(statement);
  std::vector<std::string> mutants;
  add_dropped_conditions(statement, tokens, mutants);
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const auto replace = [&](std::size_t length, const std::vector<std::string>& replacements) {
      for (const std::string& other : replacements)
        mutants.push_back(std::string(statement).replace(token.start, length, other));
    };
    replace(token.text.size(), replacements_for(token.text));
    if (i + 1 == tokens.size() || tokens[i + 1].text != "(") continue;
    replace(token.text.size() + 1, replacements_for_call(token.text));
    if (token.text == "floordiv" || token.text == "floormod") mutants.push_back(truncating(statement, tokens, i));
  }
  return mutants;
}

}  // namespace tc
