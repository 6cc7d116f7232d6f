#pragma once

#include <string>
#include <vector>

#include "ir/model.hpp"

namespace jetpinn::network {

inline constexpr int kInputs = 0;  // as an operand

/// A matrix and a bias among the weights, which any number of operations may use.
struct Affine {
  int width = 0;
  int weights = 0;
  int bias = math::kNoBias;
};

/// The standard deviations of a layer's first weights and biases.
struct Spread {
  double weights = 0;
  double bias = 0;
};

/// Appends networks to a model. The methods named after operations return the value produced.
class Builder {
 public:
  /// `prefix` goes before the names that users see.
  void begin_network(int inputs, std::string prefix);
  void add_output(int value) { network().output_values.push_back(value); }
  int width_of(int value) { return network().width_of(value); }

  /// New parameters, valid until the next ones.
  ir::Tensor& tensor(const std::string& layer, const std::string& part,
                     std::vector<std::int64_t> shape, double deviation);
  Affine affine(const std::string& layer, int width, int fan_in, Spread spread);
  /// The last layer, whose `copies` blocks of `fields` rows start alike.
  Affine readout(int fields, int copies, int fan_in, double deviation);
  /// These return where the new weights start.
  int antisymmetric(const std::string& layer, int size, double gamma, double deviation);
  int constants(const std::vector<double>& values);

  int dense(const Affine& affine, std::vector<int> operands, math::Activation activation);
  int embed(const Affine& affine, int plain);
  int blend(int gate, int closed, int open);
  int add(double factor, std::vector<int> operands);

  ir::Model finish();

 private:
  ir::Network& network() { return model_.networks.back(); }
  int append(ir::Operation operation);
  void check_room(std::int64_t count) const;

  ir::Model model_;
  std::string prefix_;
};

}  // namespace jetpinn::network
