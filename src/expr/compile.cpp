#include "expr/compile.hpp"

#include <map>

namespace jetpinn::expr {
namespace {

/// Gives each value a register from when it is computed until its last use.
class Registers {
 public:
  void expect_use(Id id) { ++values_[id].uses; }

  int define(Id id) {
    if (free_.empty()) free_.push_back(count_++);
    values_.at(id).home = free_.back();
    free_.pop_back();
    return values_.at(id).home;
  }

  int use(Id id) {
    Entry& entry = values_.at(id);
    if (--entry.uses == 0) free_.push_back(entry.home);
    return entry.home;
  }

  int count() const { return count_; }

 private:
  struct Entry {
    int uses = 0;
    int home = 0;
  };

  std::unordered_map<Id, Entry> values_;
  std::vector<int> free_;
  int count_ = 0;
};

math::Instruction instruction_for(const Node& node, Registers& registers, ir::Program& program) {
  std::array<int, 3> arguments = node.arguments;
  Opcode opcode = node.opcode;
  if (node.kind == Node::Kind::Constant) {
    arguments[0] = static_cast<int>(program.constants.size());
    program.constants.push_back(node.value);
  }
  if (node.kind == Node::Kind::Coordinate) opcode = Opcode::Column;
  if (node.kind == Node::Kind::Component) opcode = Opcode::Jet;
  if (node.kind == Node::Kind::Seed) opcode = Opcode::Seed;
  for (int i = 0; i < node.arity(); ++i) arguments[i] = registers.use(arguments[i]);
  return {opcode, 0, arguments[0], arguments[1], arguments[2]};
}

}  // namespace

std::vector<Output> as_results(const std::vector<Id>& ids) {
  std::vector<Output> outputs;
  outputs.reserve(ids.size());
  for (int i = 0; i < std::ssize(ids); ++i) {
    outputs.push_back({ids[i], {Opcode::StoreResult, 0, i, 0, 0}});
  }
  return outputs;
}

ir::Program compile(const Graph& graph, const std::vector<Output>& outputs,
                    const std::unordered_map<Id, int>& columns) {
  Registers registers;
  std::vector<Id> roots;
  std::multimap<Id, math::Instruction> stores;
  for (const Output& output : outputs) {
    roots.push_back(output.id);
    stores.emplace(output.id, output.store);
    registers.expect_use(output.id);
  }
  const auto is_column = [&](Id id) { return columns.contains(id); };
  const std::vector<Id> order = graph.postorder(roots, is_column);
  for (const Id id : order) {
    if (is_column(id)) continue;
    for (int i = 0; i < graph[id].arity(); ++i) registers.expect_use(graph[id].arguments[i]);
  }

  ir::Program program;
  for (const Id id : order) {
    program.code.push_back(is_column(id)
                               ? math::Instruction{Opcode::Column, 0, columns.at(id), 0, 0}
                               : instruction_for(graph[id], registers, program));
    program.code.back().target = registers.define(id);
    for (auto store = stores.lower_bound(id); store != stores.upper_bound(id); ++store) {
      program.code.push_back(store->second);
      program.code.back().target = registers.use(id);
    }
  }
  program.registers = registers.count();
  return program;
}

ir::Program compile_fixed(const Graph& graph, const std::vector<Id>& results) {
  return compile(graph, as_results(results), {});
}

}  // namespace jetpinn::expr
