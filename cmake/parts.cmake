# add_part(FOLDER PUBLIC_LIBRARY... [PRIVATE LIBRARY...]) makes a library of the sources below
# FOLDER, named as the folder with `_` for `/`.
function(add_part folder)
  string(REPLACE / _ name ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})

  # The root of the tree is on no include path. A part has a root of its own, which holds only a
  # link to its folder, so a file can include no more than its part links.
  set(root ${PROJECT_BINARY_DIR}/parts/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${root}/${folder} SYMBOLIC)
  target_include_directories(${name} PUBLIC ${root})

  # Most compile time goes on library headers, so with CMAKE_UNITY_BUILD, which scripts/build sets,
  # each folder is compiled as one file. Highway's kernels include themselves and must stay apart,
  # as must the registry, which may not see how experts are constructed.
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  list(FILTER sources EXCLUDE REGEX "(kernels|registry)\\.cpp$")
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH parent)
    cmake_path(GET parent FILENAME group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
endfunction()
