jetpinn_module(ir ir)
jetpinn_module(io io Boost::headers fmt::fmt nlohmann_json::nlohmann_json jetpinn_deps::csv)
jetpinn_module(expr expr jetpinn_ir Boost::headers fmt::fmt)
jetpinn_module(geometry geometry jetpinn_expr jetpinn_io Boost::headers jetpinn_deps::random123)
jetpinn_module(network network jetpinn_ir Boost::headers)
jetpinn_module(problem problem
  jetpinn_geometry jetpinn_network jetpinn_io tomlplusplus::tomlplusplus)

jetpinn_module(backend backend jetpinn_ir)
jetpinn_module(reference backend/reference jetpinn_ir)
jetpinn_module(cpu backend/cpu
  jetpinn_backend jetpinn_io jetpinn_cpu_kernels Threads::Threads jetpinn_deps::openblas)
add_subdirectory(backend/cuda)
add_subdirectory(mpi)
jetpinn_module(shared backend/shared jetpinn_backend jetpinn_mpi)
jetpinn_module(train train jetpinn_ir jetpinn_io)

add_subdirectory(report)
add_subdirectory(solve)
add_subdirectory(capi)
add_subdirectory(jets)
add_subdirectory(cli)
