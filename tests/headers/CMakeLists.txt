# Each public header must compile alone.
set(include_directory ${PROJECT_SOURCE_DIR}/include)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${include_directory} ${include_directory}/bobbin/*.hpp)
set(sources "")
foreach(header IN LISTS headers)
  cmake_path(GET header STEM name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <${header}>\n")
  list(APPEND sources ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
endforeach()

add_library(headers_alone OBJECT ${sources})
target_link_libraries(headers_alone PRIVATE bobbin::bobbin bobbin_warnings)
set_target_properties(headers_alone PROPERTIES UNITY_BUILD OFF)
