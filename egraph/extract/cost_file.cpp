#include <tc/egraph/extract/cost_file.h>

#include <algorithm>
#include <array>
#include <set>

#include <tc/egraph/costs.h>
#include <tc/ir/definition.h>
#include <tc/ir/functions.h>
#include <tc/ir/support/suggestion.h>
#include <tc/ir/text/whole_number.h>

namespace tc {
namespace {

using egraph::CostTable;

struct Entry {
  std::string_view name;
  int CostTable::* member;
};

constexpr auto kEntries = std::to_array<Entry>({
    {"add", &CostTable::add},
    {"multiply", &CostTable::multiply},
    {"divide_by_constant", &CostTable::divide_by_constant},
    {"divide", &CostTable::divide},
    {"floor", &CostTable::floor},
    {"min_max", &CostTable::min_max},
    {"compare", &CostTable::compare},
    {"logic", &CostTable::logic},
    {"select", &CostTable::select},
    {"shift_left", &CostTable::shift_left},
    {"mask_by_constant", &CostTable::mask_by_constant},
    {"bitwise", &CostTable::bitwise},
    {"cast", &CostTable::cast},
    {"load", &CostTable::load},
    {"call", &CostTable::call},
    {"float_add", &CostTable::float_add},
    {"float_multiply", &CostTable::float_multiply},
    {"float_divide_by_constant", &CostTable::float_divide_by_constant},
    {"float_divide", &CostTable::float_divide},
    {"loop_weight", &CostTable::loop_weight},
});
static_assert(kEntries.size() * sizeof(int) == sizeof(CostTable));

// In the order of `Target`.
constexpr auto kTargets = std::to_array<std::string_view>({"generic", "cpu", "cuda"});

/// It multiplies the other costs.
constexpr int kGreatestLoopWeight = 100;

class CostReader {
 public:
  CostReader(const Source& source, std::vector<std::string_view> functions)
      : tokens_(source), functions_(std::move(functions)) {}

  Costs read() && {
    while (!tokens_.at_end()) {
      const text::Token& word = tokens_.expect_name("the name of a cost, 'base' or 'function'");
      if (word.text == "base") {
        read_base(word);
      } else if (word.text == "function") {
        read_function();
      } else {
        read_entry(word);
      }
    }
    return std::move(costs_);
  }

 private:
  void read_base(const text::Token& word) {
    note_given("'base'", word);
    const text::Token& name = tokens_.expect_name("generic, cpu or cuda");
    const auto found = std::ranges::find(kTargets, name.text);
    if (found == kTargets.end()) fail_unknown("table", name, kTargets, "; use generic, cpu or cuda");
    costs_.base = static_cast<Target>(found - kTargets.begin());
  }

  void read_function() {
    const text::Token& name = tokens_.expect_name("the name of a function");
    if (std::ranges::count(functions_, name.text) == 0) {
      fail_unknown("function", name, functions_, "; load the rule file that defines it");
    }
    note_given("function '" + std::string(name.text) + "'", name);
    costs_.functions.emplace(name.text, text::take_whole_number(tokens_, kGreatestCost));
  }

  void read_entry(const text::Token& name) {
    const auto entry = std::ranges::find(kEntries, name.text, &Entry::name);
    if (entry == kEntries.end()) fail_unknown_entry(name);
    note_given("'" + std::string(name.text) + "'", name);
    const bool is_weight = entry->member == &CostTable::loop_weight;
    costs_.entries.emplace_back(entry->member,
                                text::take_whole_number(tokens_, is_weight ? kGreatestLoopWeight : kGreatestCost));
  }

  void note_given(const std::string& what, const text::Token& name) {
    if (!given_.insert(what).second) tokens_.fail(what + " is given twice", name.location);
  }

  [[noreturn]] void fail_unknown_entry(const text::Token& name) const {
    if (std::ranges::count(functions_, name.text) != 0) {
      fail_unknown("cost", name, {}, "; write 'function " + std::string(name.text) + "'");
    }
    std::vector<std::string_view> names;
    std::string list;
    for (const Entry& entry : kEntries) {
      list.append(list.empty() ? "; the costs are " : ", ").append(names.emplace_back(entry.name));
    }
    fail_unknown("cost", name, names, list);
  }

  [[noreturn]] void fail_unknown(const std::string& kind, const text::Token& name,
                                 std::span<const std::string_view> known, const std::string& otherwise) const {
    const std::string guess = did_you_mean(name.text, known);
    tokens_.fail("unknown " + kind + " '" + std::string(name.text) + "'" + (guess.empty() ? otherwise : guess),
                 name.location);
  }

  text::TokenCursor tokens_;
  std::vector<std::string_view> functions_;
  std::set<std::string> given_;
  Costs costs_;
};

CostTable builtin_table(const Source& source) { return CostReader(source, {}).read().applied_to({}); }

}  // namespace

CostTable Costs::applied_to(CostTable table) const {
  for (const auto& [member, cost] : entries) table.*member = cost;
  return table;
}

const CostTable& CostTable::of(Target target) {
  static const std::array<CostTable, kTargets.size()> kTables = {
#include "embedded_costs.inc"
  };
  return kTables[static_cast<std::size_t>(target)];
}

std::shared_ptr<const Costs> parse_costs(const Source& source, const RuleSet& rules) {
  std::vector<std::string_view> functions;
  for (int i = 0; !is_rule_only(static_cast<Function>(i)); ++i)
    functions.push_back(function_info(static_cast<Function>(i)).name);
  for (const Rewrite& rewrite : rules.rewrites()) {
    if (is_defined_call(rewrite.left)) functions.emplace_back(Definition::of(rewrite.left).name);
  }
  return std::make_shared<const Costs>(CostReader(source, std::move(functions)).read());
}

}  // namespace tc
