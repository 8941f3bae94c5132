#include <tc/tools/python/native/shared_analyzer.h>

#include <string_view>
#include <unordered_set>
#include <utility>

#include <tc/ir/analysis/walk.h>
#include <tc/ir/transform/copier.h>

namespace tc::python {

std::vector<Expr> SharedAnalyzer::Session::in(const std::vector<Node>& nodes) const {
  std::vector<Expr> exprs;
  exprs.reserve(nodes.size());
  for (const Node& node : nodes) exprs.push_back(in(node));
  return exprs;
}

SharedAnalyzer::SharedAnalyzer(const Settings& settings)
    : rules_(settings.rules->rule_set()),
      options_(settings.options),
      session_(std::make_unique<Session>(rules_, options_)) {}

SharedAnalyzer::Fact SharedAnalyzer::enter(Analyzer& analyzer, std::vector<Expr> parts) {
  Fact fact{std::move(parts), {}};
  const std::vector<Expr>& given = fact.parts;
  if (given.size() == 1) {
    fact.assumption = analyzer.assume(given[0]);
  } else if (given.size() == 2) {
    analyzer.bind(given[0], given[1]);
  } else {
    analyzer.bind(given.at(0), given.at(1), given.at(2));
  }
  return fact;
}

std::uint64_t SharedAnalyzer::tell(const std::vector<Node>& parts) {
  return ask([&](Session& session) {
    facts_.emplace(next_number_, enter(session.analyzer, session.in(parts)));
    return next_number_++;
  });
}

void SharedAnalyzer::retract(std::uint64_t number) {
  const std::scoped_lock lock(mutex_);
  facts_.erase(number);
}

std::size_t SharedAnalyzer::size() {
  const std::scoped_lock lock(mutex_);
  return session_->tree->context.size() + facts_.size();
}

/// A binding may go if a later one hides it, and no fact that stays mentions its variable in between. Each name in a
/// fact that stays then means what it did.
void SharedAnalyzer::drop_hidden_bindings() {
  std::unordered_set<std::string_view> hidden;
  for (auto at = facts_.end(); at != facts_.begin();) {
    const auto& [parts, assumption] = (--at)->second;
    const std::size_t first_read = assumption ? 0 : 1;
    if (!assumption && !hidden.insert(parts[0].text()).second) {
      at = facts_.erase(at);
      continue;
    }
    for (const Expr e : parts_of({parts.data() + first_read, parts.size() - first_read})) hidden.erase(e.text());
  }
}

void SharedAnalyzer::make_room() {
  if (session_->tree->context.size() + ++calls_ <= room_) return;
  drop_hidden_bindings();
  auto session = std::make_unique<Session>(rules_, options_);
  std::map<std::uint64_t, Fact> facts;
  Copier copier(session->tree->context);
  for (const auto& [number, fact] : facts_) {
    std::vector<Expr> parts = fact.parts;
    copier.copy(parts);
    facts.emplace(number, enter(session->analyzer, std::move(parts)));
  }
  facts_ = std::move(facts);
  session_ = std::move(session);
  calls_ = 0;
  room_ = kUsualRoom + (2 * (session_->tree->context.size() + facts_.size()));
}

}  // namespace tc::python
