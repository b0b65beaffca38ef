find_package(Catch2 3.16 REQUIRED)
enable_testing()
# Tests see the whole tree, but link only the parts that they are about.
include_directories(${PROJECT_SOURCE_DIR})

# Each folder is one program, so that work on one part rebuilds only its tests.
add_custom_target(tests)
function(add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} EXCLUDE_FROM_ALL ${sources})
  target_link_libraries(test_${folder} PRIVATE ${ARGN} Catch2::Catch2WithMain)
  # Catch2's macros are slow to optimise, and the code under test is built elsewhere.
  target_compile_options(test_${folder} PRIVATE -O0)
  set_target_properties(test_${folder} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  add_test(NAME ${folder} COMMAND test_${folder})
  add_dependencies(tests test_${folder})
endfunction()

add_tests(experts learner_merge common_json hwy::hwy)
add_tests(history service)
add_tests(input cli_replay ZLIB::ZLIB)
add_tests(learned learner_merge)
add_tests(learning learner_merge common_json common_wire)
add_tests(logs cli_evaluate node)
add_tests(net common_net OpenSSL::SSL)
add_tests(simulation coordinator node)
add_tests(storage storage RocksDB::rocksdb)
# The simulation's own code is a good part of its running time.
target_compile_options(test_simulation PRIVATE -O1)

add_custom_target(benchmarks)
file(GLOB benchmark_sources CONFIGURE_DEPENDS benchmarks/*.cpp)
foreach(source ${benchmark_sources})
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(bench_${name} PRIVATE cli_commands)
  add_dependencies(benchmarks bench_${name})
endforeach()

# scripts/fuzz builds these with clang. They are listed here so that the linter reads them.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_link_libraries(fuzz_sources PRIVATE cli_commands)
set_target_properties(fuzz_sources PROPERTIES UNITY_BUILD OFF)
