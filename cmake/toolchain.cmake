if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "fedbandit needs g++ 16. scripts/build installs it, with the libraries.")
endif()

# No -ffast-math, which removes NaN checks, and no -march=native: one build runs on any CPU.
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
find_program(CMAKE_CXX_COMPILER_LAUNCHER ccache REQUIRED)

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
# Nothing reads errno or floating-point flags, and keeping them stops loops from being vectorised.
add_compile_options(-fno-math-errno -fno-trapping-math)
# Any part may mark a loop with `omp simd`. Only learner/kernels starts threads.
add_compile_options(-fopenmp-simd)
# In a unity build, g++ takes each source file for a header that others might include too.
add_compile_options(-Wno-subobject-linkage)
# The packages carry every library that the program names.
add_link_options(LINKER:--as-needed)

if(FEDBANDIT_SANITIZE)
  add_compile_options(-fsanitize=${FEDBANDIT_SANITIZE} -fno-sanitize-recover=all -O1 -g1)
  add_link_options(-fsanitize=${FEDBANDIT_SANITIZE})
  # TSan does not see Asio's fences, but does see the mutex that they only add to.
  add_compile_options(-Wno-tsan)
endif()
