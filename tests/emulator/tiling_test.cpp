// How work would spread over an H100, and that each version of the kernels is tested.

#include "backend/cuda/tiling.hpp"

#include "backend/cuda/cuda_backend.hpp"
#include "tests/backend/suite/comparison.hpp"
#include "tests/emulator/machine/emulator.hpp"

namespace jetpinn::backend::suite {
namespace {

using cuda::Fusion;
using network::Kind;

template <class Tiling>
Tiling on_gpu(const emulator::Gpu& emulated, Tiling (*tile)(const cuda::Workload&),
              const Case& problem, const std::vector<std::int64_t>& points, int real_bytes) {
  emulator::install(emulated);
  cudaDeviceProp gpu{};
  EXPECT_EQ(cudaGetDeviceProperties(&gpu, 0), cudaSuccess);
  return tile({cuda::ModelFacts(problem.model), points, real_bytes, gpu});
}

template <class Tiling>
Tiling on_h100(Tiling (*tile)(const cuda::Workload&), const Case& problem,
               const std::vector<std::int64_t>& points, int real_bytes = sizeof(float)) {
  return on_gpu({}, tile, problem, points, real_bytes);
}

TEST(CudaTiling, FewPointsSpreadOverAnH100) {
  const Case helmholtz =
      make_case("", {{{Kind::Gated, 50, 5}}}, {{{0}, {{1, 1}, true}}, {{0}, {}}});
  const cuda::FusedTiling tiling = on_h100(cuda::fused_tiling, helmholtz, {128, 512});
  EXPECT_EQ(tiling.fusion, Fusion::Plain);
  EXPECT_GE(tiling.terms[0].blocks + tiling.terms[1].blocks, 128);
  EXPECT_GE(tiling.terms[0].blocks * tiling.terms[0].layout.points, 128);
}

TEST(CudaTiling, ManyPointsTakeLargeTilesInOneWaveOfBlocks) {
  const Case burgers = make_case("", {{{Kind::Mlp, 20, 8}}}, {{{0}, {{1}, true}}, {{0}, {}}});
  for (const std::int64_t points : {10'000, 1'000'000}) {
    const cuda::FusedTiling tiling = on_h100(cuda::fused_tiling, burgers, {points, 100});
    EXPECT_EQ(tiling.fusion, Fusion::Plain);
    EXPECT_GE(tiling.terms[0].layout.points, 32);
    EXPECT_GE(tiling.terms[0].blocks, 240);
    EXPECT_LE(tiling.terms[0].blocks + tiling.terms[1].blocks, 2 * 132);
  }
}

TEST(CudaTiling, ALongRnnSpreadsOverAnH100WithItsWeightsInSharedMemory) {
  const Case allen_cahn = make_case("", {{recurrent(Kind::AntisymmetricRnn, 32), 1}},
                                    {{{0}, {{2}}, 0, 1, Staging::Mixed}}, {.stages = 101});
  for (const int real_bytes : {4, 8}) {
    const cuda::FusedTiling tiling = on_h100(cuda::fused_tiling, allen_cahn, {200}, real_bytes);
    EXPECT_EQ(tiling.shared.tile, 0);
    EXPECT_GT(tiling.shared.weights, 0);
    EXPECT_GT(tiling.shared.gradient, 0);
    EXPECT_EQ(tiling.terms[0].blocks, 100);
  }
  const cuda::JacobianTiling rows = on_h100(cuda::jacobian_tiling, allen_cahn, {2});
  EXPECT_EQ(rows.terms[0].blocks, 132) << "blocks share the stages of one tile";
  EXPECT_GT(rows.held_bytes, 0);
}

/// The row norms tell every row apart, and the product every column.
void record_with_jacobian(Backend& backend, const Case& problem, Record& record) {
  record_passes(backend, problem, record);
  const std::unique_ptr<Jacobian> jacobian = backend.make_jacobian();
  const Vector norms = jacobian->evaluate(kParameters);
  record.add("norms", norms);
  jacobian->form_gram(Vector(norms.size(), 1), Gram::OfColumns);
  record.add_by_layer("product", problem.model,
                      jacobian->transposed_times(random_vector(norms.size(), 1)));
}

void expect_right_in_every_order(const Case& problem, emulator::Gpu gpu) {
  using emulator::Order;
  const auto make = [&](const ir::Model& model) {
    emulator::install(gpu);
    return make_cuda_backend(model, ir::Precision::F64, Schedule::Fused);
  };
  for (const Order order : {Order::Forward, Order::Reverse, Order::Shuffled}) {
    gpu.order = order;
    expect_like_reference({"emulated", make}, problem, record_with_jacobian);
  }
}

TEST(CudaTiling, AnRnnIsRightHoweverLittleFitsInSharedMemory) {
  struct Expected {
    std::size_t shared_bytes;
    bool holds_tile;
    bool holds_weights;
    bool holds_gradient;
    bool holds_rows;
  };
  const Expected gpus[] = {{228 << 10, true, true, true, true},
                           {12 << 10, false, true, true, true},
                           {8 << 10, false, true, false, true},
                           {4 << 10, false, false, false, false}};
  const Case problem = make_case("RNN", {{recurrent(Kind::AntisymmetricRnn, 10), 1}},
                                 {{{0}, {{2}}, 5, 1, Staging::Mixed}, {{}, {}, 2}}, {.stages = 4});
  for (const Expected& expected : gpus) {
    SCOPED_TRACE(expected.shared_bytes);
    const emulator::Gpu gpu{.multiprocessors = 2,
                            .shared_per_multiprocessor = expected.shared_bytes};
    const cuda::FusedTiling tiling = on_gpu(gpu, cuda::fused_tiling, problem, {5, 2}, 8);
    EXPECT_EQ(tiling.shared.tile > 0, expected.holds_tile);
    EXPECT_EQ(tiling.shared.weights > 0, expected.holds_weights);
    EXPECT_EQ(tiling.shared.gradient > 0, expected.holds_gradient);
    EXPECT_EQ(on_gpu(gpu, cuda::jacobian_tiling, problem, {5, 2}, 8).held_bytes > 0,
              expected.holds_rows);
    expect_right_in_every_order(problem, gpu);
  }
}

// Several warps share a tile's stages. With two fields and an activated output layer, the programs
// also read and write rows that belong to other threads in the steps just before and after.
TEST(CudaTiling, WarpsWaitForEachOthersStages) {
  const NetworkShape two_fields{{Kind::Mlp, 3, 1}, 1, 2};
  Case fields =
      make_case("two fields", {two_fields}, {{{0}, {}, 7, 1, Staging::Mixed}}, {.stages = 6});
  fields.model.networks[0].operations.back().activation = math::Activation::Tanh;
  expect_right_in_every_order(fields, {.multiprocessors = 1});
}

}  // namespace
}  // namespace jetpinn::backend::suite
