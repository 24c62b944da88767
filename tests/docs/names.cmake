# A script that fails if `source` declares a public name that is in no code span of the page `reference`.
# The compiler's options are in the file `flags`.

cmake_minimum_required(VERSION 3.25)

file(READ ${reference} page)
string(REGEX REPLACE "[^`]*`([^`]*)`[^`]*" "\\1 " spans "${page}")
string(REGEX MATCHALL "[A-Za-z_][A-Za-z_0-9]*" listed "${spans}")
list(REMOVE_DUPLICATES listed)
list(JOIN listed "\", \"" listed)

# Users reach the members of those in `exposed` through a public base, alias or constant. Names that start with __ are for libstdc++ to call.
cmake_path(GET source STEM name)
file(WRITE ${name}.query "
set traversal IgnoreUnlessSpelledInSource
let kind anyOf(functionDecl(), tagDecl(), enumConstantDecl(), fieldDecl(), typedefNameDecl(), varDecl(), conceptDecl())
let nameless anyOf(cxxConstructorDecl(), cxxDestructorDecl(), cxxDeductionGuideDecl(), matchesName(\"::(operator|__)\"))
let closed decl(anyOf(isPrivate(), isProtected()))
let local anyOf(parmVarDecl(), hasAncestor(decl(anyOf(functionDecl(), varDecl(), closed))))
let exposed hasAncestor(cxxRecordDecl(hasAnyName(\"loop_directives\", \"compiled_pipeline\", \"basic_array\")))
let reachable anyOf(exposed, unless(matchesName(\"::detail::\")))
let public namedDecl(kind, hasAncestor(namespaceDecl(hasName(\"::pleat\"))), reachable, unless(anyOf(closed, local, nameless)))
match namedDecl(public, unless(hasAnyName(\"${listed}\")))
")

file(READ flags flags)
separate_arguments(flags UNIX_COMMAND "${flags}")
execute_process(COMMAND ${query} -f ${name}.query ${source} -- ${flags} OUTPUT_VARIABLE found ERROR_VARIABLE errors)
message("${errors}${found}")
if(errors MATCHES "error")
  message(FATAL_ERROR "${source} does not compile")
elseif(NOT found MATCHES "(^|\n)0 matches")
  message(FATAL_ERROR "Each name above needs a line in ${reference}")
endif()
