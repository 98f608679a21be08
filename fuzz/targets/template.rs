#![cfg_attr(fuzzing, no_main)]
lodemap_fuzz::program!(lodemap_fuzz::template);
