tc_library(tc_ir_text
  SOURCES
    annotation.cpp
    expr_printer.cpp
    expr_typing.cpp
    inference.cpp
    lexer.cpp
    literal.cpp
    log.cpp
    log/dumps.cpp
    log/heads.cpp
    log/prefixes.cpp
    overloads.cpp
    parser.cpp
    statement_printer.cpp
    statement_syntax.cpp
    statement_typing.cpp
    syntax.cpp
    type_names.cpp
  PUBLIC tc_ir
  PRIVATE tc_ir_operations Boost::headers fmt::fmt)
