#include <tc/ir/smt/verify/units.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace tc {
namespace {

using Units = std::vector<ProgramUnit>;

/// Moves the functions of `stmts` to `units`, and drops the wrappers that this leaves empty.
void take_functions(std::vector<Stmt>& stmts, const std::string& place, Units& units) {
  std::vector<Stmt> rest;
  for (Stmt& stmt : stmts) {
    if (const auto* function = stmt.as<FunctionDef>()) {
      units.push_back({.name = function->name, .place = place, .location = stmt.location});
      units.back().program.stmts.push_back(std::move(stmt));
      continue;
    }
    auto* wrapper = stmt.as<Wrapper>();
    if (Block* block = wrapper != nullptr ? &wrapper->body : stmt.as<Block>()) {
      take_functions(block->stmts, wrapper != nullptr ? place + wrapper->heading + '\n' : place, units);
      if (block->stmts.empty()) continue;
    }
    rest.push_back(std::move(stmt));
  }
  stmts = std::move(rest);
}

Units units_of(Program program) {
  Units units;
  take_functions(program.stmts, "", units);
  if (program.stmts.empty()) return units;
  const Location location = program.stmts.front().location;
  units.push_back({.program = std::move(program), .location = location});
  return units;
}

/// Gives each pair that lacks a second unit the first of `waiting` that has its name, and its place if `needs_place`.
void pair_by_name(bool needs_place, std::vector<UnitPair>& pairs, Units& waiting) {
  const auto key_of = [&](const ProgramUnit& unit) { return std::pair(unit.name, needs_place ? unit.place : ""); };
  std::multimap<std::pair<std::string, std::string>, std::size_t> positions;
  for (std::size_t i = 0; i < waiting.size(); ++i) positions.emplace(key_of(waiting[i]), i);
  for (UnitPair& pair : pairs) {
    const auto key = key_of(*pair.before);
    const auto found = positions.lower_bound(key);
    if (pair.after || found == positions.end() || found->first != key) continue;
    pair.after = std::exchange(waiting[found->second], {});
    positions.erase(found);
  }
  std::erase_if(waiting, [](const ProgramUnit& unit) { return unit.program.stmts.empty(); });
}

/// Whether `renamed` is `name` with something added, as `scale_fast` is `scale`.
bool recalls(const std::string& renamed, const std::string& name) {
  return !name.empty() && (renamed.starts_with(name) || renamed.ends_with(name));
}

void pair_renamed(std::vector<UnitPair>& pairs, Units& waiting) {
  std::vector<UnitPair*> open;
  std::set<std::string_view> kept_names;
  for (UnitPair& pair : pairs) {
    if (pair.after) {
      kept_names.insert(pair.before->name);
    } else {
      open.push_back(&pair);
    }
  }
  if (open.size() != waiting.size()) return;
  for (std::size_t i = 0; i < open.size(); ++i) {
    if (kept_names.contains(open[i]->before->name) || kept_names.contains(waiting[i].name)) return;
    const auto is_recalled = [&](const UnitPair* pair) { return recalls(waiting[i].name, pair->before->name); };
    if (!is_recalled(open[i]) && std::ranges::any_of(open, is_recalled)) return;
  }
  for (std::size_t i = 0; i < open.size(); ++i) open[i]->after = std::move(waiting[i]);
  waiting.clear();
}

}  // namespace

std::vector<UnitPair> pair_units(const Program& before, const Program& after) {
  std::vector<UnitPair> pairs;
  for (ProgramUnit& unit : units_of(before)) pairs.push_back({.before = std::move(unit)});
  Units waiting = units_of(after);
  for (const bool needs_place : {true, false}) pair_by_name(needs_place, pairs, waiting);
  pair_renamed(pairs, waiting);
  for (ProgramUnit& unit : waiting) pairs.push_back({.after = std::move(unit)});
  // Statements that were all dead leave nothing behind.
  for (UnitPair& pair : pairs) {
    if (!pair.after && pair.before->name.empty()) pair.after.emplace();
    if (!pair.before && pair.after->name.empty()) pair.before.emplace();
  }
  return pairs;
}

}  // namespace tc
