# cmake -DFILES=... -DOUTPUT=... -P EmbedRules.cmake: writes a tc::Source initializer for each rule file.
set(initializers "")
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(READ "${path}" text)
  string(APPEND initializers "Source{\"rules/${name}\", R\"tc_rules(${text})tc_rules\"},\n")
endforeach()
file(WRITE "${OUTPUT}" "${initializers}")
