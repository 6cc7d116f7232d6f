#pragma once

#include <cstddef>

/// The target holds NaN from now until this thread has committed the copy and waited for it.
void __pipeline_memcpy_async(void* shared_target, const void* global_source, std::size_t bytes);
void __pipeline_commit();
void __pipeline_wait_prior(std::size_t prior);
