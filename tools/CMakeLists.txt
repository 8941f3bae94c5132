add_subdirectory(tc-rewrite)
add_subdirectory(bench)
