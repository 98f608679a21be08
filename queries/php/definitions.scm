; The reader knows definitions by their kinds, so no pattern has to be compiled.
