#include "backend/cpu/blas.hpp"

#include <cblas.h>
#include <semaphore.h>

#include <algorithm>
#include <mutex>

#include "backend/cpu/cpu_backend.hpp"

namespace jetpinn::backend {

std::string describe_blas() {
  static const std::string config = openblas_get_config();  // each call rewrites one buffer
  return config;
}

namespace {

template <class Real, auto Product>
void row_major_gemm(bool transpose_a, bool transpose_b, int m, int n, int k, const Real* a, int lda,
                    const Real* b, int ldb, bool accumulate, Real* c, int ldc) {
  const BlasTurn turn;
  Product(CblasRowMajor, transpose_a ? CblasTrans : CblasNoTrans,
          transpose_b ? CblasTrans : CblasNoTrans, m, n, k, 1, a, lda, b, ldb, accumulate ? 1 : 0,
          c, ldc);
}

// OpenBLAS's thread count belongs to the process, so the last user hands it back.
std::mutex blas_mutex;
int serial_blas_users = 0;
int former_blas_threads = 1;

sem_t& free_blas_turns() {
  static sem_t turns;
  [[maybe_unused]] static const int once = sem_init(&turns, 0, BlasTurn::most());
  return turns;
}

}  // namespace

template <>
cpu::Gemm<float> blas_gemm() {
  return row_major_gemm<float, cblas_sgemm>;
}

template <>
cpu::Gemm<double> blas_gemm() {
  return row_major_gemm<double, cblas_dgemm>;
}

SerialBlas::SerialBlas() {
  const std::lock_guard lock(blas_mutex);
  if (serial_blas_users++ > 0) return;
  former_blas_threads = openblas_get_num_threads();
  openblas_set_num_threads(1);
}

SerialBlas::~SerialBlas() {
  const std::lock_guard lock(blas_mutex);
  if (--serial_blas_users == 0) openblas_set_num_threads(former_blas_threads);
}

// There are twice MAX_THREADS buffers and at least 50, and OpenBLAS's own threads keep up to half.
int BlasTurn::most() {
  constexpr int kFewest = 25;
  constexpr std::string_view kKey = "MAX_THREADS=";
  const std::string config = describe_blas();
  const std::size_t at = config.find(kKey);  // a serial build has none
  if (at == std::string::npos) return kFewest;
  return std::max(kFewest, std::stoi(config.substr(at + kKey.size())));
}

BlasTurn::BlasTurn() {
  while (sem_wait(&free_blas_turns()) != 0) continue;  // a signal interrupted the wait
}

BlasTurn::~BlasTurn() { sem_post(&free_blas_turns()); }

}  // namespace jetpinn::backend
