#pragma once

#include <array>
#include <optional>

#include <tc/egraph/decide/ladder.h>
#include <tc/egraph/match/program.h>

namespace tc::egraph {

using Registers = std::array<Form, kRegisterCount>;

/// A rule's templates under the bindings of one match.
class Instance {
 public:
  Instance(EGraph& graph, Ladder& ladder, const MatchProgram& program, const Registers& registers)
      : graph_(graph), ladder_(ladder), program_(program), registers_(registers) {}

  /// For a constant template. Empty if it has no value that fits.
  std::optional<std::int64_t> constant(TemplateId id) const;

  /// Throws TooLarge if it has no normal form.
  Form build(TemplateId id);

  /// The value of an integer template, if it has the same one at every sample point.
  std::optional<std::int64_t> likely_value(TemplateId id);

  /// Every conjunct is glanced at before any is given nodes and a proof.
  bool condition_holds();

  /// After `condition_holds` has said no.
  TemplateId failed_conjunct() const { return last_conjunct_; }

  void sample(TemplateId id, Lanes& result);
  const MatchProgram& program() const { return program_; }
  const Form& value_in(Register source) const { return registers_[source]; }

  /// A variable's value. A rule that goes first may bind it to terms of a replaced sum, which are no longer atoms.
  Form binding(Register source) const {
    return program_.rewrite->goes_first ? graph_.flattened(registers_[source]) : registers_[source];
  }

 private:
  std::optional<bool> decide_cheaply(TemplateId id);

  EGraph& graph_;
  Ladder& ladder_;
  const MatchProgram& program_;
  const Registers& registers_;
  TemplateId last_conjunct_ = 0;
};

}  // namespace tc::egraph
