# cmake -S examples/cinn_pass -B /tmp/pass -DCMAKE_PREFIX_PATH=PREFIX && cmake --build /tmp/pass && /tmp/pass/cinn_pass
cmake_minimum_required(VERSION 3.16)
project(cinn-pass LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(tc-rewrite 0.1 REQUIRED)

add_executable(cinn_pass main.cpp simplify.cpp)
target_link_libraries(cinn_pass PRIVATE tc::core)
