# Other projects' licence notices, which must go with a binary that holds their code. Boost and stb
# ask for none.
set(notice_dir ${doc_dir}/third-party)

foreach(package libcli11-dev libfmt-dev librandom123-dev libtomlplusplus-dev nlohmann-json3-dev)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package}.txt
    DESTINATION ${notice_dir} COMPONENT runtime OPTIONAL)
endforeach()

if(NOT JETPINN_PYTHON)
  return()
endif()
set(in_wheel DESTINATION ${notice_dir} COMPONENT python EXCLUDE_FROM_ALL OPTIONAL)

# The module holds nanobind and its hash table, whose notice opens its header.
file(GLOB nanobind_licence ${nanobind_DIR}/../../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${nanobind_licence} RENAME nanobind.txt ${in_wheel})
install(FILES ${nanobind_DIR}/../ext/robin_map/include/tsl/robin_map.h ${in_wheel})

# auditwheel copies these into a wheel, but not their notices, which refer to the GNU licences.
foreach(package libcsv-dev libgfortran5 libopenblas-dev libquadmath0)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package}.txt ${in_wheel})
endforeach()
install(FILES /usr/share/common-licenses/GPL-3 /usr/share/common-licenses/LGPL-2.1 ${in_wheel})
