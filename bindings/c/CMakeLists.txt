# Installs the library as a CMake and a pkg-config package, and builds its examples.
# Build the library itself first, with `cargo build --release -p maniple-c`.
cmake_minimum_required(VERSION 3.16)

file(STRINGS include/maniple.h version REGEX "define MANIPLE_VERSION_STRING")
string(REGEX MATCH "[0-9]+[.][0-9]+[.][0-9]+" version "${version}")
project(maniple VERSION ${version} LANGUAGES C CXX)

set(MANIPLE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../../target/release" CACHE PATH "Where Cargo put the libraries")
option(MANIPLE_EXAMPLES "Build the examples" ON)
option(MANIPLE_TESTS "Build the tests and the benchmark, which need Linux" OFF)

include(cmake/manipleTargets.cmake)
if(NOT EXISTS "${MANIPLE_DIR}/${MANIPLE_STATIC_FILE}")
    message(FATAL_ERROR "${MANIPLE_DIR} has no ${MANIPLE_STATIC_FILE}. Run `cargo build --release -p maniple-c` first.")
endif()
maniple_add_targets("${CMAKE_CURRENT_SOURCE_DIR}/include" "${MANIPLE_DIR}" "${MANIPLE_DIR}")

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package "${CMAKE_INSTALL_LIBDIR}/cmake/maniple")
configure_package_config_file(cmake/manipleConfig.cmake.in manipleConfig.cmake INSTALL_DESTINATION "${package}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_BINDIR NO_CHECK_REQUIRED_COMPONENTS_MACRO)
# Structs only grow at their end, so a later library serves an earlier program.
write_basic_package_version_file(manipleConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

# The pkg-config file finds the rest from where it lies, so an installation can be moved.
file(RELATIVE_PATH include_from_lib "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM MANIPLE_SYSTEM_LIBRARIES PREPEND "-l" OUTPUT_VARIABLE system_flags)
list(JOIN system_flags " " system_flags)
string(REGEX REPLACE "[.]lib$" "" shared_name "${MANIPLE_IMPORT_FILE}")
if(NOT MSVC)
    set(shared_name maniple_c)
endif()
configure_file(cmake/maniple.pc.in maniple.pc @ONLY)

install(FILES include/maniple.h TYPE INCLUDE)
install(FILES "${MANIPLE_DIR}/${MANIPLE_STATIC_FILE}" TYPE LIB)
if(WIN32)
    install(PROGRAMS "${MANIPLE_DIR}/${MANIPLE_SHARED_FILE}" TYPE BIN)
    install(FILES "${MANIPLE_DIR}/${MANIPLE_IMPORT_FILE}" TYPE LIB)
else()
    install(PROGRAMS "${MANIPLE_DIR}/${MANIPLE_SHARED_FILE}" TYPE LIB)
endif()
install(FILES cmake/manipleTargets.cmake "${PROJECT_BINARY_DIR}/manipleConfig.cmake"
    "${PROJECT_BINARY_DIR}/manipleConfigVersion.cmake" DESTINATION "${package}")
install(FILES "${PROJECT_BINARY_DIR}/maniple.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
install(FILES ../../LICENSE-APACHE ../../LICENSE-MIT TYPE DOC)

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)

function(add_program name source library)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE maniple::${library})
    if(WIN32 AND library STREQUAL "shared")
        add_custom_command(TARGET ${name} POST_BUILD COMMAND "${CMAKE_COMMAND}" -E copy_if_different
            $<TARGET_FILE:maniple::shared> $<TARGET_FILE_DIR:${name}>)
    endif()
endfunction()

if(MANIPLE_EXAMPLES)
    add_program(scene_c examples/scene.c static)
    add_program(scene_cpp examples/scene.cpp shared)
    add_program(siege_c examples/siege.c shared)
    add_program(siege_cpp examples/siege.cpp shared)
endif()

if(MANIPLE_TESTS)
    foreach(name interface defaults aims host_code reads replicas patches)
        add_program(${name} tests/${name}.c shared)
    endforeach()
    add_program(damage_host ../benchmark/host.c shared)
    # It loads the library itself, and fails if it ends with memory that nothing points to.
    add_executable(threads tests/threads.c)
    target_include_directories(threads PRIVATE include)
    target_link_libraries(threads PRIVATE ${CMAKE_DL_LIBS} pthread -fsanitize=leak)
endif()
