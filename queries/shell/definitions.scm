(function_definition name: (_) @name) @definition.function

(command name: (command_name (word) @_word (#any-of? @_word "source" ".")) . argument: (_) @name) @import.relative
(command name: (command_name (word) @_word (#eq? @_word "trap")) . argument: (word) @name) @use

; The shell's own commands are nearly all that a script calls, and would count as unresolved.
(command name: (command_name (word) @name (#any-of? @name
  ":" "break" "cd" "command" "continue" "echo" "eval" "exec" "exit" "false" "getopts" "popd" "printf" "pushd" "pwd"
  "read" "return" "set" "shift" "shopt" "test" "trap" "true" "type" "umask" "wait"))) @foreign
(command name: (command_name (word) @name)) @call
