# The C and C++ examples. Build the library first, with `cargo build --release -p maniple-c`.
cmake_minimum_required(VERSION 3.16)
project(maniple_examples C CXX)

set(MANIPLE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../../target/release" CACHE PATH "Where Cargo put the libraries")
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
find_package(Threads REQUIRED)

add_library(maniple_static INTERFACE)
target_include_directories(maniple_static INTERFACE include)
target_link_libraries(maniple_static INTERFACE
    "${MANIPLE_DIR}/${CMAKE_STATIC_LIBRARY_PREFIX}maniple_c${CMAKE_STATIC_LIBRARY_SUFFIX}"
    Threads::Threads ${CMAKE_DL_LIBS} $<$<BOOL:${UNIX}>:m>)

add_library(maniple_shared INTERFACE)
target_include_directories(maniple_shared INTERFACE include)
target_link_directories(maniple_shared INTERFACE "${MANIPLE_DIR}")
target_link_libraries(maniple_shared INTERFACE maniple_c Threads::Threads)

add_executable(scene_c examples/scene.c)
target_link_libraries(scene_c maniple_static)

add_executable(scene_cpp examples/scene.cpp)
target_link_libraries(scene_cpp maniple_shared)

if(UNIX)
    add_executable(interface tests/interface.c)
    target_link_libraries(interface maniple_shared)
    add_executable(defaults tests/defaults.c)
    target_link_libraries(defaults maniple_shared)
    add_executable(damage_host ../benchmark/host.c)
    target_link_libraries(damage_host maniple_static)
endif()
