; A paper whose every copy settles down as a small stone.
;vary first=1..CORESIZE-1
;vary second=1..CORESIZE-1
;vary astep=1..CORESIZE-1
;vary bstep=1..CORESIZE-1
;vary source=1..CORESIZE-1
;vary target=1..CORESIZE-1
;vary trail=1..CORESIZE-1
start   spl     1
        spl     1
        spl     1
silk    spl     @0, <first
        mov.i   }silk, >silk
again   spl     @0, <second
        mov.i   }again, >again
steps   spl     #astep, <bstep
throw   mov.i   {source, {target
        add.f   steps, throw
        djn.f   throw, <trail
