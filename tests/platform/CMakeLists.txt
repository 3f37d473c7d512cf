bobbin_add_test(platform_test affinity_test.cpp thread_test.cpp)

if(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
  target_sources(platform_test PRIVATE cgroup_test.cpp topology_test.cpp)
  # It replaces a libc function, so it is a program of its own.
  bobbin_add_test(large_machine_test large_machine_test.cpp)
elseif(WIN32)
  target_sources(platform_test PRIVATE windows_after_test.cpp windows_before_test.cpp)
  # They test the order of includes.
  set_target_properties(platform_test PROPERTIES UNITY_BUILD OFF)
endif()
