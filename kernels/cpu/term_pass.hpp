#pragma once

// A term's points go tile by tile through the networks, the programs and back, in cache.

#include <new>

#include "kernels/cpu/network_tile.hpp"

namespace jetpinn::cpu::JETPINN_ISA {

/// The workspace holds, in this order: the tiles' descriptions, the registers, the results, and
/// each evaluation's table.
template <class Real>
class TermPass {
 public:
  using Lane = Simd<Real>;
  using Tile = NetworkTile<Real>;

  static std::size_t workspace_bytes(const math::TermView<Real>& term, int tile_vectors) {
    std::size_t vectors = description_vectors(term) + term.registers + term.results;
    for (int e = 0; e < term.evaluation_count; ++e) {
      vectors += Tile::table_vectors(term.evaluations[e], tile_vectors);
    }
    return vectors * sizeof(Lane);
  }

  static double run(const Pass<Real>& pass) {
    TermPass state(pass);
    double squares = 0;
    std::size_t left = pass.end_vector - pass.first_vector;
    for (std::size_t tiles = (left + pass.tile_vectors - 1) / pass.tile_vectors; tiles > 0;
         --tiles) {
      const std::size_t vectors = (left + tiles - 1) / tiles;
      squares += state.run_tile(pass.end_vector - left, static_cast<int>(vectors));
      left -= vectors;
    }
    return squares;
  }

  // What the interpreter reads and writes, for the current vector of points.
  Lane column(int index) const { return columns_[index * column_stride_ + vector_]; }
  Lane jet(int evaluation, int output, int component) const {
    return tiles_[evaluation].output(output, vector_)[component];
  }
  Lane seed(int result) const { return results_[result] * Lane(pass_.seed_scale); }
  void store_result(int result, Lane value) { results_[result] = value; }
  void store_adjoint(int evaluation, int output, int component, Lane value) {
    tiles_[evaluation].output_adjoint(output, vector_)[component] = value;
  }

 private:
  explicit TermPass(const Pass<Real>& pass)
      : pass_(pass),
        term_(*pass.term),
        tiles_(static_cast<Tile*>(pass.workspace)),
        registers_(static_cast<Lane*>(pass.workspace) + description_vectors(term_)),
        results_(registers_ + term_.registers),
        column_stride_((pass.points + Lane::kLanes - 1) / Lane::kLanes) {}

  static std::size_t description_vectors(const math::TermView<Real>& term) {
    return (term.evaluation_count * sizeof(Tile) + kAlignment - 1) / kAlignment * kAlignment /
           sizeof(Lane);
  }

  double run_tile(std::size_t first_vector, int vectors) {
    const bool backward = pass_.gradient != nullptr;
    columns_ = as_vectors(pass_.columns) + first_vector;
    Lane* table = results_ + term_.results;
    for (int e = 0; e < term_.evaluation_count; ++e) {
      const Tile* tile = new (tiles_ + e) Tile(term_.evaluations[e], pass_, table, vectors);
      table += Tile::table_vectors(term_.evaluations[e], vectors);
      tile->forward(columns_, column_stride_);
      if (backward) tile->clear_output_adjoints();
    }
    double squares = 0;
    for (vector_ = 0; vector_ < vectors; ++vector_) {
      interpret(term_.residual);
      squares += finish_results((first_vector + vector_) * Lane::kLanes);
      if (backward) interpret(term_.adjoint);
    }
    for (int e = 0; backward && e < term_.evaluation_count; ++e) tiles_[e].backward();
    return squares;
  }

  [[gnu::noinline]] void interpret(const math::ProgramView<Real>& program) {
    math::interpret(program, math::Strided<Lane>{registers_, 1}, *this);
  }

  /// Zeroes the padding's residuals, hands out the others, and returns the sum of their squares.
  double finish_results(std::size_t first_point) {
    const std::size_t left = pass_.points - first_point;
    const int valid = left < Lane::kLanes ? static_cast<int>(left) : Lane::kLanes;
    Vector<double, Lane::kLanes> squares{};
    for (int result = 0; result < term_.results; ++result) {
      auto& lanes = results_[result].raw;
      for (int i = valid; i < Lane::kLanes; ++i) lanes[i] = 0;
      const auto wide = __builtin_convertvector(lanes, Vector<double, Lane::kLanes>);
      squares += wide * wide;
      if (pass_.residuals == nullptr) continue;
      double* out = pass_.residuals + result * pass_.points + first_point;
      for (int i = 0; i < valid; ++i) out[i] = lanes[i];
    }
    return sum_lanes<double, Lane::kLanes>(squares);
  }

  const Pass<Real>& pass_;
  const math::TermView<Real>& term_;
  Tile* tiles_;
  Lane* registers_;
  Lane* results_;
  std::size_t column_stride_;
  const Lane* columns_ = nullptr;
  int vector_ = 0;
};

}  // namespace jetpinn::cpu::JETPINN_ISA
