#include <tc/ir/smt/verify/names.h>

#include <tc/ir/text/printer.h>

namespace tc::smt {
namespace {

constexpr char kNumberMark = '\x02';
constexpr char kVersionMark = '\x03';

}  // namespace

std::string numbered(std::string_view name, std::size_t number) {
  return std::string(name) + kNumberMark + std::to_string(number);
}

std::string versioned(std::string_view buffer, std::size_t version) {
  return std::string(buffer) + kVersionMark + std::to_string(version);
}

std::string_view without_version(std::string_view name) { return name.substr(0, name.find(kVersionMark)); }

std::string unmarked(std::string_view text) {
  std::string plain;
  bool is_in_mark = false;
  for (const char letter : text) {
    is_in_mark = letter == kNumberMark || letter == kVersionMark || (is_in_mark && letter >= '0' && letter <= '9');
    if (!is_in_mark) plain += letter;
  }
  return plain;
}

std::string shown(Expr e) { return unmarked(abridged(e)); }

}  // namespace tc::smt
