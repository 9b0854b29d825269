; Throws bombs at even steps. One of them lands on its own ADD, and turns it into a core-clear.
;vary step=1..CORESIZE-1
;vary throws=CORESIZE/8..CORESIZE/2
;vary trail=1..CORESIZE-1
start   spl     #0, 0
throw   mov.i   bomb, hit-step*throws
hit     add.ab  #step, throw
        djn.f   throw, <trail
bomb    dat     >-1, >1
