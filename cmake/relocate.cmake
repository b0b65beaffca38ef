# The last step of an install: puts beside the program every library that it needs, glibc apart,
# and their licences. The folder can then be moved anywhere. package.cmake sets the variables.
set(root $ENV{DESTDIR}${CMAKE_INSTALL_PREFIX})

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${built} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^(ld-linux.*|lib(c|dl|m|pthread|resolv|rt))\\.so")
file(MAKE_DIRECTORY ${root}/lib/fedbandit)
foreach(library ${libraries})
  cmake_path(GET library FILENAME name)
  set(copy ${root}/lib/fedbandit/${name})
  # Unlike a copy, this leaves alone the file that a running server has mapped.
  execute_process(COMMAND ${strip} --strip-unneeded -o ${copy}.new ${library}
                  COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${copy}.new ${copy})
endforeach()

# The compiler writes the environment's path into whatever it links. Unlike RUNPATH, RPATH also
# serves the libraries' own needs, and comes before LD_LIBRARY_PATH.
execute_process(COMMAND ${strip} ${root}/bin/fedbandit COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND ${patchelf} --force-rpath --set-rpath $ORIGIN/../lib/fedbandit
                ${root}/bin/fedbandit COMMAND_ERROR_IS_FATAL ANY)

# Of the packages whose code is in those files, and then of the compiler's own libraries.
set(licences capnproto cli11 eigen fast_float fmt gflags libabseil libboost-headers libhwy libzlib
    lz4-c openssl prometheus-cpp rocksdb simdjson snappy spdlog tomlplusplus xxhash zstd)
list(TRANSFORM licences PREPEND ${environment}/licences/)
file(INSTALL ${licences} ${environment}/share/licenses/gcc MESSAGE_NEVER
     DESTINATION ${CMAKE_INSTALL_PREFIX}/share/doc/fedbandit/licences)
