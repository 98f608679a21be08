; The reader knows definitions by their kinds. Compiling any pattern for this grammar costs more than reading many files.
