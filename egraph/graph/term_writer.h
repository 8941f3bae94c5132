#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <utility>
#include <vector>

#include <tc/egraph/graph/loader.h>
#include <tc/ir/context.h>

namespace tc::egraph {

/// Writes classes as expressions that have their value in the total meaning. They are not checked for safety, so they
/// serve questions and messages and never output. It adds nothing to the graph, and is of no use after a merge.
class TermWriter {
 public:
  enum class Style : std::uint8_t {
    /// As each class was first made, with every integer an int64. This keeps what facts say of constant classes.
    ForZ3,
    /// As each class stands now.
    ForPeople,
  };

  TermWriter(Context& context, const EGraph& graph, const Loader& loader, Style style)
      : context_(context), graph_(graph), loader_(loader), style_(style) {}

  Expr of_class(ClassId id);
  Expr of_node(const Node& node);
  Expr of_form(const Form& form);

  /// The variables and loads spelled so far, in that order.
  const std::vector<std::pair<Expr, ClassId>>& leaves() const { return leaves_; }

 private:
  Expr of_test(Op op, ClassId tested);
  Expr of_terms(const Form& form, int sign, Expr sum);
  Expr number_of_uint64(Expr value);
  Expr plus(Expr sum, Wide constant);
  Expr integer(std::int64_t value);

  Context& context_;
  const EGraph& graph_;
  const Loader& loader_;
  Style style_;
  /// Null while the class is being spelled.
  boost::unordered_flat_map<ClassId, Expr> spelled_;
  std::vector<std::pair<Expr, ClassId>> leaves_;
};

}  // namespace tc::egraph
