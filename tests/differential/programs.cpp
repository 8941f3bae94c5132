// The generator of whole programs.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>
#include <utility>

#include <tc/tests/differential/expressions.h>

namespace tc::differential {
namespace {

enum class Form : std::uint8_t { Typed, Dump, DumpWithHeader };

constexpr const char* kBarrier = "__syncthreads()\n";

class ProgramWriter {
 public:
  explicit ProgramWriter(Choices& choices) : choices_(choices) {}

  Case write(bool has_barriers) && {
    made_.has_barriers = has_barriers;
    const std::size_t kind = choices_.below(8);
    const Form form = kind < 4 ? Form::Typed : kind < 6 ? Form::Dump : Form::DumpWithHeader;
    made_.is_dump = visible_.is_dump = form != Form::Typed;
    made_.no_alias = made_.is_dump && choices_.one_in(2);
    if (choices_.one_in(6)) made_.assumption = join({expr_.variable(Type::Int32), simple_bound()});
    visible_.allows_calls = choices_.one_in(3);
    visible_.buffers = {{"T", expr_.any_type(), {"8"}}, {"M", Type::Float32, {"S0", "S1"}},
                        {"W", Type::Int32, {"4", "8"}}, {"F", Type::Float32, {"8"}},
                        {"L", Type::Int64, {"8"}},      {"B", Type::Int32, {"8"}},
                        {"A", Type::Int32, {"8"}}};
    std::vector<Name> buffers = visible_.buffers;
    buffers.insert(buffers.end(),
                   {{"H", Type::UInt64, {"1"}}, {"O", Type::UInt64, {"64"}}, {"G", Type::Float32, {"64"}}});
    if (made_.is_dump) visible_.buffers.push_back({"A__reduce_init", Type::Int32, {"8"}});
    place_.writable = visible_.buffers;

    const std::string body = scoped([&] {
      if (has_barriers) return cooperating_threads();
      return choices_.one_in(6) ? threads() : block(3);
    });
    list_inputs(body, buffers);
    made_.text = header(form) + body + "\n";
    return std::move(made_);
  }

 private:
  /// What a statement may do here.
  struct Place {
    std::vector<Name> writable;
    /// Where trips run at once, the cell of `O` and `G` that belongs to this one.
    std::string own_cell;
    /// In a program with barriers: the name of the thread's index, and whether a loop over it is open.
    std::string thread;
    bool is_in_thread_loop = false;
  };

  void list_inputs(const std::string& body, const std::vector<Name>& buffers) {
    // An unknown call writes to A and F, and the shape of M needs its sizes.
    const std::string used = join(
        {body, " ", made_.assumption, mentions(body, "unknown") ? " A F" : "", mentions(body, "M") ? " S0 S1" : ""});
    for (const std::vector<Name>& names : {scalar_inputs(), buffers}) {
      for (const Name& name : names) {
        if (!mentions(used, name.name)) continue;
        made_.inputs.push_back(name);
        const bool is_inferred = !name.shape.empty() || name.type == Type::Int32 || name.name[0] == 'S';
        if (made_.is_dump && !is_inferred) made_.declared.push_back(name);
      }
    }
  }

  std::string header(Form form) const {
    if (form == Form::Dump) return {};
    std::vector<std::string> parameters;
    for (const Name& input : made_.inputs) {
      if (form == Form::Typed) {
        parameters.push_back(spell_type(input, " " + input.name));
      } else if (!input.shape.empty() || input.name[0] == 'S') {
        parameters.push_back((input.shape.empty() ? "" : "_") + input.name);
      }
    }
    return fmt::format("function test ({})\n", fmt::join(parameters, ", "));
  }

  template <class Make>
  std::string scoped(const Make& make) {
    const Visible outer = visible_;
    const Place outer_place = place_;
    std::string text = make();
    visible_ = outer;
    place_ = outer_place;
    return text;
  }

  void declare(const std::string& name, Type type) {
    std::erase_if(visible_.scalars, [&](const Name& other) { return other.name == name; });
    std::erase_if(visible_.digits, [&](const Digit& digit) { return mentions(digit.text, name); });
    visible_.scalars.push_back({name, type});
  }

  /// There are few names, so that they shadow each other and the parameters.
  std::string declare_index(Type type) {
    const bool is_narrow_name = (type == Type::Int32) != choices_.one_in(8);
    std::string name = is_narrow_name ? choices_.one_of({"i", "j", "x"}) : choices_.one_of({"k", "n", "k", "S2"});
    declare(name, type);
    return name;
  }

  Type index_type() { return choices_.one_in(3) ? Type::Int64 : Type::Int32; }
  std::string simple_bound() { return choices_.one_of({" >= 0", " < 8", " != 0", " > -2", " >= 1", " <= 1000"}); }
  void offer(std::string term) { visible_.terms.push_back(std::move(term)); }

  std::string statements(int depth) {
    constexpr int kMost = 4;
    std::string text;
    bool more = true;
    for (int count = 0; more && count < kMost; ++count) {
      text += choices_.part([&] {
        std::string next = choices_.part([&] { return statement(depth); });
        more = choices_.below(count == 0 ? 3 : 2) != 0;
        return next + "\n";
      });
    }
    return text;
  }

  /// It often ends with a store, so that what it declared and learned is put to use.
  std::string block(int depth) {
    return scoped([&] { return join({"{\n", statements(depth), choices_.one_in(2) ? observe() + "\n" : "", "}"}); });
  }

  std::string statement(int depth) {
    // clang-format off
    switch (choices_.below(depth <= 0 ? 10 : 31)) {
      case 0: case 1: case 2: return observe();
      case 3: case 4: case 5: case 6: return store();
      case 7: return let();
      case 8: return visible_.allows_calls ? expr_.call(1) : store();
      case 9: return choices_.one_in(2) ? assume() : local_buffer();
      case 10: case 11: case 12: return scoped([&] { return branch(depth); });
      case 13: case 14: return scoped([&] { return guard(depth); });
      case 15: case 16: return scoped([&] { return schedule_block(depth); });
      case 17: case 18: case 19: return scoped([&] { return plain_loop(depth); });
      case 20: case 21: return scoped([&] { return loop_that_may_not_run(depth); });
      case 22: case 23: case 24: return scoped([&] { return fused_loop(depth); });
      case 25: return scoped([&] { return far_loop(depth); });
      case 26: return scoped([&] { return poly_loop(depth); });
      case 27: case 28: case 29: return place_.own_cell.empty() ? scoped([&] { return stale_fact(depth); }) : store();
      default: return scoped([&] { return place_.own_cell.empty() ? parallel_loop(depth) : fused_loop(depth); });
    }
    // clang-format on
  }

  /// Folds a value into a checksum, where no later store hides it.
  std::string checksum(const std::string& value) const {
    const std::string sum = place_.own_cell.empty() ? "H[0]" : join({"O[", place_.own_cell, "]"});
    return fmt::format("{0} = uint64({0}) * 31ull + uint64({1})", sum, value);
  }

  std::string observe() { return checksum(choices_.one_in(3) ? expr_.condition(1) : expr_.index(2)); }

  std::string value_for(Type type) {
    return is_index(type) ? fmt::format("{}({})", type_name(type), expr_.index(2)) : expr_.typed(type, 2);
  }

  std::string store() {
    if (!place_.own_cell.empty() && (place_.writable.empty() || choices_.one_in(2))) {
      return join({"G[", place_.own_cell, "] = ", value_for(Type::Float32)});
    }
    const Name buffer = choices_.recent(place_.writable);
    return join({expr_.cell(buffer, 2), " = ", value_for(buffer.type)});
  }

  std::string let() {
    const Type type = choices_.one_in(4) ? expr_.any_type() : index_type();
    if (!is_index(type)) {
      const std::string value = expr_.typed(choices_.one_in(4) ? expr_.any_type() : type, 1);
      const std::string name = fmt::format("v{}", type_name(type));
      return fmt::format("{} {} = {}", type_name(type), name, value);
    }
    const std::string value = expr_.index(choices_.one_in(2) ? 2 : 0);
    const std::string name = declare_index(type);
    if (!mentions(value, "unknown")) offer(join({"(", name, " - ", value, ")"}));
    return fmt::format("{} {} = {}", type_name(type), name, value);
  }

  std::string assume() {
    const std::string fact = join({"(", expr_.index(0), simple_bound(), ")"});
    if (!mentions(fact, "unknown")) visible_.conditions.push_back(fact);
    return choices_.one_of({"assume ", "__builtin_assume"}) + fact;
  }

  /// Nothing that is written from here on mentions the buffer.
  void hide(const std::string& buffer) {
    for (std::vector<Name>* buffers : {&visible_.buffers, &place_.writable}) {
      std::erase_if(*buffers, [&](const Name& other) { return other.name == buffer; });
    }
    for (std::vector<std::string>* texts : {&visible_.terms, &visible_.conditions}) {
      std::erase_if(*texts, [&](const std::string& text) { return mentions(text, buffer); });
    }
  }

  /// It may hide the parameter `B`, and may have a cell that is written only under a condition.
  std::string local_buffer() {
    const Name local = {choices_.one_of({"t", "B"}), Type::Int32, {choices_.one_of({"1", "2", "8"})}};
    hide(local.name);
    const std::string first = expr_.index(1);
    const std::string fill =
        fmt::format("serial for (c, 0, {1}) {{\n{0}[c] = c + {2}\n}}", local.name, local.shape[0], first);
    if (choices_.one_in(4)) {
      const std::string written = join({"(", expr_.index_variable(), simple_bound(), ")"});
      offer(fmt::format("select({}, {}[0], 1)", written, local.name));
      return fmt::format("{}\nif {} {{\n{}\n}}", spell_type(local, " " + local.name), written, fill);
    }
    visible_.buffers.push_back(local);
    place_.writable.push_back(local);
    return join({spell_type(local, " " + local.name), "\n", fill});
  }

  std::string branch(int depth) {
    return join({"if (", expr_.condition(static_cast<int>(choices_.below(2))), ") ", block(depth - 1),
                 choices_.one_in(3) ? " else " + block(depth - 1) : ""});
  }

  /// A branch, with a term that is defined only inside it.
  std::string guard(int depth) {
    const std::string v = expr_.index_variable();
    const std::size_t kind = choices_.below(3);
    const std::string other = expr_.index_variable();
    const std::array tests = {v + " != 0", fmt::format("{0} >= 0 and {0} < 8", v),
                              fmt::format("{0} > -100 and {0} < 100", v)};
    const std::array terms = {join({"(", other, " / ", v, ")"}), join({"A[", v, "]"}), join({"(", v, " * 20000000)"})};
    offer(terms.at(kind));
    return join({"if (", tests.at(kind), ") ", block(depth - 1)});
  }

  /// Tests a cell, may change it, and tests it again: further on, or on the next trip of a loop.
  std::string stale_fact(int depth) {
    const std::string test = join({"(A[0]", choices_.one_of({" < 4", " >= 2", " != 0"}), ")"});
    visible_.conditions.push_back(test);
    const std::string name = made_.is_dump ? choices_.one_of({"A", "B", "B", "A__reduce_init"}) : "A";
    const std::string change =
        visible_.allows_calls && choices_.one_in(2) ? expr_.call(0) : join({name, "[0] = ", expr_.index_variable()});
    const std::string use = "H[0] = uint64(H[0]) * 31ull + uint64" + test;
    const std::string body =
        choices_.one_in(3) ? join({"serial for (c, 0, 2) {\n", use, "\n", change, "\n}"}) : join({change, "\n", use});
    return join({"if ", test, " {\n", body, "\n", choices_.one_in(2) ? block(depth - 1) : "", "\n}"});
  }

  std::string schedule_block(int depth) {
    const std::array types = {index_type(), index_type()};
    const auto value = [&](Type type) {
      if (!visible_.digits.empty() && choices_.one_in(2)) {
        return fmt::format("{}({})", type_name(type), choices_.recent(visible_.digits).text);
      }
      return fmt::format("{}({})", type_name(type), expr_.index(1));
    };
    std::string values = value(types[0]);
    const std::string second = choices_.one_in(2) ? value(types[1]) : "";
    std::string names = declare_index(types[0]);
    if (!second.empty()) {
      const std::string name = names == "i" ? "j" : "i";
      declare(name, types[1]);
      names += ", " + name;
      values += ", " + second;
    }
    return join({"ScheduleBlock(b) {\n", names, " = axis.bind(", values, ")\n", block(depth - 1), "\n}"});
  }

  std::string serial_loop(const std::string& name, const std::string& begin, const std::string& end, int depth) {
    return join({choices_.one_of({"serial ", "", "serial ", "unroll "}), "for (", name, ", ", begin, ", ", end, ") ",
                 block(depth - 1)});
  }

  /// Padding and clamps, at whose edges a loop's range can be split.
  void offer_edges(const std::string& name) {
    if (choices_.one_in(3)) return;
    const std::string edge = choices_.one_of({"1", "2", "3", "5", "S1", "y"});
    const std::array terms = {fmt::format("select({0} >= {1} and {0} - {1} < 8, A[{0} - {1}], 0)", name, edge),
                              fmt::format("A[min(max({} - {}, 0), 7)]", name, edge),
                              fmt::format("min({}, {})", name, edge), fmt::format("max({} - {}, 0)", name, edge)};
    offer(terms.at(choices_.below(terms.size())));
    visible_.conditions.push_back(join({"(", name, choices_.one_of({" < ", " >= ", " == "}), edge, ")"}));
  }

  std::string plain_loop(int depth) {
    const std::string begin = choices_.one_of({"0", "0", "0", "1", "-2"});
    const Type type = index_type();
    std::string end = choices_.one_of({"4", "8", "0", "1", "3", "S0", "S1"});
    const std::string extent = end;
    const bool is_computed = choices_.one_in(3);
    if (is_computed) end = join({"min(", expr_.index(1), ", 6)"});
    if (is_computed || type == Type::Int64 || end[0] == 'S') end = fmt::format("{}({})", type_name(type), end);
    const std::string name = declare_index(type);
    if (begin != "-2") visible_.digits.push_back({name, is_computed ? "6" : extent});
    offer_edges(name);
    return serial_loop(name, begin, end, depth);
  }

  /// It offers a term that no trip changes, and that is undefined where there is no trip.
  std::string loop_that_may_not_run(int depth) {
    const Type type = index_type();
    const std::string count = expr_.variable(type);
    const std::string other = expr_.index_variable();
    const std::string name = count == "c" ? "d" : "c";
    const std::array terms = {join({"(", other, " / ", count, ")"}), join({"A[min(", count, ", 8) - 1]"}),
                              join({"(", other, " % ", count, ")"}), join({"(2147483647 - ", count, ")"})};
    declare(name, type);
    visible_.digits.push_back({name, "4"});
    offer(terms.at(choices_.below(terms.size())));
    return serial_loop(name, "0", join({"min(", count, ", 4)"}), depth);
  }

  /// Returns the end of a loop in which `name` stands for two or three.
  std::string fuse(const std::string& name, Type type, const std::string& rows, const std::string& columns) {
    const bool floors = choices_.one_in(4);
    for (const auto& [form, extent] : {std::pair(floors ? "floordiv({}, {})" : "({} / {})", rows),
                                       std::pair(floors ? "floormod({}, {})" : "({} % {})", columns)}) {
      visible_.digits.push_back({fmt::format(fmt::runtime(form), name, columns), extent});
      offer(visible_.digits.back().text);
    }
    if (choices_.one_in(3)) offer(fmt::format("(({} / 2) % {})", name, columns));
    offer_edges(choices_.one_in(2) ? name : choices_.recent(visible_.digits).text);
    const std::string end = join({rows, " * ", columns, choices_.one_in(5) ? " - 1" : ""});
    return fmt::format("{}({})", type_name(type), end);
  }

  std::string fused_end(const std::string& name, Type type) {
    if (choices_.one_in(3)) return fuse(name, type, "S0", "S1");
    const std::string rows = choices_.one_of({"2", "3", "4", "S0"});
    return fuse(name, type, rows, choices_.one_of({"4", "2", "3", "8"}));
  }

  std::string fused_loop(int depth) {
    const Type type = choices_.one_in(2) ? Type::Int64 : Type::Int32;
    const std::string name = declare_index(type);
    const std::string end = fused_end(name, type);
    return serial_loop(name, choices_.one_in(8) ? "1" : "0", end, depth);
  }

  /// A few trips, which may lie at the limits of int32 or beyond them.
  std::string far_loop(int depth) {
    const Type type = choices_.one_in(3) ? Type::Int32 : Type::Int64;
    std::string begin = type == Type::Int32
                            ? choices_.one_of({"2147483643", "-2147483647", "-5"})
                            : choices_.one_of({"2147483646ll", "-2147483650ll", "4294967294ll", "1073741822ll"});
    if (choices_.one_in(2)) begin = expr_.variable(type);
    const std::string name = declare_index(type);
    offer(join({"(", name, choices_.one_of({" / 4)", " % 4)", " * 2ll)", " - 1)"})}));
    return serial_loop(name, begin, begin + " + 4", depth);
  }

  std::string poly_loop(int depth) {
    const std::string begin = choices_.one_of({"0", "1", "-2"});
    const std::string limit = join({"int32(min(", expr_.index_variable(), ", 6))"});
    const std::string name = mentions(limit, "i") ? "j" : "i";
    declare(name, Type::Int32);
    return join({"poly_for (", name, ", ", begin, ", (", name, choices_.one_of({" < ", " <= "}), limit, "), ",
                 choices_.one_of({"1", "2"}), ") ", block(depth - 1)});
  }

  /// From here on, trips run at once. Each writes only to its own cell and to its own local buffers.
  void start_sharing(std::string own_cell) {
    place_ = {.own_cell = std::move(own_cell)};
    visible_.allows_calls = false;
  }

  std::string parallel_loop(int depth) {
    const Type type = index_type();
    declare("p", type);
    start_sharing("p");
    return join(
        {choices_.one_of({"parallel", "vectorize[4]"}), " for (p, 0, ", fused_end("p", type), ") ", block(depth - 1)});
  }

  std::string threads() {
    made_.has_free_threads = made_.is_dump && choices_.one_in(2);
    const bool uses_axes = made_.has_free_threads || choices_.one_in(2);
    const std::string outer = uses_axes ? "blockIdx.x" : "p";
    const std::string inner = uses_axes ? "threadIdx.x" : "q";
    const std::string blocks = made_.has_free_threads ? "3" : choices_.one_of({"3", "S0"});
    declare(outer, blocks == "S0" ? Type::Int64 : Type::Int32);
    declare(inner, Type::Int32);
    visible_.digits = {{outer, blocks}, {inner, "4"}};
    start_sharing(join({"(", outer, " * 4 + ", inner, ")"}));
    offer(place_.own_cell);
    offer_edges(place_.own_cell);
    if (made_.has_free_threads) return block(2);
    return fmt::format(
        "{{\nthread_bind[blockIdx.x] for ({}, 0, {}) {{\nthread_bind[threadIdx.x] for ({}, 0, 4) {}\n}}\n}}", outer,
        blocks, inner, block(2));
  }

  /// Any thread may read any cell of the shared buffers `U` and `V`, except within an `exchange`. Either one thread
  /// loop holds all the steps, or each step has sibling loops of its own.
  std::string cooperating_threads() {
    const bool uses_axes = choices_.one_in(2);
    const std::string outer = uses_axes ? "blockIdx.x" : "p";
    const std::string inner = uses_axes ? "threadIdx.x" : "q";
    const std::string blocks = choices_.one_of({"1", "3", "S0"});
    declare(outer, blocks == "S0" ? Type::Int64 : Type::Int32);
    visible_.digits = {{outer, blocks}};
    start_sharing(join({"(", outer, " * 4 + ", inner, ")"}));
    place_.thread = inner;

    constexpr std::array kTypes = {Type::Int32, Type::Int64, Type::Float32};
    shared_ = {{"U", Type::Int32, {"4"}}, {"V", kTypes.at(choices_.below(kTypes.size())), {"4"}}};
    const auto body = [&] {
      const std::string fill = in_threads("4", [&] { return join({publish(shared_[0]), publish(shared_[1])}); });
      visible_.buffers.insert(visible_.buffers.end(), shared_.begin(), shared_.end());
      return join({fill, kBarrier, steps(2), read_shared()});
    };
    return fmt::format("{{\nthread_bind[blockIdx.x] for ({}, 0, {}) {{\nshared {}\nshared {}\n{}}}\n}}", outer, blocks,
                       spell_type(shared_[0], " U"), spell_type(shared_[1], " V"),
                       choices_.one_in(2) ? in_threads("4", body) : body());
  }

  /// Opens a thread loop, unless one is open.
  std::string in_threads(const std::string& extent, const std::function<std::string()>& make) {
    if (place_.is_in_thread_loop) return make();
    return scoped([&] {
      place_.is_in_thread_loop = true;
      declare(place_.thread, Type::Int32);
      visible_.digits.push_back({place_.thread, "4"});
      offer(place_.own_cell);
      offer_edges(place_.thread);
      return join({"thread_bind[threadIdx.x] for (", place_.thread, ", 0, ", extent, ") {\n", make(), "}\n"});
    });
  }

  /// What a short loop knows of the thread's index is false in its siblings.
  std::string sibling_extent() { return choices_.one_of({"4", "3", "4", "2", "1", "int32(min(S1, 4))"}); }

  std::string steps(int depth) {
    std::string text;
    for (std::size_t left = 1 + choices_.below(3); left > 0; --left) text += choices_.part([&] { return step(depth); });
    return text;
  }

  /// All threads of a block reach a step, or none does.
  std::string step(int depth) {
    // clang-format off
    switch (choices_.below(depth <= 0 ? 6 : 9)) {
      case 0: return read_shared();
      case 1: case 2: return exchange();
      case 3: case 4: return load_across_exchange();
      case 5: return in_threads(sibling_extent(), [&] { return statements(1); });
      case 6: return scoped([&] { return uniform_branch(depth); });
      default: return scoped([&] { return uniform_loop(depth); });
    }
    // clang-format on
  }

  std::string publish(const Name& buffer) {
    return join({buffer.name, "[", place_.thread, "] = ", value_for(buffer.type), "\n"});
  }

  /// The same few terms each time, so that they stand on both sides of a barrier.
  std::string read_shared() {
    return in_threads(sibling_extent(), [&] {
      const std::string term =
          choices_.one_of({"U[3 - {0}]", "(U[0] < 4)", "(U[({0} + 1) % 4] / 3)", "(U[1] / 3 + U[2] / 5)", "U[{0}]"});
      return join({checksum(fmt::format(fmt::runtime(term), place_.thread)), "\n", observe(), "\n"});
    });
  }

  /// Between two barriers, threads write their own cells of one shared buffer, and read none of its others.
  std::string exchange() {
    const Name buffer = shared_.at(choices_.one_in(3) ? 1 : 0);
    const auto write = [&] {
      hide(buffer.name);
      if (is_index(buffer.type)) offer(join({buffer.name, "[", place_.thread, "]"}));
      if (!choices_.one_in(3)) return publish(buffer);
      return join({"if (", expr_.condition(0), ") {\n", publish(buffer), "}\n"});
    };
    const auto writers = [&] { return scoped([&] { return in_threads(sibling_extent(), write); }); };
    return join({kBarrier, writers(), choices_.one_in(4) ? writers() : "", kBarrier});
  }

  /// The name keeps the old value of a cell that another thread then changes.
  std::string load_across_exchange() {
    const std::string cell = place_.is_in_thread_loop ? join({"U[3 - ", place_.thread, "]"}) : "U[1]";
    const std::string name = fmt::format("old{}", loads_kept_++);
    const std::string before = join({"int32 ", name, " = ", cell, "\n", exchange()});
    declare(name, Type::Int32);
    return before + in_threads(sibling_extent(), [&] { return checksum(join({name, " != ", cell})) + "\n"; });
  }

  /// A test of a shared cell holds only until the next exchange.
  std::string uniform_branch(int depth) {
    const std::string test = choices_.one_of({"(U[0] < 4)", "(U[0] < 4)", "(U[3] != 0)", "(S1 > 2)"});
    visible_.conditions.push_back(test);
    return join({"if ", test, " {\n", steps(depth - 1), in_threads("4", [&] { return checksum(test) + "\n"; }), "}\n"});
  }

  std::string uniform_loop(int depth) {
    const std::string name = fmt::format("r{}", depth);
    declare(name, Type::Int32);
    const std::string end =
        choices_.one_in(3) ? fuse(name, Type::Int32, "2", "2") : choices_.one_of({"2", "3", "1", "int32(min(S1, 3))"});
    offer_edges(name);
    return join({"serial for (", name, ", 0, ", end, ") {\n", read_shared(), steps(depth - 1), "}\n"});
  }

  std::vector<Name> shared_;
  int loads_kept_ = 0;
  Choices& choices_;
  Visible visible_;
  ExpressionWriter expr_{choices_, visible_};
  Place place_;
  Case made_;
};

}  // namespace

Case generate_program(Choices& choices) { return ProgramWriter(choices).write(false); }
Case generate_barrier_program(Choices& choices) { return ProgramWriter(choices).write(true); }

}  // namespace tc::differential
