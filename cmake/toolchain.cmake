# No -ffast-math, which removes NaN checks, and no -march=native: one build runs on any CPU.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# Nothing reads errno or floating-point flags, and keeping them stops loops from being vectorised.
add_compile_options(-fno-math-errno -fno-trapping-math)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 reports overlapping copies in ordinary std::string concatenation.
  add_compile_options(-Wno-restrict)
  # TSan does not see Asio's fences, but does see the mutex that they only add to.
  add_compile_options($<$<STREQUAL:${FEDBANDIT_SANITIZE},thread>:-Wno-tsan>)
  # In a unity build it takes each source file for a header that others might include too.
  if(CMAKE_UNITY_BUILD)
    add_compile_options(-Wno-subobject-linkage)
  endif()
endif()
include_directories(${PROJECT_SOURCE_DIR})

if(FEDBANDIT_SANITIZE)
  add_compile_options(-fsanitize=${FEDBANDIT_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${FEDBANDIT_SANITIZE})
endif()

find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache)
if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
  unset(CMAKE_CXX_COMPILER_LAUNCHER CACHE)
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()
