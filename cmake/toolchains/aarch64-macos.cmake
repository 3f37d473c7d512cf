# macOS on Arm, from the Clang, libc++ and system headers that Zig bundles. Programs cannot be run.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
set(CMAKE_C_COMPILER zig cc -target aarch64-macos.13.3)
set(CMAKE_CXX_COMPILER zig c++ -target aarch64-macos.13.3)
# CMake wants one, and calls it only to install.
set(CMAKE_INSTALL_NAME_TOOL unused CACHE STRING "")
