; Wipes the core from two places at once, with ever more processes.
;vary ahead=1..CORESIZE-1
;vary behind=1..CORESIZE-1
;vary source=1..CORESIZE-1
;vary target=1..CORESIZE-1
;vary trail=1..CORESIZE-1
start   spl     #ahead, <behind
wipe    mov.i   bomb, }start
        mov.i   >source, {target
        djn.f   wipe, <trail
bomb    dat     <1, <2
