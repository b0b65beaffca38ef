find_package(absl REQUIRED)
find_package(Boost 1.81 REQUIRED)
find_package(CapnProto REQUIRED)
find_package(Eigen3 REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(RocksDB REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(packaged REQUIRED IMPORTED_TARGET
  libhwy liblz4 libxxhash prometheus-cpp-core tomlplusplus)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Linked statically, so that common/kernels/threads.cpp can set it up before it starts.
  set_property(TARGET OpenMP::OpenMP_CXX PROPERTY INTERFACE_LINK_LIBRARIES -l:libgomp.a)
endif()

add_library(fedbandit_libraries INTERFACE)
target_link_libraries(fedbandit_libraries INTERFACE
  absl::flat_hash_map absl::strings absl::time Boost::headers Eigen3::Eigen OpenMP::OpenMP_CXX
  OpenSSL::SSL PkgConfig::packaged simdjson::simdjson spdlog::spdlog Threads::Threads ZLIB::ZLIB)
# Only the experts' own loops start threads.
target_compile_definitions(fedbandit_libraries INTERFACE EIGEN_DONT_PARALLELIZE)

file(GLOB schemas CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/common/wire/*.capnp)
set(CAPNPC_SRC_PREFIX ${PROJECT_SOURCE_DIR})
set(CAPNPC_OUTPUT_DIR ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${CAPNPC_OUTPUT_DIR})
capnp_generate_cpp(schema_sources schema_headers ${schemas})
add_library(fedbandit_schema STATIC ${schema_sources})
target_include_directories(fedbandit_schema SYSTEM PUBLIC ${CAPNPC_OUTPUT_DIR})
target_link_libraries(fedbandit_schema PUBLIC CapnProto::capnp)
