add_subdirectory(tc-rewrite)
