# environment.yml pins the exact versions.

# Its hash tables are not used: they change shape under a sanitizer, and its library does not.
find_package(absl 20260526 REQUIRED)
find_package(Boost 1.91 REQUIRED CONFIG)
find_package(CapnProto 1.5 REQUIRED)
find_package(CLI11 2.7 REQUIRED)
find_package(Eigen3 5.0 REQUIRED)
find_package(FastFloat 8.1 REQUIRED)
find_package(hwy 1.4 REQUIRED)
find_package(OpenMP REQUIRED)
find_package(OpenSSL 3.6 REQUIRED)
find_package(prometheus-cpp 1.3 REQUIRED)
find_package(RocksDB 11.8 REQUIRED)  # Finds LZ4 too.
find_package(simdjson 4.6 REQUIRED)
find_package(spdlog 1.17 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(ZLIB 1.3 REQUIRED)

# xxHash comes with no CMake package.
find_library(XXHASH libxxhash.a REQUIRED)
add_library(xxHash::xxhash STATIC IMPORTED)
set_property(TARGET xxHash::xxhash PROPERTY IMPORTED_LOCATION ${XXHASH})

# Linked statically, so that learner/kernels/threads.cpp can set it up before it starts.
set_property(TARGET OpenMP::OpenMP_CXX PROPERTY INTERFACE_LINK_LIBRARIES -l:libgomp.a pthread dl)

target_compile_definitions(Boost::headers INTERFACE BOOST_ASIO_NO_DEPRECATED)
# Each instruction set takes seconds to compile, so the kernels are built for SSE2, SSE4, AVX2 and
# AVX-512 alone. Arm's scalable vectors cannot be kept in arrays.
target_compile_definitions(hwy::hwy INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE)")

file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/common/wire/*.capnp)
set(CAPNPC_SRC_PREFIX ${PROJECT_SOURCE_DIR})
set(CAPNPC_OUTPUT_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${CAPNPC_OUTPUT_DIR})
capnp_generate_cpp(schema_sources schema_headers ${schemas})
add_library(schemas STATIC ${schema_sources})
set_target_properties(schemas PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(schemas SYSTEM PUBLIC ${CAPNPC_OUTPUT_DIR})
target_link_libraries(schemas PUBLIC CapnProto::capnp)
