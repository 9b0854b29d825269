; A stone in the '88 instructions. It bombs with what it finds, and damages the cells that it passes.
;vary astep=1..CORESIZE-1
;vary bstep=1..CORESIZE-1
;vary source=1..CORESIZE-1
;vary target=1..CORESIZE-1
;vary trail=1..CORESIZE-1
start   spl     0, <trail
throw   mov     <source, target
        add     steps, throw
        djn     throw, <trail
steps   dat     <astep, <bstep
