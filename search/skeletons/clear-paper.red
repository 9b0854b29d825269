; A paper whose every copy settles down as a core-clear.
;vary first=1..CORESIZE-1
;vary second=1..CORESIZE-1
;vary ahead=1..CORESIZE-1
;vary behind=1..CORESIZE-1
;vary trail=1..CORESIZE-1
start   spl     1
        spl     1
        spl     1
silk    spl     @0, <first
        mov.i   }silk, >silk
again   spl     @0, <second
        mov.i   }again, >again
gate    spl     #ahead, <behind
wipe    mov.i   bomb, }gate
        djn.f   wipe, <trail
bomb    dat     <IMPSTEP, <2*IMPSTEP
